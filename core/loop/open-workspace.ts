import { statSync } from 'node:fs';
import { basename, join } from 'node:path';
import { parseCard } from '../board/card-reader';
import { withClaim } from '../board/card-writer';
import { moveToClaimed } from '../board/moves';
import type { Repo } from '../config/repo';
import { editText, readText } from '../files/text';
import { highestNumber, safeName } from '../records/ids';
import { localMinute, now } from '../records/time';
import { worktreesFolder } from '../workspace/checkout';
import { receiptStamp } from '../workspace/hand-receipt';
import { LOOP } from '../workspace/state';
import { newWorkspaceId } from '../workspace/store';
import { type State, update } from './context';
import { keptBranch } from './kept-branch';
import type { Entry } from './survey';
import type { Aimed } from './target';

export function snapshotCard(file: string): Pick<State, 'card' | 'cardText'> {
	const cardText = readText(file);
	return { cardText, card: parseCard(cardText, basename(file)) };
}

/** The number of the last section such as `## Rework-2`. */
export const lastNumbered = (text: string, name: string): number =>
	highestNumber(`## ${name}-`, text.split('\n'));

/** A workspace that nobody holds yet. The caller holds the repository lock, and saves it. */
export function newWorkspace(repo: Repo, file: string, stem: string, config: Aimed): State {
	const snapshot = snapshotCard(file);
	const id = newWorkspaceId(repo);
	const name = safeName(snapshot.card.id);
	return {
		version: 1,
		id,
		revision: 0,
		openedAt: now(),
		activeSince: now(),
		owner: null,
		...snapshot,
		stem,
		config,
		branch: keptBranch(repo, snapshot.card.id) ?? `feat/${name}`,
		worktree: join(worktreesFolder(repo, config), `wt-${name}`),
		provided: [],
		turns: [],
		reworks: lastNumbered(snapshot.cardText, 'Rework'),
		failedRounds: 0,
		mishaps: 0,
		spent: { usd: 0, tokens: 0 },
	};
}

/** A receipt counts only if it is newer than the claim, which is the rename that brought the card here. */
function staleReceipt(repo: Repo, file: string, state: State): string | undefined {
	const receipt = receiptStamp(repo, state.card.id);
	const { ctimeMs, mtimeMs, birthtimeMs } = statSync(file);
	// An edit since the rename has wiped out its time, and then we know only that the card came first.
	const claimedAt = ctimeMs - mtimeMs > 1 ? ctimeMs : Math.min(birthtimeMs, mtimeMs);
	return receipt && receipt.writtenAt < claimedAt ? receipt.key : state.receiptSeen;
}

/**
 * Gives a card to an owner, with a workspace. The caller holds the repository lock.
 * The rename comes first, since a hand worker's `mv` takes no lock and may win it.
 */
export function takeCard(repo: Repo, entry: Entry, owner: string, config: Aimed): State | undefined {
	const isOurMove = entry.file.place === 'backlog';
	const file = isOurMove ? moveToClaimed(repo, entry.file, owner) : entry.file.file;
	if (file === undefined) return undefined;
	entry.file = {
		...entry.file,
		file,
		place: 'in-progress',
		claimedBy: isOurMove ? owner : entry.file.claimedBy,
	};
	const state = entry.state ?? newWorkspace(repo, file, entry.file.stem, config);
	const handOver = owner === LOOP ? {} : { receiptSeen: staleReceipt(repo, file, state), isHandedIn: false };
	update(
		{ repo, state },
		{ owner, ...handOver, activeSince: state.owner === owner ? state.activeSince : now() },
	);
	if (isOurMove) {
		const claim = { claimedBy: owner, claimedAt: localMinute(), branch: state.branch };
		editText(file, (text) => withClaim(text, claim, config.language));
	}
	return state;
}
