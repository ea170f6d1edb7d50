const { execFileSync } = require('node:child_process');
const fs = require('node:fs');
const path = require('node:path');
const { awaitAgent, startAgent } = require('../../dist/core/agents/dispatch');
const { openRepo } = require('../../dist/core/config/repo');
const { HOST, isKnownDead } = require('../../dist/core/files/host');
const { newRunId, runFolder } = require('../../dist/core/records/runs');
const { tempFolder, until, writeFiles } = require('./folders');

const SCHEMA = {
	type: 'object',
	properties: { summary: { type: 'string' } },
	required: ['summary'],
	additionalProperties: false,
};

function emptyRepo(files = {}) {
	const folder = writeFiles(tempFolder(), files);
	execFileSync('git', ['init', '--quiet', folder]);
	return openRepo(folder);
}

function agentRequest(repo, agent, overrides) {
	const limits = { timeoutSeconds: 100, idleSeconds: 100 };
	const rights = { access: 'edit', allowedCommands: [] };
	return {
		agent,
		step: 'develop',
		cwd: repo.root,
		prompt: 'Do it.',
		schema: SCHEMA,
		...limits,
		...rights,
		...overrides,
	};
}

/** Starts an agent, and gives the run's id. */
async function dispatch(repo, agent, overrides) {
	const runId = newRunId();
	await startAgent(repo, runId, agentRequest(repo, agent, overrides));
	return runId;
}

const runAgent = async (repo, agent, overrides) => awaitAgent(repo, await dispatch(repo, agent, overrides));

/** A custom agent that is a shell script. */
const shellAgent = (script, fields) => ({
	id: 'script',
	adapter: 'custom',
	label: 'script',
	command: ['sh', '-c', script],
	...fields,
});

const runFile = (repo, runId, name) =>
	JSON.parse(fs.readFileSync(path.join(runFolder(repo, runId), name), 'utf8'));

const isAlive = (pid) => !isKnownDead(HOST, pid);

/** Waits until a file holds so many process ids, a line each. */
function pidsIn(folder, name, count = 1) {
	return until(() => {
		const file = path.join(folder, name);
		const pids = fs.existsSync(file)
			? fs.readFileSync(file, 'utf8').split('\n').slice(0, -1).map(Number)
			: [];
		return pids.length >= count && pids;
	});
}

/** Replaces this test file's whole environment, and gives a function that puts it back. */
function useEnvironment(variables) {
	const replace = (next) => {
		for (const name of Object.keys(process.env)) delete process.env[name];
		Object.assign(process.env, next);
	};
	const before = { ...process.env };
	replace(variables);
	return () => replace(before);
}

module.exports = {
	agentRequest,
	dispatch,
	emptyRepo,
	isAlive,
	pidsIn,
	runAgent,
	runFile,
	shellAgent,
	useEnvironment,
};
