const { makeProject } = require('../support/project');
const { runUntilIdle } = require('../support/workflow');

describe('a card that is reworked, fails review and is fixed', () => {
	let project;
	let executions;

	beforeAll(async () => {
		project = await makeProject({
			config: { checks: ['echo "project | check"'] },
			cards: { 'T-001': { title: 'Greet', commands: ['cat T-001.txt && grep -q hello T-001.txt'] } },
			implementer: ({ step, nth, write }) => {
				write({ 'T-001.txt': step === 'develop' ? 'goodbye\n' : `hello ${nth}\n` });
				return {
					summary: step === 'develop' ? 'Add a greeting' : 'Mend it',
					decisions: ['Greet in English'],
				};
			},
			reviewer: ({ nth }) =>
				nth === 1
					? { verdict: 'fail', summary: 'Too curt', findings: ['T-001.txt: say more'] }
					: { verdict: 'pass', summary: 'Sound', findings: [] },
		});
		({ executions } = await runUntilIdle(project.root));
	});

	test('takes one execution for each step, and calls no agent needlessly', () => {
		const steps = project.events().flatMap(({ type, step }) => (step && type !== 'started' ? step : []));
		expect(steps.join(' ')).toBe(
			'claim develop verify fix verify review fix verify review merge archive distill',
		);
		expect(executions).toHaveLength(steps.length);
		expect(project.steps()).toEqual(['develop', 'fix', 'review', 'fix', 'review']);
	});

	test('lands as one commit with its trailers, in the checkout too', () => {
		expect(project.git('rev-parse', 'main^')).toBe(project.start);
		expect(project.git('log', '-1', '--format=%s')).toBe('[implementer-WS001] Add a greeting');
		expect(project.git('log', '-1', '--format=%(trailers)')).toMatch(
			/^Agent-Loop-Card: T-001\nAgent-Loop-Workspace: ws001\nAgent-Loop-Review: REVIEW-PASS by reviewer for \w{12}$/,
		);
		expect(project.read('T-001.txt')).toBe('hello 2\n');
		expect(project.git('status', '--porcelain')).toBe('');
	});

	test('tells each agent what it needs', () => {
		const [, rework, review, fix] = project.calls().map(({ prompt }) => prompt);
		expect(rework).toContain('goodbye');
		expect(fix).toContain('T-001.txt: say more');
		for (const part of ['# T-001 — Greet', '+hello 1', 'project | check', 'callers outside the diff']) {
			expect(review).toContain(part);
		}
	});

	test('leaves the card, its receipt and its archive page, and no worktree or branch', () => {
		expect(project.read('ai-orch/tasks/done/T-001.md')).toMatch(/## Rework-1\n[^]*goodbye/);
		expect(project.read('ai-orch/results/T-001.result.md')).toContain('```text\nhello 2\n```');
		const [page] = project.list('ai-orch/archive');
		expect(page).toMatch(/^\d{4}-\d\d-\d\d--feat--greet\.md$/);
		expect(project.read(`ai-orch/archive/${page}`)).toContain('## Key decisions\n\n- Greet in English');
		expect(project.git('worktree', 'list').split('\n')).toHaveLength(1);
		expect(project.list('../repo.worktrees')).toEqual([]);
		expect(project.git('branch', '--format=%(refname:short)')).toBe('main');
	});

	test('keeps the views true', async () => {
		const { json } = await project.cli('status', 'T-001', '--json');
		expect(json.state).toBe('completed');
		expect(json.rows.map(({ result }) => result)).toEqual([
			'Done',
			'Fixed',
			'REVIEW-FAIL',
			'Fixed',
			'REVIEW-PASS',
		]);
		expect(project.read('ai-orch/BOARD.md')).toContain(
			'| T-001 | Greet | — | done | agent-loop | feat/T-001 |',
		);
		expect(project.read('ai-orch/STATUS.md')).toContain('| ws001 | T-001 Greet | completed | 5 |');
		expect(project.read('ai-orch/STATUS.md')).toContain('- T-001: Greet in English');
	});
});
