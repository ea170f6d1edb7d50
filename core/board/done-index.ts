import { statSync } from 'node:fs';
import { join } from 'node:path';
import type { Repo } from '../config/repo';
import { namesIn } from '../files/json';
import { isSettled } from '../files/settled';
import { idKey } from '../records/ids';
import { type CardFile, cardFileNamed } from './folder';

interface Listing {
	stamp?: string;
	byName: Map<string, [key: string, file: CardFile] | undefined>;
	byKey: ReadonlyMap<string, CardFile>;
}

const listings = new Map<string, Listing>();

/** The finished cards by id, from their names. The folder is listed only when it has changed, and each name is read once. */
export function doneIndex(repo: Repo): ReadonlyMap<string, CardFile> {
	const folder = join(repo.tasks, 'done');
	const stats = statSync(folder, { throwIfNoEntry: false });
	const stamp = stats && isSettled(stats) ? `${stats.ino}:${stats.ctimeMs}` : undefined;
	const before = listings.get(folder);
	if (before && stamp !== undefined && before.stamp === stamp) return before.byKey;
	const byName: Listing['byName'] = new Map();
	const byKey = new Map<string, CardFile>();
	for (const name of namesIn(folder)) {
		const known = before?.byName.get(name);
		const file = known ? undefined : cardFileNamed(folder, 'done', name);
		const entry = known ?? (file && [idKey(file.nameId ?? file.stem), file]);
		byName.set(name, entry);
		if (entry) byKey.set(...entry);
	}
	listings.set(folder, { stamp, byName, byKey });
	return byKey;
}
