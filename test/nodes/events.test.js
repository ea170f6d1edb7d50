const fs = require('node:fs');
const path = require('node:path');
const { openRepo } = require('../../dist/core/config/repo');
const { logEvent } = require('../../dist/core/records/events');
const { until } = require('../support/folders');
const { makeProject } = require('../support/project');
const { runNode, startWorkflow } = require('../support/workflow');

/** A workflow that shows each event's card, and so fails for a card that is not on the board. */
function subscriber(parameters, id = 'subscriber') {
	const node = (name, type, given) => ({
		id: name,
		name,
		type: `n8n-nodes-agent-loop.${type}`,
		typeVersion: 1,
		position: [0, 0],
		parameters: given,
	});
	return {
		id,
		nodes: [
			node('Trigger', 'agentLoopTrigger', { on: 'event', ...parameters }),
			node('Show', 'agentLoopTask', { operation: 'show' }),
		],
		connections: { Trigger: { main: [[{ node: 'Show', type: 'main', index: 0 }]] } },
		settings: { executionOrder: 'v1' },
	};
}

async function setUp(parameters = { events: ['done'] }) {
	const project = await makeProject({ cards: { 'T-001': {} } });
	const repo = openRepo(project.root);
	const log = (message, type = 'done', card = 'T-001') => logEvent(repo, { type, card, message });
	async function listen(id) {
		const running = await startWorkflow(repo.root, { workflow: subscriber(parameters, id) });
		const items = () => running.executions.map(({ outputs }) => outputs.Trigger[0][0].json);
		/** Closes the workflow once this message has come, and gives all that came. */
		async function upTo(last) {
			await until(() => items().some(({ message }) => message === last)).finally(running.close);
			return items().map(({ message }) => message);
		}
		return { ...running, items, upTo };
	}
	return { repo, log, listen };
}

test('it starts from now, and each chosen event is one execution with the repository', async () => {
	const { repo, log, listen } = await setUp({ events: ['done'], otherEvents: 'merged, notice' });
	log('before');
	const { upTo, items } = await listen();
	log('one');
	log('unchosen', 'claimed');
	log('two', 'notice');
	expect(await upTo('two')).toEqual(['one', 'two']);
	expect(items()[0]).toMatchObject({ type: 'done', card: 'T-001', repo: repo.root });
});

test('none is lost or repeated across a stop, and each workflow has its own place', async () => {
	const { log, listen } = await setUp();
	await (await listen('other')).close();
	const first = await listen();
	log('one');
	await first.upTo('one');
	log('two');
	log('three');
	expect(await (await listen()).upTo('three')).toEqual(['two', 'three']);
	expect(await (await listen('other')).upTo('three')).toEqual(['one', 'two', 'three']);
});

test('a log whose start was cut away repeats nothing', async () => {
	const { repo, log, listen } = await setUp();
	const first = await listen();
	log('x'.repeat(500));
	log('one');
	await first.upTo('one');
	fs.writeFileSync(repo.events, fs.readFileSync(repo.events, 'utf8').split('\n').slice(-2).join('\n'));
	log('two');
	expect(await (await listen()).upTo('two')).toEqual(['two']);
});

test('an event whose execution failed is still owed after a restart', async () => {
	const { log, listen } = await setUp();
	const first = await listen();
	log('fails', 'done', 'T-404');
	await first.upTo('fails');
	expect(await (await listen()).upTo('fails')).toEqual(['fails']);
});

test('a message that another tool drops into the inbox is an event, also while down', async () => {
	const { repo, listen } = await setUp({ events: ['inbox-message'] });
	const inbox = path.join(repo.agentHome, 'inbox');
	fs.mkdirSync(inbox, { recursive: true });
	const drop = (subject) =>
		fs.writeFileSync(
			path.join(inbox, `IM-${subject}.json`),
			JSON.stringify({ sender_id: 'codex', subject, task_id: 'T-001' }),
		);
	drop('old');
	const first = await listen();
	fs.writeFileSync(path.join(inbox, 'IM-broken.json'), '{');
	drop('live');
	expect(await first.upTo('Message from codex: live')).toHaveLength(1);
	drop('missed');
	expect(await (await listen()).upTo('Message from codex: missed')).toHaveLength(1);
});

test('a test from the editor gives the latest matching event, or says that there is none', async () => {
	const { repo, log } = await setUp();
	const run = () => runNode('agentLoopTrigger', { on: 'event', events: ['done'], repository: repo.root });
	expect((await run()).error.message).toContain('no such event yet');
	log('one');
	log('two');
	log('three', 'claimed');
	expect((await run()).items).toMatchObject([{ message: 'two', repo: repo.root }]);
});
