const fs = require('node:fs');
const path = require('node:path');
const { makeProject } = require('../support/project');
const { runNode } = require('../support/workflow');

const VARIABLES = { N8N_SMTP_PASS: 'made-up-for-n8n', ANTHROPIC_API_KEY: 'made-up-for-claude' };
const COPIED = [
	'made-up-for-payments',
	'made-up-for-postgres',
	'a1b2c3d4e5f6a7b8c9d0e1f2',
	'made-up-in-json',
];
let project;
let results;

beforeAll(async () => {
	Object.assign(process.env, VARIABLES);
	project = await makeProject({
		files: { '.gitignore': '.env\nlocal.json\n' },
		config: { copy: ['.env', 'local.json'], env: ['N8N_*'] },
		implementer: ({ write, sh, step, nth, notes }) => {
			sh(`env > ${notes}/agent.env`);
			write({ 'T-001.txt': `${step} ${nth}` });
			console.log(sh('cat .env'));
			return { summary: `Use ${sh('cat local.json')}`, decisions: [sh('cat .env')] };
		},
		reviewer: ({ sh }) => ({ verdict: 'pass', summary: sh('cat .env'), findings: [] }),
	});
	project.write({
		'.env': `MODE=development\nexport PAY_KEY="${COPIED[0]}"\nDATABASE_URL=postgres://app:${COPIED[1]}@db/app\nHOOK=${COPIED[2]} # chat\n`,
		'local.json': `{"db": {"apiKey": "${COPIED[3]}"}}`,
	});
	project.hook(
		'pre-commit',
		`env > ${project.notes}/hook.env\ncat .env\n[ -e ${project.notes}/refused ] || { touch ${project.notes}/refused; exit 1; }`,
	);
	project.card('T-001', {
		commands: [`env > ${project.notes}/command.env; cat .env local.json; grep 'fix 2' T-001.txt`],
	});
	results = await project.drain();
});

afterAll(() => Object.keys(VARIABLES).forEach((name) => delete process.env[name]));

test.each(['agent', 'command', 'hook'])("the %s sees neither n8n's secrets nor an API key", (child) => {
	const seen = project.read(path.join(project.notes, `${child}.env`));
	expect(seen).toContain('PATH=');
	expect(seen).not.toContain('made-up-for');
});

test('what agents, commands and hooks print of the copied files is masked in all that we keep', () => {
	expect(project.landed()).toEqual(['T-001']);
	const files = ['ai-orch', '.agent', '.git/agent-loop']
		.flatMap((folder) =>
			fs.readdirSync(project.path(folder), { recursive: true }).map((name) => `${folder}/${name}`),
		)
		.filter((name) => fs.statSync(project.path(name)).isFile());
	const kept = [
		...files.map((name) => [name, project.read(name)]),
		['commits', project.git('log', '--all')],
		['results', JSON.stringify(results)],
	];
	expect(
		kept.filter(([, text]) => COPIED.some((secret) => text.includes(secret))).map(([name]) => name),
	).toEqual([]);
	expect(project.read('ai-orch/results/T-001.result.md')).toContain(
		'MODE=development\nexport PAY_KEY="[masked]"',
	);
	expect(project.read('ai-orch/tasks/done/T-001.md').match(/PAY_KEY="\[masked\]"/g)).toHaveLength(2);
});

test("a node's output, its errors and the event log are masked", async () => {
	const task = (fields) => runNode('agentLoopTask', fields, [{ repo: project.root }]);
	const added = await task({ operation: 'add', title: `Rotate ${COPIED[0]}`, whitelist: 'a' });
	expect(added.error).toBeUndefined();
	expect(added.items[0].card.title).toBe('Rotate [masked]');
	expect(project.events('added')[0].message).toContain('Rotate [masked]');
	const { error } = await task({ operation: 'show', card: VARIABLES.N8N_SMTP_PASS });
	expect(error.message).toContain('[masked]');
});
