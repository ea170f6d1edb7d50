const { execFile } = require('node:child_process');
const fs = require('node:fs');
const os = require('node:os');
const path = require('node:path');
const { promisify } = require('node:util');
const { withLock } = require('../../dist/core/files/lock');
const { dependencies } = require('./clis/package.json');

const run = promisify(execFile);
const INSTALL_MS = 15 * 60_000;

const cacheFolder =
	process.env.AGENT_LOOP_CACHE ??
	path.join(process.env.XDG_CACHE_HOME ?? path.join(os.homedir(), '.cache'), 'agent-loop');
const installed = path.join(cacheFolder, `clis-${Object.values(dependencies).join('-')}`);

/** Holds `claude` and `codex` once `ensureClis` has run. */
const clisBin = path.join(installed, 'node_modules', '.bin');

async function install() {
	const staged = `${installed}.partial`;
	fs.rmSync(staged, { recursive: true, force: true });
	fs.cpSync(path.join(__dirname, 'clis'), staged, { recursive: true });
	// Claude Code's install script puts its binary in place, and npm hands our own ignore-scripts down.
	await run('npm', ['ci', '--prefix', staged, '--ignore-scripts=false', '--no-audit', '--no-fund'], {
		cwd: staged,
	});
	fs.renameSync(staged, installed);
}

/** Installs the pinned Claude Code and Codex into the cache, once. Gives the folder that holds the two programs. */
async function ensureClis() {
	if (!fs.existsSync(installed)) {
		await withLock(`${installed}.lock`, () => fs.existsSync(installed) || install(), INSTALL_MS);
	}
	return clisBin;
}

module.exports = { INSTALL_MS, cacheFolder, clisBin, ensureClis };
