import { join } from 'node:path';
import type { Repo } from '../config/repo';
import { namesIn, readJson, writeJson } from '../files/json';
import { issueId } from '../records/counter';
import { readEvents } from '../records/events';
import { highestNumber, numbered } from '../records/ids';
import { type Board, idOf } from './board';

const PREFIX = 'T-';

/** How far the event log and the workspaces have been searched, and the highest card number found. */
const NOT_SEARCHED = { offset: 0, workspace: 0, highest: 0 };

function readIfSound<T>(file: string): T | undefined {
	try {
		return readJson<T>(file);
	} catch {
		return undefined;
	}
}

/** Of the cards whose files may be gone. The counter can be lost, and knows nothing of cards written by hand. */
function highestOnRecord(repo: Repo): string {
	const cache = join(repo.local, 'cache', 'ids.json');
	const known = { ...NOT_SEARCHED, ...readIfSound<typeof NOT_SEARCHED>(cache) };
	const { events, offset } = readEvents(repo, known.offset);
	const workspaces = namesIn(repo.workspaces);
	const states = workspaces
		.filter((name) => (highestNumber('ws', [name]) || Infinity) > known.workspace)
		.map((name) => readIfSound<{ card?: { id?: string } }>(join(repo.workspaces, name, 'state.json')));
	const ids = [...events.map(({ card }) => card), ...states.map((state) => state?.card?.id)];
	const named = ids.filter((id) => typeof id === 'string');
	const highest = Math.max(known.highest, highestNumber(PREFIX, named));
	writeJson(cache, { version: 1, offset, workspace: highestNumber('ws', workspaces), highest });
	return numbered(PREFIX, highest);
}

/** An id that no card has ever had. The caller holds the repository lock. */
export function newCardId(repo: Repo, board: Board): string {
	const retired = [...namesIn(repo.decisions), ...namesIn(repo.results), ...board.retired.keys()];
	return issueId(repo, PREFIX, [
		...board.open.map(idOf),
		...board.done.keys(),
		...retired,
		highestOnRecord(repo),
	]);
}
