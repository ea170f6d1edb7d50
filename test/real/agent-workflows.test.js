const fs = require('node:fs');
const discover = require('../../workflows/agent-discover.json');
const invoke = require('../../workflows/agent-invoke.json');
const { tempFolder, until, writeFiles } = require('../support/folders');
const { startN8n } = require('../support/n8n');

/** A webhook that hands its body to a workflow, and answers with that workflow's output. */
function callerOf({ id }, path) {
	const node = (name, type, typeVersion, parameters) => ({
		name,
		type: `n8n-nodes-base.${type}`,
		typeVersion,
		position: [0, 0],
		parameters,
	});
	const to = (name) => ({ main: [[{ node: name, type: 'main', index: 0 }]] });
	return {
		id: `calls-${path}`,
		name: `Calls ${path}`,
		nodes: [
			{
				...node('Hook', 'webhook', 2, { httpMethod: 'POST', path, responseMode: 'lastNode' }),
				webhookId: path,
			},
			node('Body', 'set', 3.4, { mode: 'raw', jsonOutput: '={{ $json.body }}' }),
			node('Call', 'executeWorkflow', 1, { workflowId: id }),
		],
		connections: { Hook: to('Body'), Body: to('Call') },
		settings: { executionOrder: 'v1' },
	};
}

test('both agent workflows run in n8n, on a folder without git', async () => {
	const root = writeFiles(tempFolder(), {
		'.agent/agents/external/scribe.yaml': 'capabilities: [翻译]\ncommand: head -1 > task.txt; echo Written',
	});
	const workflows = [discover, invoke, callerOf(discover, 'discover'), callerOf(invoke, 'invoke')];
	const { url } = await startN8n({ repos: [root], workflows });
	const call = (path, body) =>
		until(async () => {
			const headers = { 'content-type': 'application/json' };
			const reply = await fetch(`${url}/webhook/${path}`, {
				method: 'POST',
				headers,
				body: JSON.stringify(body),
			});
			return reply.status !== 404 && reply.json();
		});

	expect(await call('discover', { query: '翻译' })).toMatchObject({ agents: [{ agent_id: 'scribe' }] });
	const done = await call('invoke', { agent: 'scribe', task: 'Say hello' });
	expect(done).toMatchObject({ status: 'done', result: { summary: 'Written' } });
	expect(fs.readFileSync(`${root}/task.txt`, 'utf8')).toBe('Say hello\n');
	const failed = await call('invoke', { agent: 'nobody', task: 'Say hello' });
	expect(failed).toMatchObject({ status: 'failed', error: { error_code: 'unknown-agent' } });
}, 240_000);
