import { lstatSync, readFileSync, rmSync } from 'node:fs';
import { join, relative } from 'node:path';
import type { Repo } from '../../config/repo';
import { writeAtomic } from '../../files/write';
import { inSlices } from '../../memory/pace';
import { memoryFolder } from '../../memory/record';
import { maskSecrets } from '../../process/secrets';
import { entriesUnder } from './files-under';

/** Null stands for a link or the like. */
async function contentsOf(folder: string): Promise<Map<string, Buffer | null>> {
	const contents = new Map<string, Buffer | null>();
	await inSlices(entriesUnder(folder), ({ path, isFile }) => {
		contents.set(path, isFile ? readFileSync(path) : null);
	});
	return contents;
}

/**
 * Nothing confines a custom agent, so memory is remembered first. The returned function puts it back and names
 * what had changed. A person may have made the change, so it is kept in `aside`. Hold the memory lock throughout.
 */
export async function guardMemory(repo: Repo): Promise<(aside: string) => Promise<string[]>> {
	const folder = memoryFolder(repo);
	const before = await contentsOf(folder);
	return async (aside) => {
		const after = await contentsOf(folder);
		const changed = [...new Set([...after.keys(), ...before.keys()])].filter((path) => {
			const [was, is] = [before.get(path), after.get(path)];
			return was && is ? !was.equals(is) : was !== is;
		});
		for (const path of changed) {
			const [was, is] = [before.get(path), after.get(path)];
			if (is) writeAtomic(join(aside, relative(folder, path)), maskSecrets(is.toString()));
			if (!was || !lstatSync(path, { throwIfNoEntry: false })?.isFile())
				rmSync(path, { recursive: true, force: true });
			if (was) writeAtomic(path, was);
		}
		return changed.map((path) => relative(repo.root, path));
	};
}
