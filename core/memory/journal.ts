import { existsSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { lockPath, type Repo } from '../config/repo';
import { requireNoWayOut } from '../files/bounds';
import { explain } from '../files/error';
import { readJson, writeJson } from '../files/json';
import { fence } from '../files/lock';
import { inSlices } from '../files/pace';
import { removeFile } from '../files/write';
import { isMemoryType, memoryFolder, type MemoryRecord, renderRecord } from './record';

/** While this file exists, the records that it names do not. Removing it commits them all at once. */
interface Journal {
	version: 1;
	created_at: string;
	records: Pick<MemoryRecord, 'type' | 'id'>[];
}

const journalFile = (repo: Repo) => join(memoryFolder(repo), '.journal.json');

const fileOf = (repo: Repo, { type, id }: Journal['records'][number]) =>
	join(memoryFolder(repo), type, `${id}.md`);

export const memoryLock = (repo: Repo): string => lockPath(repo, 'memory');

export function uncommittedFiles(repo: Repo): string[] {
	return readJson<Journal>(journalFile(repo))?.records.map((record) => fileOf(repo, record)) ?? [];
}

/** Undoes a write that was cut off. Call it under the memory lock. */
export async function rollBack(repo: Repo): Promise<void> {
	const journal = readJson<Journal>(journalFile(repo));
	if (!journal) return;
	await inSlices(journal.records, (record) => {
		const file = fileOf(repo, record);
		if (!isMemoryType(record.type) || !/^[\w-]+$/.test(record.id) || !existsSync(file)) return;
		// A person may since have written a record of the same name.
		const text = readFileSync(file, 'utf8');
		if (text === '' || text.includes(journal.created_at)) removeFile(file);
	});
	removeFile(journalFile(repo));
}

/** Writes records of one moment, all or none. The journal stands in for an atomic, flushed write of each. */
export async function writeAll(repo: Repo, records: MemoryRecord[]): Promise<void> {
	if (records.length === 0) return;
	const folders = new Set(records.map((record) => dirname(fileOf(repo, record))));
	folders.forEach(requireNoWayOut);
	writeJson(journalFile(repo), {
		version: 1,
		created_at: records[0].created_at,
		records: records.map(({ type, id }) => ({ type, id })),
	} satisfies Journal);
	try {
		for (const folder of folders) mkdirSync(folder, { recursive: true });
		await inSlices(records, (record) => {
			fence();
			writeFileSync(fileOf(repo, record), renderRecord(record), { flag: 'wx' });
		});
	} catch (error) {
		await rollBack(repo);
		throw explain(error);
	}
	removeFile(journalFile(repo));
}
