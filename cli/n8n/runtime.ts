import { createHash } from 'node:crypto';
import { cpSync, existsSync, readFileSync, realpathSync } from 'node:fs';
import { delimiter, dirname, join } from 'node:path';
import { packageFile } from '../../core/files/package';
import { cacheFolder, installOnce, type Installer } from './cache';
import { makeBlankDatabase } from './database';
import { runInstallStep } from './install-step';
import { nodeForN8n } from './node';
import { userEnvironment } from './user-environment';

/** The pinned n8n, ready to run. */
export interface Runtime {
	node: string;
	/** Holds n8n's `node_modules` and its compiled code. */
	folder: string;
	/** Holds the database that each new n8n starts from. */
	blankDatabase: string;
}

interface Lock {
	packages: Record<string, { version: string; optional?: boolean }>;
}

function download(folder: string, lock: Lock, installer: Installer): Promise<void> {
	const wanted = Object.keys(lock.packages).filter((path) => path !== '' && !lock.packages[path].optional);
	const unpacked = () => wanted.filter((path) => existsSync(join(folder, path, 'package.json'))).length;
	cpSync(packageFile('runtime'), folder, { recursive: true });
	return runInstallStep(
		{
			doing: `Downloading n8n ${lock.packages['node_modules/n8n'].version} into ${cacheFolder(installer.env)} (once: 3 GB, a few minutes)`,
			argv: ['npm', 'ci', '--ignore-scripts', '--no-audit', '--no-fund', '--loglevel=error'],
			cwd: folder,
			advice: 'Check that npm can reach its registry and that 4 GB are free, then try again.',
			progress: () => `${unpacked()} of ${wanted.length} packages`,
		},
		installer,
	);
}

function compileSqlite(folder: string, node: string, { env, say }: Installer): Promise<void> {
	// The user's npmrc may name the headers of another Node.
	const prefix = dirname(dirname(realpathSync(node)));
	const headers = existsSync(join(prefix, 'include', 'node', 'node.h'))
		? { npm_config_nodedir: prefix, CPLUS_INCLUDE_PATH: join(prefix, 'include') }
		: {};
	return runInstallStep(
		{
			doing: 'Compiling SQLite for n8n (once: a minute or two)',
			argv: ['npm', 'rebuild', 'sqlite3', '--ignore-scripts=false', '--loglevel=error'],
			cwd: folder,
			advice: 'Install python3, make and a C++ compiler, then try again.',
		},
		{ say, env: { ...env, ...headers, npm_config_build_from_source: 'true', JOBS: 'max' } },
	);
}

/** Finds n8n in the cache, and installs it there first if need be. */
export async function ensureRuntime({ env: given, say }: Installer): Promise<Runtime> {
	const env = userEnvironment(given);
	const node = await nodeForN8n({ env, say });
	const lock = JSON.parse(readFileSync(packageFile('runtime', 'package-lock.json'), 'utf8')) as Lock;
	const tree = createHash('sha256').update(JSON.stringify(lock)).digest('hex').slice(0, 8);
	const name = `n8n-${lock.packages['node_modules/n8n'].version}-${process.arch}-${tree}`;
	const installer = { say, env: { ...env, PATH: [dirname(node), env.PATH].join(delimiter) } };
	const folder = await installOnce(name, installer, async (attempt) => {
		await download(attempt, lock, installer);
		await compileSqlite(attempt, node, installer);
	});
	const n8n = [node, join(folder, 'node_modules', 'n8n', 'bin', 'n8n')];
	const blankDatabase = await installOnce(`${name}-database`, installer, (attempt) =>
		makeBlankDatabase(attempt, n8n, installer),
	);
	return { node, folder, blankDatabase };
}
