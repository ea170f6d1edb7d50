import { existsSync } from 'node:fs';
import { join } from 'node:path';
import type { Repo } from '../config/repo';
import { LoopError } from '../files/error';
import { moveFile } from '../files/write';
import { idKey, idName } from '../records/ids';
import type { CardFile, Place } from './folder';

function move(repo: Repo, entry: CardFile, place: Place, name: string): string | undefined {
	const file = join(repo.tasks, place, name);
	if (file === entry.file) return file;
	if (existsSync(file)) {
		throw new LoopError('in-the-way', `${entry.file} cannot move: ${file} exists`, 'Remove one of the two.');
	}
	return moveFile(entry.file, file) ? file : undefined;
}

/** Each move gives the card's new path, or undefined if someone else moved it first. */
export function moveToClaimed(repo: Repo, entry: CardFile, owner: string): string | undefined {
	return move(repo, entry, 'in-progress', `${entry.stem}@${owner}.md`);
}

export function moveToBacklog(repo: Repo, entry: CardFile): string | undefined {
	return move(repo, entry, 'backlog', `${entry.stem}.md`);
}

/** Finished cards are known by name alone, so the name must start with the id. */
export function moveToDone(repo: Repo, entry: CardFile, id: string): string | undefined {
	const stem = entry.nameId && idKey(entry.nameId) === idKey(id) ? entry.stem : idName(id);
	return move(repo, entry, 'done', `${stem}.md`);
}
