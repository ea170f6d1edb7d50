const { until } = require('../support/folders');
const { makeProject } = require('../support/project');
const { isAlive } = require('../support/runs');
const { runNode } = require('../support/workflow');

const task = (...args) => runNode('agentLoopTask', ...args);
const itemFor = ({ root }, card = 'T-001') => [{ repo: root, card }];

describe('on a board that does not change', () => {
	let project;
	beforeAll(async () => {
		project = await makeProject({ cards: { 'T-001': {}, 'T-002': { dependsOn: ['T-001'] } } });
	});

	test.each([
		['agentLoopTask', { operation: 'list' }, ['task', 'list']],
		['agentLoopTask', { operation: 'show' }, ['task', 'show', 'T-001']],
		['agentLoopWorkspace', { operation: 'status' }, ['status']],
	])("%s %j outputs the command's fields and the repository", async (type, parameters, command) => {
		const { items } = await runNode(type, parameters, itemFor(project));
		expect(items).toEqual([{ repo: project.root, ...(await project.cli(...command, '--json')).json }]);
	});

	test('a field wins over the item, and with neither the only repository is used', async () => {
		const fields = { operation: 'show', repository: project.root, card: 'T-002' };
		const repos = [project.root];
		const chosen = await task(fields, [{ repo: '/elsewhere', card: 'T-001' }], { repos });
		expect(chosen.items).toMatchObject([{ id: 'T-002' }]);
		const implied = await task({ operation: 'show' }, [{ card: { id: 'T-001' } }], { repos });
		expect(implied.items).toMatchObject([{ id: 'T-001', repo: project.root }]);
	});

	test('a repository off the list is refused, with the cause, the advice and the item', async () => {
		const items = [...itemFor(project), { repo: project.notes }];
		const { error } = await task({ operation: 'list' }, items, { repos: [project.root] });
		expect(error).toMatchObject({
			name: 'NodeOperationError',
			message: `${project.notes} is not listed in AGENT_LOOP_REPOS`,
			description: expect.stringContaining('restart n8n'),
			context: { itemIndex: 1 },
		});
	});

	test.each([
		[{ operation: 'show' }, 'No card was chosen'],
		[{ operation: 'show', card: '={{ ["T-001"] }}' }, '"card" holds a list or an object'],
		[
			{ operation: 'add', title: 'A', whitelist: 'a', additionalFields: { priority: '={{ "soon" }}' } },
			'cannot be "soon"',
		],
		[{ operation: 'teleport' }, 'no operation "teleport"'],
	])('%j is refused', async (parameters, message) => {
		const { error } = await task({ repository: project.root, ...parameters });
		expect(error.message).toContain(message);
		expect(project.list('ai-orch/tasks/backlog')).toEqual(['T-001.md', 'T-002.md']);
	});

	const goodBadGood = () => ['T-002', undefined, 'T-001'].map((card) => ({ repo: project.root, card }));
	const sources = (output) => output.map(({ pairedItem }) => pairedItem.item);

	test('told to continue, a node does the other items and keeps the advice', async () => {
		const { items, outputs } = await task({ operation: 'show' }, goodBadGood(), {
			onError: 'continueRegularOutput',
		});
		expect(items).toMatchObject([
			{ id: 'T-002' },
			{ error: expect.stringMatching(/^No card was chosen\. Choose one/) },
			{ id: 'T-001' },
		]);
		expect(outputs.map(sources)).toEqual([[0, 1, 2]]);
	});

	test('a failed item leaves by the error output', async () => {
		const { outputs } = await task({ operation: 'show' }, goodBadGood(), { onError: 'continueErrorOutput' });
		expect(outputs.map(sources)).toEqual([[0, 2], [1]]);
	});

	test('Route drops a card with nothing due, and its error output is the ninth', async () => {
		const { outputs } = await runNode('agentLoopRoute', {}, goodBadGood(), {
			onError: 'continueErrorOutput',
		});
		expect(outputs.map(sources)).toEqual([[2], [], [], [], [], [], [], [], [1]]);
	});

	test.each([
		['agentLoopAgent', 'dispatch'],
		...['verify', 'merge', 'archive', 'escalate'].map((operation) => ['agentLoopWorkspace', operation]),
	])('%s %s does nothing to a card that is due for its claim', async (type, operation) => {
		expect(await runNode(type, { operation }, itemFor(project))).toMatchObject({
			status: 'success',
			items: [],
		});
		expect(project.list('ai-orch/tasks/backlog')).toContain('T-001.md');
	});
});

test('Add writes every field, from lines or from a list, and Claim by Hand takes the card', async () => {
	const project = await makeProject({ cards: { 'T-001': {} } });
	const additionalFields = {
		design: 'Use a table',
		points: 'It is polite',
		forbidden: 'No new package',
		priority: 'P0',
		dependsOn: ['T-001'],
	};
	const fields = {
		title: '={{ $json.title }}',
		goal: 'People feel welcome',
		whitelist: ' a.js\r\n\nb/**',
		commands: '={{ ["true", "test -f a.js"] }}',
	};
	const added = await task({ operation: 'add', ...fields, additionalFields }, [
		{ repo: project.root, title: '问候' },
	]);
	const [{ card, file }] = added.items;
	expect(card).toMatchObject({
		title: '问候',
		whitelist: ['a.js', 'b/**'],
		commands: ['true', 'test -f a.js'],
		priority: 'P0',
		dependsOn: ['T-001'],
	});
	for (const text of ['People feel welcome', 'Use a table', 'It is polite', 'No new package'])
		expect(project.read(file)).toContain(text);

	const claimed = await task({ operation: 'claimByHand', as: 'desk' }, [...added.items, ...added.items]);
	expect(claimed.items).toMatchObject([{ card: { id: 'T-001', owner: 'desk' } }, { card: null }]);
});

test('a card that is stuck is escalated, shown and retried', async () => {
	const project = await makeProject({
		cards: { 'T-001': {} },
		implementer: () => ({ summary: 'Nothing to do' }),
	});
	await project.drain({ stopAt: ['escalate'] });
	const routed = await runNode('agentLoopRoute', {}, itemFor(project));
	expect(routed.outputs.map(({ length }) => length)).toEqual([0, 0, 0, 0, 0, 0, 0, 1]);

	const { items } = await runNode('agentLoopWorkspace', { operation: 'escalate' }, itemFor(project));
	expect((await task({ operation: 'show' }, items)).items).toMatchObject([{ escalated: true }]);
	const status = await runNode('agentLoopWorkspace', { operation: 'status', scope: 'card' }, items);
	expect(status.items).toMatchObject([{ kind: 'workspace' }]);
	expect((await task({ operation: 'retry' }, items)).items).toMatchObject([{ card: { escalated: false } }]);
});

test('stopping the execution ends the agent, and starts none for the items after it', async () => {
	const project = await makeProject({
		cards: { 'T-001': {}, 'T-002': {} },
		implementer: ({ waitFor }) => waitFor('never'),
	});
	await project.drain({ stopAt: ['develop'] });
	const stop = new AbortController();
	const items = [...itemFor(project), ...itemFor(project, 'T-002')];
	const running = runNode('agentLoopAgent', {}, items, {
		signal: stop.signal,
		onError: 'continueRegularOutput',
	});
	const { pid } = await until(() => project.calls()[0]);
	stop.abort();
	expect((await running).status).toBe('canceled');
	await until(() => project.events().some(({ step, type }) => step === 'develop' && type !== 'started'));
	expect(isAlive(pid)).toBe(false);
	expect(project.calls()).toHaveLength(1);
});
