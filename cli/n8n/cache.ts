import { existsSync, realpathSync } from 'node:fs';
import fs from 'node:fs/promises';
import { homedir } from 'node:os';
import { basename, join, resolve } from 'node:path';
import { namesIn } from '../../core/files/json';
import { isLocked, withLock } from '../../core/files/lock';

export interface Installer {
	env: NodeJS.ProcessEnv;
	say(line: string): void;
}

const WAIT_MS = 3_600_000;

export function cacheFolder(env: NodeJS.ProcessEnv): string {
	return resolve(env.AGENT_LOOP_CACHE || join(env.XDG_CACHE_HOME || join(homedir(), '.cache'), 'agent-loop'));
}

const remove = (path: string) => fs.rm(path, { recursive: true, force: true, maxRetries: 5 });

/**
 * Gives the cache's folder `name`, filling it first if nobody has. Each attempt has a folder of its own and
 * `name` is a link to the one that finished, so half an install is never used and a whole one never moves.
 */
export async function installOnce(
	name: string,
	{ env, say }: Installer,
	fill: (folder: string) => Promise<void>,
): Promise<string> {
	const cache = cacheFolder(env);
	const link = join(cache, name);
	if (existsSync(link)) return realpathSync(link);

	const lock = join(cache, 'locks', name);
	if (isLocked(lock)) say(`Waiting for another process, which is installing ${name} into ${cache}`);
	const install = async () => {
		if (existsSync(link)) return;
		const abandoned = namesIn(cache).filter((entry) => entry === name || entry.startsWith(`${name}_`));
		await Promise.all(abandoned.map((entry) => remove(join(cache, entry))));
		const attempt = `${link}_${Date.now().toString(36)}`;
		await fill(attempt);
		await fs.symlink(basename(attempt), link);
	};
	await withLock(lock, install, WAIT_MS);
	return realpathSync(link);
}
