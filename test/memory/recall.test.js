const { connectedEmbedder } = require('../../dist/nodes/AgentLoopMemory/embeddings');
const shipped = require('../../workflows/memory-recall.json');
const { jsonLines, makeMemory } = require('../support/memory');
const { runNode } = require('../support/workflow');

const TEXTS = [
	'She bought two stories',
	'我们决定把缓存放在本地磁盘',
	'明日は会議があります',
	'Call parseInvoice once',
];
let memory;

beforeAll(async () => {
	memory = makeMemory({
		'ai-orch/archive/2026-08-02--feat--slugs.md': '# Slugs',
		'ai-orch/decisions/db.md': 'We chose Postgres',
		'.agent/decisions/D-1.json': '{"decision_id": "D-1", "status": "open", "prompt": "Move to Kafka?"}',
		'queries.txt': '缓存\n\nzebra\n',
	});
	await memory.add(...TEXTS);
});

test.each([
	['buying a story', [TEXTS[0]]],
	['缓存', [TEXTS[1]]],
	['会議', [TEXTS[2]]],
	['ＩＮＶＯＩＣＥ', [TEXTS[3]]],
	['slug', ['# Slugs']],
	['postgres', ['We chose Postgres']],
	['kafka', ['Move to Kafka?\nopen']],
	['what is the zebra', []],
	['地铁线路', []],
	['constructor __proto__', []],
])('%s finds %j', async (query, texts) => {
	expect(await memory.find(query)).toEqual(texts);
});

test('a file of queries gets an answer for each line, and wrong usage exits with 2', async () => {
	const { json } = await memory.cli('recall', '--queries', 'queries.txt');
	expect(json.map(({ results }) => results.length)).toEqual([1, 0, 0]);
	for (const args of [[], ['a', '--limit', '0'], ['a', '--queries', 'queries.txt']]) {
		expect((await memory.cli('recall', ...args)).code).toBe(2);
	}
});

test('a reply is found by its question, but only within one source', async () => {
	const lines = [
		{ text: 'Before', source: 'other' },
		{ text: 'Which database?', source: 'talk' },
		{ text: 'SQLite', source: 'talk' },
	];
	const talk = makeMemory({ 'in.jsonl': jsonLines(lines) });
	await talk.cli('import', 'in.jsonl');
	expect(await talk.find('database')).toEqual(['Which database?', 'SQLite']);
});

test("a connected model's ranking is fused in, and each text is embedded once for each model", async () => {
	const embedded = [];
	const vector = (text) => (/bought|purchase/.test(text) ? [1, 0] : [0, 1]);
	const connected = (model) =>
		connectedEmbedder({
			getNodeInputs: () => [{ type: 'ai_embedding' }],
			getInputConnectionData: async () => ({
				model,
				embedQuery: async (text) => vector(text),
				embedDocuments: async (texts) => (embedded.push(...texts), texts.map(vector)),
			}),
		});
	for (const model of ['one', 'one', 'two']) {
		const found = await memory.find('purchase postgres', { embedder: await connected(model) });
		expect(found.sort()).toEqual([TEXTS[0], 'We chose Postgres']);
	}
	expect(embedded.filter((text) => text === TEXTS[0])).toHaveLength(2);
});

test("the node imports, lists and forgets, and the shipped workflow's recall gives the command's fields", async () => {
	const { root, cli, find } = makeMemory();
	const run = async (parameters, item) =>
		(await runNode('agentLoopMemory', parameters, [{ repo: root, ...item }])).items[0];
	const { written } = await run({ operation: 'import', records: '{"text": "Cents"}' });
	const { parameters } = shipped.nodes.find(({ name }) => name === 'Recall');
	expect(await run(parameters, { query: 'cent' })).toEqual({
		repo: root,
		...(await cli('recall', 'cent')).json,
	});
	await run({ operation: 'forget', record: written[0] });
	expect(await find('cent')).toEqual([]);
	expect((await run({ operation: 'list', all: true })).records).toMatchObject([{ state: 'forgotten' }]);
});

test("the node's import counts blank lines when it names a bad one", async () => {
	const { root } = makeMemory();
	const records = '\n{"text": "Cents"}\n\nnot JSON';
	const { error } = await runNode('agentLoopMemory', { operation: 'import', records }, [{ repo: root }]);
	expect(error.message).toContain('Line 4 of Records');
});
