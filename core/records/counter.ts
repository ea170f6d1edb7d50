import { join } from 'node:path';
import type { Repo } from '../config/repo';
import { readJson, writeJson } from '../files/json';
import { highestNumber, numbered } from './ids';

/** Issues the next id, above all in use and all ever issued here. The caller holds the repository lock. */
export function issueId(repo: Repo, prefix: string, inUse: string[]): string {
	const file = join(repo.local, 'counters.json');
	const last = readJson<{ last: Record<string, number> }>(file)?.last ?? {};
	const next = Math.max(last[prefix] ?? 0, highestNumber(prefix, inUse)) + 1;
	writeJson(file, { version: 1, last: { ...last, [prefix]: next } });
	return numbered(prefix, next);
}
