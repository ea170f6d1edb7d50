const fs = require('node:fs');
const path = require('node:path');
const { runCommand } = require('../../dist/core/records/command-run');
const { newRunId, runFolder, runLog, stopRun } = require('../../dist/core/records/runs');
const { emptyRepo, isAlive, pidsIn, runFile, useEnvironment } = require('../support/runs');

let repo;
beforeEach(() => (repo = emptyRepo()));

const run = (command, options) =>
	runCommand(repo, { command, cwd: repo.root, timeoutSeconds: 100, ...options });

test('ids differ, and sort in the order of their making', () => {
	const ids = Array.from({ length: 200 }, newRunId);
	expect([...new Set(ids)].sort()).toEqual(ids);
});

test.each(['', '..', '../x', 'a/b'])('"%s" is refused as an id', (id) => {
	expect(() => stopRun(repo, id)).toThrow('is not the id of a run');
});

test('a command that passes gives both streams in order, and leaves its record', async () => {
	const result = await run('echo 一; echo two >&2; echo three > /dev/stderr; cat; printf "$CI"', {
		card: 'T-1',
		expect: ['一\ntwo'],
	});
	expect(result).toMatchObject({
		ended: 'exit',
		exitCode: 0,
		passed: true,
		missing: [],
		output: '一\ntwo\nthree\ntrue',
	});
	expect(runFile(repo, result.runId, 'run.json')).toMatchObject({
		version: 1,
		kind: 'command',
		card: 'T-1',
		status: 'done',
	});
	expect(runFile(repo, result.runId, 'result.json')).toMatchObject({ passed: true });
});

test.each([
	['echo oops; exit 3', [], { exitCode: 3 }, 'exited with 3'],
	['echo oops; kill -9 $$', [], { exitCode: 137 }, 'exited with 137'],
	['echo oops', ['oops', 'SMOKE OK'], { exitCode: 0, missing: ['SMOKE OK'] }, 'did not print "SMOKE OK"'],
])('`%s` fails, and error.json says why', async (command, expected, fields, reason) => {
	const result = await run(command, { expect: expected });
	expect(result).toMatchObject({ ended: 'exit', passed: false, ...fields });
	expect(runFile(repo, result.runId, 'error.json')).toMatchObject({
		error_code: 'failed',
		error_message: `${command} ${reason}`,
		stack_trace: 'oops\n',
		recoverable: false,
	});
});

test('an expected text is found across two writes', async () => {
	expect((await run('printf "SMOKE "; sleep 0.2; echo OK', { expect: ['SMOKE OK'] })).passed).toBe(true);
});

test('a long output is cut between characters, and says where the rest is', async () => {
	const { output, runId, passed } = await run(
		`node -p '"头a" + "中".repeat(5e4) + "MID" + "文".repeat(5e4) + "尾"'`,
		{ expect: ['MID'] },
	);
	expect(passed).toBe(true);
	expect(output).toMatch(/^头a中+\n\[agent-loop: \d+ bytes are left out here; see .*\]\n文+尾\n$/);
	expect(output).toContain(path.relative(repo.root, runLog(repo, runId)));
	expect(fs.readFileSync(runLog(repo, runId), 'utf8')).toContain('MID');
});

test('a cancel ends the command before the call returns', async () => {
	const cancel = new AbortController();
	const result = run('echo $$ > pids; echo so far; sleep 300', { signal: cancel.signal });
	const [pid] = await pidsIn(repo.root, 'pids');
	cancel.abort();
	expect(await result).toMatchObject({ ended: 'stopped', exitCode: null, passed: false });
	expect(isAlive(pid)).toBe(false);
});

test('the id comes soon enough to stop the run, and the time limit holds', async () => {
	expect((await run('sleep 300', { onStart: (id) => stopRun(repo, id) })).ended).toBe('stopped');
	expect((await run('sleep 300', { timeoutSeconds: 0.2 })).ended).toBe('timeout');
});

test('a missing folder is an error that names it', async () => {
	await expect(run('true', { cwd: path.join(repo.root, 'gone') })).rejects.toThrow(/gone: it does not exist/);
});

test('a command gets no key that it was not passed, and no secret is stored', async () => {
	const secrets = {
		N8N_ENCRYPTION_KEY: 'n8n-secret-value',
		OPENAI_API_KEY: 'openai-secret',
		APP_TOKEN: 'app-secret-value',
	};
	const restore = useEnvironment({ PATH: process.env.PATH, ...secrets });
	const command =
		'echo "$N8N_ENCRYPTION_KEY,$OPENAI_API_KEY,$APP_TOKEN"; printf n8n-sec; sleep 0.2; echo ret-value # openai-secret';
	const { output, runId } = await run(command, { passEnv: ['APP_TOKEN', 'N8N_ENCRYPTION_KEY'] }).finally(
		restore,
	);
	expect(output).toBe(',,[masked]\n[masked]\n');
	const folder = runFolder(repo, runId);
	const stored = fs.readdirSync(folder).map((name) => fs.readFileSync(path.join(folder, name), 'utf8'));
	for (const secret of Object.values(secrets)) expect(stored.join()).not.toContain(secret);
});
