import { existsSync } from 'node:fs';
import type { ReadCard } from '../board/folder';
import { retiredFile } from '../board/retired';
import type { Repo } from '../config/repo';
import { LoopError } from '../files/error';
import { editText } from '../files/text';
import { moveFile, writeOnce } from '../files/write';
import { compareIds, idKey } from '../records/ids';
import { quoted, setSection } from '../records/markdown';
import type { Survey } from './survey';

export function refuseIfRetired({ board }: Survey, id: string): void {
	const retired = board.retired.get(idKey(id));
	if (!retired) return;
	const how = retired.successor ? `superseded by ${retired.successor}` : 'cancelled';
	throw new LoopError(
		'retired',
		`${id} was ${how}`,
		`\`agent-loop task cancel ${id}\` clears away what is left of it.`,
	);
}

/**
 * Moves a card to `decisions/`, where it blocks its dependents and keeps its id from reuse. `lostText` stands in
 * for a file that has left the board. The caller holds the repository lock.
 */
export function retireCard(repo: Repo, id: string, file: string, note: string, lostText?: string): string {
	const retired = retiredFile(repo, id, {});
	if (existsSync(retired) && existsSync(file)) {
		throw new LoopError('in-the-way', `${file} cannot move: ${retired} exists`, 'Remove one of the two.');
	}
	if (!moveFile(file, retired)) {
		if (lostText === undefined) throw new LoopError('busy', `${file} has just moved`, 'Try again.');
		writeOnce(retired, lostText);
	}
	if (note) editText(retired, (text) => setSection(text, ['Cancelled'], quoted(note)));
	return retired;
}

export function dependentsAmong(cards: ReadCard[], id: string): string[] {
	return cards
		.flatMap(({ card }) => (card?.dependsOn.map(idKey).includes(idKey(id)) ? card.id : []))
		.sort(compareIds);
}
