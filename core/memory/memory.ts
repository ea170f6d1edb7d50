import { join } from 'node:path';
import type { Repo } from '../config/repo';
import type { Problem } from '../files/error';
import { readJson } from '../files/json';
import { type Catalogue, readCatalogue } from './catalogue';
import { isMemoryType, memoryFolder, type MemoryRecord } from './record';

export type Hidden = 'forgotten' | 'superseded' | 'expired';

export interface Memory {
	/** Hidden ones too, oldest first. */
	records: MemoryRecord[];
	hidden: Map<string, Hidden>;
	problems: Problem[];
	catalogue: Catalogue;
}

/** Kept apart from the records, so that forgetting changes no byte of one, whoever wrote it. */
export const forgottenFile = (repo: Repo): string => join(memoryFolder(repo), 'forgotten.json');

/** When each id was forgotten. */
export const readForgotten = (repo: Repo): Record<string, string> =>
	readJson<{ forgotten?: Record<string, string> } | null>(forgottenFile(repo))?.forgotten ?? {};

const compare = (a: string, b: string) => (a < b ? -1 : Number(a > b));

export const byAge = (a: MemoryRecord, b: MemoryRecord): number =>
	compare(a.created_at, b.created_at) ||
	(a.position ?? 0) - (b.position ?? 0) ||
	a.id.length - b.id.length ||
	compare(a.id, b.id);

function findHidden(repo: Repo, records: MemoryRecord[]): Map<string, Hidden> {
	const hidden = new Map<string, Hidden>();
	for (const { id, expires_at } of records) {
		if (expires_at && Date.parse(expires_at) < Date.now()) hidden.set(id, 'expired');
	}
	for (const { id, supersedes = [] } of records) {
		for (const older of supersedes) if (older !== id) hidden.set(older, 'superseded');
	}
	for (const id of Object.keys(readForgotten(repo))) hidden.set(id, 'forgotten');
	return hidden;
}

/** What the files hold now. It writes nothing but the cache. */
export async function readMemory(repo: Repo): Promise<Memory> {
	const { catalogue, problems } = await readCatalogue(repo);
	const records: MemoryRecord[] = [];
	const owners = new Map<string, string>();
	for (const entry of catalogue.entries) {
		if (!entry) continue;
		const { file, record } = entry;
		records.push(record);
		if (!isMemoryType(record.type)) continue;
		const owner = owners.get(record.id);
		if (owner) problems.push({ file, reason: `${file} has the same id as ${owner}. Give one another id.` });
		owners.set(record.id, file);
	}
	return { records: records.sort(byAge), hidden: findHidden(repo, records), problems, catalogue };
}
