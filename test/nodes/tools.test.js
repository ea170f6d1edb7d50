const { makeProject } = require('../support/project');
const { runNode } = require('../support/workflow');

const draft = { operation: 'add', title: 'New', whitelist: 'new.txt', commands: 'true' };

test('every card that a tool writes waits for approval, whatever its fields say', async () => {
	const project = await makeProject({ config: { checks: ['true'] }, cards: { 'T-001': {} } });
	for (const [type, parameters] of [
		['agentLoopTaskTool', { ...draft, additionalFields: { waitForApproval: false } }],
		['agentLoopTaskTool', { operation: 'supersede', card: 'T-001', title: 'Instead' }],
		['agentLoopWorkspaceTool', { operation: 'create', task: 'Tidy up' }],
	]) {
		const { items } = await runNode(type, { repository: project.root, ...parameters });
		expect(items[0].card.blockedBy.join()).toContain('waits for approval');
	}
	expect(await project.drain()).toEqual([]);
});

test('an ordinary Add waits only when it is asked to', async () => {
	const project = await makeProject();
	for (const additionalFields of [{}, { waitForApproval: true }])
		await runNode('agentLoopTask', { repository: project.root, ...draft, additionalFields });
	expect(project.events('added')).toHaveLength(2);
	expect(project.events('approval-wanted')).toMatchObject([{ card: 'T-002', commands: ['true'] }]);
});

test('a tool lifts no gate', async () => {
	const project = await makeProject({ cards: { 'T-001': { approval: 'pending' } } });
	const refused = {
		agentLoopTaskTool: ['approve', 'approvePlan', 'reject', 'grant', 'answer', 'retry', 'release', 'revert'],
		agentLoopWorkspaceTool: ['resume', 'merge', 'init'],
		agentLoopMemoryTool: ['updateRecord'],
		agentLoopAgentTool: ['register'],
	};
	const required = { answer: 'Yes', kind: 'waitpoint', recordId: 'x', agentId: 'x', card: 'T-001' };
	for (const [type, operations] of Object.entries(refused)) {
		for (const operation of operations) {
			const { error } = await runNode(type, { repository: project.root, operation, ...required });
			expect(`${operation}: ${error?.message}`).toContain('cannot be used as a tool');
		}
	}
	expect(await project.drain()).toEqual([]);
});
