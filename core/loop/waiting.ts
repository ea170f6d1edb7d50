import type { Repo } from '../config/repo';
import { findObstacles } from '../git/obstacles';
import type { Tip } from '../git/refs';
import { changesBetween } from '../git/trees';
import { receiptStamp } from '../workspace/hand-receipt';
import { isByHand } from '../workspace/state';
import type { State } from './context';

/** Why a card waits. `isBrief` if it ends with no event that we would see, so that looking again soon is worth it. */
export interface Wait {
	reason: string;
	isBrief?: boolean;
	/** It ends by itself in a moment, so the board is not idle. */
	isSettling?: boolean;
}

/** A file that is still being written looks empty or cut short. */
const SETTLE_MS = 1000;

export function filesInTheWay(id: string, obstacles: string[]): string {
	const more = obstacles.length > 20 ? ` and ${obstacles.length - 20} more` : '';
	return `${id} is ready to merge, but your own work is in the way: ${obstacles.slice(0, 20).join(', ')}${more}. Commit or move it, and the merge goes on by itself.`;
}

function waitForReceipt(repo: Repo, state: State): Wait | undefined {
	const receipt = receiptStamp(repo, state.card.id);
	const reason = `${state.card.id} waits for a receipt from ${state.owner}`;
	if (!receipt || receipt.key === state.receiptSeen) return { reason };
	return Math.abs(Date.now() - receipt.writtenAt) < SETTLE_MS
		? { reason, isBrief: true, isSettling: true }
		: undefined;
}

/** Undefined if the card never waited, or if what it waited for has come. */
export async function waitOf(repo: Repo, state: State, head?: Tip, target?: Tip): Promise<Wait | undefined> {
	const { waiting, card } = state;
	if (waiting?.kind === 'escalated')
		return { reason: `${card.id} is escalated: ${waiting.message} ${waiting.advice}` };
	if (
		waiting?.kind === 'files' &&
		waiting.from === target?.commit &&
		state.verified?.commit === head?.commit
	) {
		const changes = await changesBetween(repo.root, waiting.from, waiting.to).catch(() => []);
		const { obstacles } = await findObstacles(repo.root, state.config.target, changes).catch(() => waiting);
		if (obstacles.length > 0) return { reason: filesInTheWay(card.id, obstacles), isBrief: true };
	}
	return isByHand(state) && !state.isHandedIn && !state.trouble ? waitForReceipt(repo, state) : undefined;
}
