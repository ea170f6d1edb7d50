import { AsyncLocalStorage } from 'node:async_hooks';
import { readFileSync } from 'node:fs';
import { buildId } from './package';
import { DISPENSABLE, writeAtomic } from './write';

/** Undefined if the cache is missing or damaged, or was written by another build, which may read files differently. */
export function readCache<Content>(file: string): Content | undefined {
	try {
		const { build, content } = JSON.parse(readFileSync(file, 'utf8'));
		return build === buildId() ? content : undefined;
	} catch {
		return undefined;
	}
}

const isReadOnly = new AsyncLocalStorage<true>();

/** For work that promises to write nothing at all. */
export const withoutWritingCaches = <T>(work: () => T): T => isReadOnly.run(true, work);

export function writeCache(file: string, content: unknown): void {
	if (isReadOnly.getStore()) return;
	try {
		writeAtomic(file, JSON.stringify({ build: buildId(), content }), DISPENSABLE);
	} catch {
		// On a full or read-only disk all still works, only more slowly.
	}
}
