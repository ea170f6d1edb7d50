const { makeProject } = require('../support/project');
const { runNode } = require('../support/workflow');

test('the nodes write, change and read records, and hand a card off', async () => {
	const project = await makeProject({ cards: { 'T-001': {} } });
	async function run(type, parameters) {
		const { items, error } = await runNode(type, parameters, [{ repo: project.root, card: 'T-001' }]);
		if (error) throw error;
		return items[0];
	}
	const decision = (operation, fields) => run('agentLoopMemory', { operation, kind: 'decision', ...fields });

	const { id } = (await decision('addRecord', { title: 'Ship?', fields: { type: 'release' } })).record;
	await decision('updateRecord', { recordId: id, status: 'approved', fields: '{"task_id": "T-001"}' });
	const { record } = await decision('getRecord', { recordId: id });
	expect(record.fields).toMatchObject({ type: 'release', selected_option: 'approve', task_id: 'T-001' });
	expect((await decision('listRecords', { status: 'approved' })).records).toEqual([record]);
	expect((await decision('listRecords', { status: 'open' })).records).toEqual([]);

	await project.drain({ stopAt: ['develop'] });
	const handedOff = await run('agentLoopAgent', { operation: 'handOff', to: 'reviewer' });
	expect(handedOff).toMatchObject({ card: 'T-001', from: 'implementer', to: 'reviewer', sessions: [] });
});
