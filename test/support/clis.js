const { execFile } = require('node:child_process');
const fs = require('node:fs');
const path = require('node:path');
const { promisify } = require('node:util');
const { cacheFolder, installOnce } = require('../../dist/cli/n8n/cache');
const { dependencies } = require('./clis/package.json');

const run = promisify(execFile);
const INSTALL_MS = 15 * 60_000;

const NAME = `clis-${Object.values(dependencies).join('-')}`;

/** Holds `claude` and `codex` once `ensureClis` has run. */
const clisBin = path.join(cacheFolder(process.env), NAME, 'node_modules', '.bin');

/** Installs the pinned Claude Code and Codex into the cache, once. */
function ensureClis() {
	return installOnce(NAME, { env: process.env, say: console.error }, async (folder) => {
		fs.cpSync(path.join(__dirname, 'clis'), folder, { recursive: true });
		// Claude Code's install script puts its binary in place, and npm hands our own ignore-scripts down.
		const args = ['ci', '--prefix', folder, '--ignore-scripts=false', '--no-audit', '--no-fund'];
		await run('npm', args, { cwd: folder });
	});
}

module.exports = { INSTALL_MS, clisBin, ensureClis };
