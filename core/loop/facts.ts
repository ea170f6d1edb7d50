import type { Config } from '../config/keys';
import { isByHand, LOOP } from '../workspace/state';
import type { State } from './context';
import type { CardFacts } from './next-step';
import type { Entry } from './survey';

/** Who holds the card now. A card of ours is still ours when a stash has put it back in the backlog. */
export function ownerOf({ file, state }: Entry): string | undefined {
	if (file.place === 'in-progress') return file.claimedBy ?? 'someone';
	if (file.place === 'done') return state?.owner ?? LOOP;
	return state?.owner === LOOP ? LOOP : undefined;
}

export function implementerOf({ card, config }: State): string {
	return card.agent ?? config.implementer;
}

/** Budgets are today's, not those first claimed, so that raising one counts at once. */
export function isOutOfBudget({ spent }: State, config: Config): boolean {
	return spent.usd >= config.card_budget_usd || spent.tokens >= config.card_budget_tokens;
}

export function factsOf(entry: Entry, config: Config, isClaimable: boolean): CardFacts {
	const { state, head } = entry;
	const owner = ownerOf(entry);
	const isOurs = state !== undefined && state.owner === owner;
	const byHand = state !== undefined && isByHand(state);
	const verdict = state?.verdict;
	return {
		// An archive step that could never be done must not be offered for ever.
		hasLanded:
			Boolean(entry.hasLanded) &&
			!(state?.waiting?.kind === 'escalated' && state.waiting.code === 'no-progress'),
		// A hand worker's wait is over when the card changes hands.
		isWaiting: entry.wait !== undefined && (isOurs || state?.waiting?.kind === 'escalated'),
		hasTrouble: state?.trouble !== undefined,
		calling: state?.call?.step,
		isOutOfRounds: state !== undefined && state.failedRounds >= state.config.max_rounds,
		isOutOfBudget: state !== undefined && isOutOfBudget(state, config),
		isInBacklog: owner === undefined,
		isClaimable,
		hasWorkspace: isOurs && entry.file.place === 'in-progress' && (byHand || state.isCheckedOut === true),
		hasWork: byHand || (state?.turns.some(({ result }) => result === 'done' || result === 'fixed') ?? false),
		needsFix: !byHand && state?.rework !== undefined,
		isHeadVerified: head !== undefined && state?.verified?.commit === head.commit,
		isHeadPassed:
			state?.config.reviewer === 'none' ||
			(verdict?.passed === true &&
				verdict.commit === head?.commit &&
				verdict.reviewer === state?.config.reviewer),
	};
}
