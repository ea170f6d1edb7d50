import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';

/** Lends the path of a file that does not exist yet, such as a private index, and removes it afterwards. */
export async function withScratchFile<T>(work: (file: string) => Promise<T>): Promise<T> {
	const folder = await mkdtemp(join(tmpdir(), 'agent-loop-'));
	try {
		return await work(join(folder, 'file'));
	} finally {
		await rm(folder, { recursive: true, force: true });
	}
}
