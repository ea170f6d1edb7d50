import { createHash } from 'node:crypto';
import fs from 'node:fs';
import { copyFile, lstat, mkdir, readdir, readlink, rename, rm, symlink } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import type { Repo } from '../config/repo';
import { LoopError } from '../files/error';

/** Each file's fingerprint when it was copied, by its path in the project. */
export type Baseline = Array<[path: string, fingerprint: string | undefined]>;

const NOT_COPIED = ['.git', '.agent/runs', '.agent/.local'];
const MOST_FILES = 100_000;
const MOST_GIGABYTES = 2;

async function* walk(root: string, folder = ''): AsyncGenerator<{ path: string; isFolder: boolean }> {
	for (const entry of await readdir(join(root, folder), { withFileTypes: true })) {
		const path = join(folder, entry.name);
		const isFolder = entry.isDirectory();
		if (NOT_COPIED.includes(path) || !(isFolder || entry.isFile() || entry.isSymbolicLink())) continue;
		yield { path, isFolder };
		if (isFolder) yield* walk(root, path);
	}
}

async function fingerprint(file: string): Promise<string | undefined> {
	const stats = await lstat(file).catch(() => undefined);
	if (!stats) return undefined;
	if (stats.isSymbolicLink()) return `link ${await readlink(file)}`;
	if (!stats.isFile()) return 'no file';
	const hash = createHash('sha256');
	for await (const chunk of fs.createReadStream(file)) hash.update(chunk);
	return `${stats.mode} ${hash.digest('base64')}`;
}

async function copyEntry(from: string, to: string): Promise<void> {
	await mkdir(dirname(to), { recursive: true });
	if ((await lstat(from)).isSymbolicLink()) await symlink(await readlink(from), to);
	else await copyFile(from, to, fs.constants.COPYFILE_FICLONE);
}

async function replaceEntry(from: string, to: string): Promise<void> {
	const staged = join(dirname(to), `.agent-loop-${process.pid}.tmp`);
	try {
		await copyEntry(from, staged);
		await rename(staged, to);
	} finally {
		await rm(staged, { force: true });
	}
}

export async function copyProject({ root }: Repo, copy: string): Promise<Baseline> {
	const entries = [];
	let bytes = 0;
	for await (const entry of walk(root)) {
		bytes += (await lstat(join(root, entry.path))).size;
		if (entries.push(entry) <= MOST_FILES && bytes <= MOST_GIGABYTES * 2 ** 30) continue;
		const message = `${root} is too large to copy: it has over ${MOST_FILES} files or ${MOST_GIGABYTES} GB`;
		throw new LoopError('too-large', message, 'Use a smaller folder, or put it in git.');
	}
	const baseline: Baseline = [];
	for (const { path, isFolder } of entries) {
		const [from, to] = [join(root, path), join(copy, path)];
		if (isFolder) {
			await mkdir(to, { recursive: true });
			continue;
		}
		const link = await readlink(from).catch(() => '');
		// A link to the project by its full path would let the agent write to the user's files.
		if (`${link}/`.startsWith(`${root}/`)) await symlink(copy + link.slice(root.length), to);
		else await copyEntry(from, to);
		baseline.push([path, await fingerprint(to)]);
	}
	return baseline;
}

/** Applies each change whose file the user has left alone. The agent's version of any other goes to `aside`. */
export async function applyCopy({ root }: Repo, copy: string, baseline: Baseline, aside: string) {
	const before = new Map(baseline);
	const after = new Map<string, string | undefined>();
	for await (const { path, isFolder } of walk(copy)) {
		if (!isFolder) after.set(path, await fingerprint(join(copy, path)));
	}
	// Deletions come first, since a folder may take a file's place.
	const deleted = [...before.keys()].filter((path) => !after.has(path));
	const changed = [...deleted, ...[...after.keys()].filter((path) => after.get(path) !== before.get(path))];
	async function apply(path: string): Promise<boolean> {
		const present = await fingerprint(join(root, path));
		if (present === after.get(path)) return true;
		if (present !== before.get(path)) return false;
		await (after.has(path) ? replaceEntry(join(copy, path), join(root, path)) : rm(join(root, path)));
		return true;
	}
	const unapplied: string[] = [];
	for (const path of changed) {
		if (await apply(path).catch(() => false)) continue;
		unapplied.push(path);
		if (after.has(path)) await replaceEntry(join(copy, path), join(aside, path));
	}
	return { changed, ...(unapplied.length > 0 && { unapplied, keptIn: aside }) };
}
