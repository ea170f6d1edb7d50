const fs = require('node:fs');
const { until } = require('../support/folders');
const { makeProject } = require('../support/project');
const { runNode, runUntilIdle, startWorkflow } = require('../support/workflow');

const oneCard = () => makeProject({ cards: { 'T-001': {} } });

test('the shipped workflow lands a card, one execution and one node for each step', async () => {
	const project = await oneCard();
	const { executions, problems } = await runUntilIdle(project.root);
	expect(executions.map(({ status, node, result }) => [status, node, result.step])).toEqual([
		['success', 'Claim the card', 'claim'],
		['success', 'Develop or fix', 'develop'],
		['success', 'Run the checks', 'verify'],
		['success', 'Review the change', 'review'],
		['success', 'Merge the card', 'merge'],
		['success', 'Archive the card', 'archive'],
		['success', 'Keep the lessons', 'distill'],
	]);
	expect(problems).toEqual([]);
	expect(project.landed()).toEqual(['T-001']);
});

test('an empty field watches all that are listed, also one that is mounted later', async () => {
	const [present, late] = [await oneCard(), await oneCard()];
	fs.renameSync(late.root, `${late.root}.away`);
	const repos = [late.root, present.root];
	const { executions, problems, close } = await startWorkflow(undefined, { repos, pollSeconds: 0.2 });
	const finishedIn = ({ root }) =>
		executions.some(({ step, result }) => step === 'archive' && result.repo === root);
	try {
		await until(() => finishedIn(present));
		fs.renameSync(`${late.root}.away`, late.root);
		await until(() => finishedIn(late));
	} finally {
		await close();
	}
	expect(problems).toMatchObject([
		{ name: 'NodeOperationError', message: expect.stringContaining(late.root) },
	]);
});

test('it reports, and does not throw, when the list is empty or lacks its repository', async () => {
	const project = await oneCard();
	for (const [root, repos, message] of [
		[undefined, [], 'No repository is open'],
		[project.root, [project.notes], 'is not listed'],
	]) {
		const { problems, close } = await startWorkflow(root, { repos });
		await until(() => problems.length > 0);
		await close();
		expect(problems).toMatchObject([
			{ message: expect.stringContaining(message), description: expect.stringContaining('AGENT_LOOP_REPOS') },
		]);
	}
});

test('a test from the editor outputs the steps that are due now', async () => {
	const project = await makeProject({
		cards: { 'T-001': {}, 'T-002': { dependsOn: ['T-001'] }, 'T-003': {} },
	});
	const { items } = await runNode('agentLoopTrigger', { repository: project.root });
	expect(items).toMatchObject(
		['T-001', 'T-003'].map((card) => ({ repo: project.root, card, route: 'claim' })),
	);
	expect((await runNode('agentLoopTrigger', {})).error.description).toContain('AGENT_LOOP_REPOS');
});
