const fs = require('node:fs');
const path = require('node:path');
const { awaitAgent, hasStarted, startAgent } = require('../../dist/core/agents/dispatch');
const { describeLogLine } = require('../../dist/core/agents/log-line');
const { probeAgent } = require('../../dist/core/agents/probe');
const { newRunId } = require('../../dist/core/records/runs');
const {
	agentRequest,
	dispatch,
	emptyRepo,
	isAlive,
	pidsIn,
	runAgent,
	runFile,
	shellAgent,
	useEnvironment,
} = require('../support/runs');

const TRANSCRIPTS = path.join(__dirname, '../../../shared/inputs/public/transcripts');

let repo;
beforeEach(() => (repo = emptyRepo()));

const run = (script, overrides) => runAgent(repo, shellAgent(script), overrides);

/** A stand-in for one of the CLIs, which passes any trial and then prints these lines. */
function replaying(adapter, lines) {
	const file = path.join(repo.root, 'stream');
	fs.writeFileSync(
		file,
		lines.map((line) => (typeof line === 'string' ? line : JSON.stringify(line))).join('\n'),
	);
	return shellAgent(`cat ${file}`, { adapter });
}

describe('a custom agent', () => {
	test('gets the prompt and the step, and answers with its last line of stdout', async () => {
		const script = `cat > prompt; echo thinking; echo "{\\"summary\\": \\"$AGENT_LOOP_STEP $AGENT_LOOP_TASK $AGENT_LOOP_STATUS_FILE\\"}"; echo; sleep 0.1; echo '{"summary": "noise"}' >&2`;
		const prompt = '卡'.repeat(100_000);
		const outcome = await run(script, { prompt, step: 'fix', card: 'T-1', statusFile: '/s.md' });
		expect(outcome).toMatchObject({
			status: 'ok',
			answer: { summary: 'fix T-1 /s.md' },
			text: expect.stringContaining('thinking'),
		});
		expect(fs.readFileSync(path.join(repo.root, 'prompt'), 'utf8') === prompt).toBe(true);
	});

	test.each(['echo \'{"verdict": "pass"}\'; echo but then prose', 'echo [1]', 'echo \'{"verdict":\'', ':'])(
		'gives no answer with `%s`',
		async (script) => {
			const outcome = await run(script);
			expect([outcome.status, outcome.answer]).toEqual(['ok', undefined]);
		},
	);

	test('has crashed if it exits with an error, whatever it answered', async () => {
		const runId = await dispatch(repo, shellAgent('echo no model >&2; echo \'{"verdict": "pass"}\'; exit 2'));
		expect(await awaitAgent(repo, runId)).toMatchObject({
			status: 'failed',
			code: 'crashed',
			message: 'script exited with 2: no model',
		});
		expect(runFile(repo, runId, 'error.json')).toMatchObject({ error_code: 'crashed', recoverable: false });
	});

	test.each([
		['timeout', { timeoutSeconds: 0.2 }],
		['idle', { idleSeconds: 0.2 }],
	])('is ended at its %s limit', async (code, limit) => {
		expect(await run('sleep 300', limit)).toMatchObject({ status: 'failed', code });
	});
});

test('a run starts once, and gives every waiter the same outcome', async () => {
	const runId = newRunId();
	const request = agentRequest(repo, shellAgent('echo ran >> count; echo {}'), { card: 'T-1' });
	expect(hasStarted(repo, runId)).toBe(false);
	await expect(awaitAgent(repo, runId)).rejects.toThrow('holds no agent run');
	await startAgent(repo, runId, request);
	expect(hasStarted(repo, runId)).toBe(true);
	expect(runFile(repo, runId, 'run.json')).toMatchObject({
		kind: 'agent',
		agent: 'script',
		card: 'T-1',
		step: 'develop',
		status: 'running',
	});
	const [first, second] = await Promise.all([awaitAgent(repo, runId), awaitAgent(repo, runId)]);
	await startAgent(repo, runId, request);
	expect([second, await awaitAgent(repo, runId)]).toEqual([first, first]);
	expect(runFile(repo, runId, 'run.json').status).toBe('done');
	expect(fs.readFileSync(path.join(repo.root, 'count'), 'utf8')).toBe('ran\n');
});

test('a cancelled wait stops the agent', async () => {
	const runId = await dispatch(repo, shellAgent('echo $$ > pids; exec sleep 300'));
	const [pid] = await pidsIn(repo.root, 'pids');
	expect((await awaitAgent(repo, runId, AbortSignal.abort())).code).toBe('stopped');
	expect(isAlive(pid)).toBe(false);
});

test.each([
	['claude-code', undefined, ['ANTHROPIC_API_KEY']],
	['codex', undefined, ['OPENAI_API_KEY']],
	['custom', undefined, []],
	['pi', ['OPENAI_API_KEY', 'N8N_ENCRYPTION_KEY'], ['OPENAI_API_KEY']],
])('%s with env %j sees the keys %j', async (adapter, env, keys) => {
	const restore = useEnvironment({
		PATH: process.env.PATH,
		HOME: repo.root,
		ANTHROPIC_API_KEY: 'a',
		OPENAI_API_KEY: 'o',
		N8N_ENCRYPTION_KEY: 'n',
	});
	await runAgent(repo, shellAgent(`env > ${repo.root}/env`, { adapter, env })).finally(restore);
	expect(fs.readFileSync(path.join(repo.root, 'env'), 'utf8').match(/^\w+_KEY/gm) ?? []).toEqual(keys);
});

test.each(['claude-code', 'codex', 'custom'])(
	'a missing %s program is named, by the probe and by a run',
	async (adapter) => {
		const agent = { id: 'a', adapter, command: ['no-such-program'] };
		const message = 'no-such-program was not found';
		expect(await probeAgent(agent, { access: 'edit' })).toEqual([
			{ name: 'a: program', ok: false, advice: expect.stringContaining(message) },
		]);
		expect(await runAgent(repo, agent)).toMatchObject({
			code: 'missing-program',
			message,
			advice: expect.stringContaining('where n8n runs'),
		});
	},
);

test('a type with no driver says that it needs a command', async () => {
	const agent = { id: 'pi', adapter: 'pi' };
	await expect(dispatch(repo, agent)).rejects.toThrow('has no command to run');
	expect(await probeAgent(agent, { access: 'edit' })).toMatchObject([
		{ ok: false, advice: expect.stringContaining('command: [') },
	]);
});

describe('exit 0 is no success', () => {
	const answered = { type: 'item.completed', item: { type: 'agent_message', text: '{"verdict":"pass"}' } };
	test.each([
		[
			'claude-code',
			'with an error flag',
			[{ type: 'result', subtype: 'success', is_error: true, structured_output: {} }],
		],
		['claude-code', 'with a stream that stops mid-line', ['{"type":"result","subtype":"succ']],
		['codex', 'with a failed turn', [answered, { type: 'turn.failed', error: { message: 'boom' } }]],
		['codex', 'with no end to its turn', [answered]],
	])('for %s %s', async (adapter, _, lines) => {
		expect(await runAgent(repo, replaying(adapter, lines))).toMatchObject({
			status: 'failed',
			code: 'crashed',
		});
	});
});

(fs.existsSync(TRANSCRIPTS) ? describe : describe.skip)(
	'published streams (skipped without ../shared/inputs)',
	() => {
		const linesOf = (name) => fs.readFileSync(path.join(TRANSCRIPTS, name), 'utf8').split('\n');

		test("Claude Code's refusals are put in words", async () => {
			const outcome = await runAgent(repo, replaying('claude-code', linesOf('claude-stream-json.jsonl')));
			expect(outcome).toMatchObject({ code: 'crashed', denials: ['Write: /root/secret.txt'] });
		});

		test('Codex is read for a person', () => {
			const told = linesOf('codex-exec-all-items.jsonl').flatMap(
				(line) => describeLogLine('codex', line) ?? [],
			);
			expect(told).toEqual(
				expect.arrayContaining([
					'> pytest -q',
					'! Exit 1: ....F',
					'> Edit: src/compute_answer.py, README.md',
				]),
			);
		});
	},
);
