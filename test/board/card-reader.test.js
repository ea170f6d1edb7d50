const fs = require('node:fs');
const path = require('node:path');
const { parseCardName } = require('../../dist/core/board/card-name');
const { parseCard, readCard } = require('../../dist/core/board/card-reader');
const { LoopError } = require('../../dist/core/files/error');
const { awkwardText, holds, PIECES } = require('../support/awkward-text');
const { testSamples } = require('../support/samples');

const card = (body) => parseCard(`# T-010 — Title\n\n${body}\n`, 'T-010.md');
const commandsOf = ({ acceptance }) => acceptance.map(({ command }) => command);

testSamples('cards', (file, values) => {
	const read = readCard(file);
	expect({ ...read, acceptanceCommands: commandsOf(read) }).toMatchObject(values);
});

test.each([
	['T-001.md', { id: 'T-001', stem: 'T-001' }],
	['T-001@sam.task.md', { id: 'T-001', stem: 'T-001', claimedBy: 'sam' }],
	['T-001.task@a.b.MD', { id: 'T-001', stem: 'T-001', claimedBy: 'a.b' }],
	['T-001-404-page.md', { id: 'T-001', stem: 'T-001-404-page' }],
	['back-355.05 - Show it.md', { id: 'back-355.05', stem: 'back-355.05 - Show it' }],
	['add-oauth2.md', { id: undefined, stem: 'add-oauth2' }],
	...['README.md', 'T-001.md~', '.#T-001.md', 'T-001.txt', 'card-template.md'].map((name) => [
		name,
		undefined,
	]),
])('the file name %s', (name, parts) => expect(parseCardName(name)).toEqual(parts));

test.each([
	...[' — ', ' - ', ': ', '：', ' · ', ' ', '——'].map((mark) => [`# T-001${mark}Do it`, 'T-001', 'Do it']),
	['# Task T04d: Do it', 'T04d', 'Do it'],
	['# [BACK-355.05] Do it', 'BACK-355.05', 'Do it'],
	['# Ｔ－００１：Do it', 'T-001', 'Do it'],
	['# Sprint notes\n\n# T-001 Do it', 'T-001', 'Do it'],
	['Exported today\n\n## T-001 Do it\n### Goal', 'T-001', 'Do it'],
	['```markdown\n# T-001 Do it\n```', 'T-001', 'Do it'],
	['# UTF-8 support', 'T-005', 'UTF-8 support'],
	['# Task: Do it', 'T-005', 'Do it'],
	['# Comments\n\n## Goal\nx', 'T-005', 'Comments'],
	['---\nID: 007\nTitle：Do it\n---', '007', 'Do it'],
])('the title %j', (text, id, title) => expect(parseCard(text, 'T-005.md')).toMatchObject({ id, title }));

describe('whitelist', () => {
	test.each([
		'- a.ts\n- src/b/',
		'1. `a.ts` (new)\n2. `src/b/` — calls `c.ts`, `d.ts`',
		'- [ ] **a.ts**: the entry\n- [x] [src/b/](../src/b/)',
		'a.ts、src/b/（只改测试，不得改断言）',
		'`a.ts, src/b/`',
		'`a.ts` and `src/b/`.',
		'```text\na.ts   # new\n# c.ts\nsrc/b/\n```',
		'| Change | File |\n|---|---|\n| new | `a.ts` |\n| edit | src/b/ |',
		'Only these:\n\n- New file `a.ts`\n- Tests: `src/b/`\n\n> Not even `c.ts`.',
		'• 新增a.ts\n• src/b/ 下的测试',
		'### Code\n- a.ts\n### Tests\n- src/b/\n- <more files>',
		'- `a.ts` (do not change its exports)\n- `src/b/`\n\nDo not touch any other file.',
		'- a.ts\n- src/b/\n\nReference:\n- c.ts',
	])('allows two paths in %j', (body) => {
		expect(card(`## Allowed files\n${body}`)).toMatchObject({ whitelist: ['a.ts', 'src/b/'], excluded: [] });
	});

	test.each([
		'- src/**\n\nDo not touch:\n- src/db.ts',
		'- src/**\n- Must not be changed:\n- src/db.ts',
		'- src/**\n\n**禁止修改**\n\n- src/db.ts',
		'- src/**\n### Off limits\n- src/db.ts',
		'允许修改：src/**；禁止触碰：src/db.ts',
		'```\n禁止触碰：\nsrc/db.ts\n允许修改：\nsrc/**\n```',
		'```\nsrc/**\n# do not touch\nsrc/db.ts\n```',
		'- `src/**` (except `src/db.ts`)',
		'- `src/**`\n  - except `src/db.ts`',
		'- src/**（src/db.ts 除外）',
		'- src/**\n- !src/db.ts',
		'- src/**\n\n> Do not touch:\n\n- src/db.ts',
		'- src/**\n\nThe following must not be edited.\n\n- src/db.ts',
		'- src/**\n### Leave alone\n- src/db.ts',
		'Not allowed:\n- src/db.ts\n\nAlso allowed:\n- src/**',
		'- src/**\n- Do\u00a0not\u00a0touch\u00a0src/db.ts',
		'- src/**\n- `src/db.ts` (read-only)',
		'- src/**\n- `src/db.ts` —— **不要动**',
		'- src/**\n- src/db.ts: do not modify',
		'| File | May change |\n|---|---|\n| `src/**` | yes |\n| `src/db.ts` | no |',
		'- src/**\n## Forbidden\n- Do not modify `src/db.ts`.\n- Do not change the exports of `src/a.ts`\n- **No new packages**',
	])('excludes a path in %j', (body) => {
		expect(card(`## Allowed files\n${body}`)).toMatchObject({
			whitelist: ['src/**'],
			excluded: ['src/db.ts'],
		});
	});

	test.each([
		'app/[id]/page.tsx',
		'[id]/a.ts',
		'app/(shop)/a.tsx',
		'src/*.{ts,js}',
		'**',
		'**/*.md',
		'./a.ts',
		'.gitignore',
		'Makefile',
		'src',
		'docs/说明.md',
		'docs/My Notes.md',
		'pkg/__init__.py',
		'src/read-only.ts',
	])('keeps %s as written', (name) =>
		expect([name, `\`${name}\``].map((item) => card(`## Whitelist\n- ${item}`).whitelist)).toEqual([
			[name],
			[name],
		]),
	);

	test('a forecast is no permission', () => {
		expect(parseCard('---\nid: T-1\nmodified_files: [a.ts]\n---\n- Touches: b.ts', 'x.md').whitelist).toEqual(
			[],
		);
	});
});

test.each([
	['无', []],
	['none (can run beside T-002)', []],
	['无 / T-YYY', []],
	['T-001~T-003', ['T-001', 'T-002', 'T-003']],
	['T-001/002/003', ['T-001', 'T-002', 'T-003']],
	['[T-001，T-002]', ['T-001', 'T-002']],
	['T-001（需要 T-009 的表）、`T-002`', ['T-001', 'T-002']],
	['T-001 — like T-008, T-009', ['T-001']],
	['T-001 must land first; can run in parallel with T-004', ['T-001']],
	['Node 20 and UTF-8 input', []],
	['\n  - T-001: the schema\n  - T-002', ['T-001', 'T-002']],
])('the dependencies %j', (text, ids) => expect(card(`- **Depends on:** ${text}`).dependsOn).toEqual(ids));

test.each([
	['p1', 'P1'],
	['**High** (soon)', 'P1'],
	['紧急', 'P0'],
	['Ｐ２', 'P2'],
	['- [ ] P0\n- [x] P3', 'P3'],
	['P0 / P1 / P2', null],
])('the priority %j', (text, priority) => expect(card(`## Priority\n${text}`).priority).toBe(priority));

test('only an item that is one code span, or a line of a shell fence, is a command', () => {
	const read = card(
		[
			'## 4. 验收标准（DoD）',
			'- [ ] `make test` → 全部 PASS',
			'- [ ] `./smoke` -> 末尾出现 “SMOKE OK”',
			'- [ ] `lint` → no "WARN"',
			'- [ ] `--json` prints JSON',
			'- [ ] Priority: shown in the list',
			'- [ ] `npm test -- <file>`',
			'```bash\n# all\nmake \\\n  all\nfor f in a b; do\n  test -f $f\ndone\n```',
			'```console\n$ npm test\nok\n```',
			'```\n3 passed\n```',
		].join('\n'),
	);
	expect(commandsOf(read)).toEqual([
		'make test',
		'./smoke',
		'lint',
		'make \\\n  all',
		'for f in a b; do\n  test -f $f\ndone',
		'npm test',
	]);
	expect(read.acceptance.flatMap((item) => item.expect)).toEqual(['SMOKE OK']);
	expect(read.points).toEqual([
		'`lint` → no "WARN"',
		'`--json` prints JSON',
		'Priority: shown in the list',
		'`npm test -- <file>`',
		'3 passed',
	]);
});

test('reads labels from a list, a quote, a table and front matter', () => {
	const fields = { agent: 'codex', priority: 'P1', supersedes: ['T-004'] };
	expect(card('- agent: codex\n- Priority: P1\n- supersedes: T-004')).toMatchObject(fields);
	expect(card('> agent: `codex`\n> Priority: P1\n> supersedes: T-004')).toMatchObject(fields);
	expect(card('**Agent**: codex | **Priority**: P1 | **Supersedes**: T-004')).toMatchObject(fields);
	expect(
		card('| Field | Value |\n|-|-|\n| Agent | codex |\n| Priority | P1 |\n| Supersedes | T-004 |'),
	).toMatchObject(fields);
	expect(parseCard('---\nagent: codex\npriority: high\nsupersedes: T-004\n---\n', 'T-1.md')).toMatchObject(
		fields,
	);
});

test('fenced headings and appended sections give no fields', () => {
	const fields = '- depends_on: T-001\n### Allowed files\n- a.ts\n### Acceptance\n- `rm x`\n';
	expect(
		card(`## Notes\n~~~\n${fields}~~~\n## Rework-1\n${fields}## Answer-2\n${fields}## Claim\n${fields}`),
	).toEqual(card(''));
});

test.each(['en', 'zh'])('the blank %s template allows and runs nothing', (language) => {
	const text = fs.readFileSync(
		path.join(__dirname, '../../templates', language, 'ai-orch/card-template.md'),
		'utf8',
	);
	const read = parseCard(text, 'T-001.md');
	expect(read).toMatchObject({
		goal: '',
		priority: null,
		whitelist: [],
		acceptance: [],
		points: [],
		forbidden: [],
		dependsOn: [],
	});
});

test.each([
	['---\nid: T-1\nowner: @sam\n---\n', /x\.md.*line 3/],
	[' \n', /x\.md is empty/],
	['just words', /x\.md has no id/],
	['---\nid: ../up\n---\n', /cannot name a branch/],
	['# T-1\nDepends: T-1~T-99999', /no range/],
])('refuses %j', (text, reason) => expect(() => parseCard(text, 'x.md')).toThrow(reason));

describe('any text is read or refused', () => {
	const places = [
		'',
		'# ',
		'---\nid: ',
		'# T-1\n## Allowed files\n',
		'# T-1\n## Forbidden\n- ',
		'# T-1\n## Acceptance\n- `a` → ',
		'# T-1\nDepends: ',
	];
	const survives = (text) => {
		for (const place of places) {
			try {
				expect(parseCard(place + text, 'T-1.md').id).toBeTruthy();
			} catch (error) {
				if (!(error instanceof LoopError)) throw error;
			}
		}
	};
	test('when it is jumbled', () => holds(awkwardText, awkwardText, (one, other) => survives(one + other)));
	test('when it repeats itself', () =>
		PIECES.forEach((piece) => survives(`x${piece.repeat(3000 / piece.length)}x`)));
});

test.each([
	['- src/\n\n禁止触碰：`src/db/` 下所有文件', ['src/'], ['src/db/']],
	['- x/\n## Forbidden\n- 禁止修改 `x/b.js` 文件中的任何内容', ['x/'], ['x/b.js']],
	['- x/\n## Forbidden\n- `x/b.js` must stay as is', ['x/'], ['x/b.js']],
	...['保持不变', '(reference only)', '(owned by T-002, no changes)', '🚫'].map((note) => [
		`- a.js\n- \`b.js\` ${note}`,
		['a.js'],
		['b.js'],
	]),
	['- a.js\n\nFrozen:\n- b.js', ['a.js'], ['b.js']],
	['- a.js\n\nRead for context:\n- b.js', ['a.js'], []],
	['- a.js\n## Files allowed to read\n- b.js', ['a.js'], []],
	['新增：`a.js`；修改：`b.js`；不动：`c.js`', ['a.js', 'b.js'], ['c.js']],
	['- src/b.js:10-20', ['src/b.js'], []],
])('a path that is only mentioned or is ruled out is not allowed: %j', (body, whitelist, excluded) => {
	expect(card(`## Allowed files\n${body}`)).toMatchObject({ whitelist, excluded });
});

test.each(['- Upstream: T-001\n- Downstream: T-011', 'T-001；与 T-002 无依赖'])(
	'only T-001 is a dependency in %j',
	(body) => {
		expect(card(`## Dependencies\n${body}`).dependsOn).toEqual(['T-001']);
	},
);

test.each([
	'Do not run:\n\n```sh\nnpm publish\n```',
	'- Never run these:\n  - `npm publish`',
	'**Commands that must not be run:**\n\n- `npm publish`',
	"Don't run the following commands.\n\n```sh\nnpm publish\n```",
	'不要运行以下命令：\n\n- `npm publish`',
	'### Do not run\n\n- `npm publish`',
])('a command under %j is forbidden, and never run', (ban) => {
	const read = card(`## Acceptance\n\n- \`npm test\`\n- It must not run slower than: 5 ms\n\n${ban}`);
	expect(commandsOf(read)).toEqual(['npm test']);
	expect(read.forbidden).toEqual([expect.stringContaining('npm publish')]);
	expect(read.points).toContain('It must not run slower than: 5 ms');
});
