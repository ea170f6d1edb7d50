import { join } from 'node:path';
import type { Repo } from '../config/repo';
import { namesIn } from '../files/json';
import { idKey, safeName } from '../records/ids';

/** A card that will never be done: superseded by another, or else cancelled. */
export interface Retired {
	successor?: string;
}

/** Retired cards rest in `decisions/`, and their names say why. */
export function retiredFile(repo: Repo, id: string, { successor }: Retired): string {
	return join(
		repo.decisions,
		`${safeName(id)}.${successor ? `superseded-by-${safeName(successor)}` : 'cancelled'}.md`,
	);
}

export function readRetired(repo: Repo): Map<string, Retired> {
	const matches = namesIn(repo.decisions).map((name) =>
		/^(.+?)\.(?:cancelled|superseded-by-(.+))\.md$/.exec(name),
	);
	return new Map(matches.flatMap((match) => (match ? [[idKey(match[1]), { successor: match[2] }]] : [])));
}
