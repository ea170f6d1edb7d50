import type { Tip } from '../../git/refs';
import { mergeCommits, scratchCommit } from '../../git/trees';
import { type Outcome, type StepContext, update } from '../context';
import { askForApproval } from '../gates/approval-gate';
import { buildCandidate, checkCandidate, faultOf, requireHead } from '../gates/candidate';
import { queueKey, targetTreeOf } from '../merge-queue';
import { schedule } from '../schedule';
import { readTarget } from '../target';

/**
 * Checks a card on top of those ahead of it in the merge queue, and lands nothing. If they land as they are,
 * its own merge finds its very tree checked. A failure costs no round here, since one of them may be the cause.
 */
export async function checkAhead(context: StepContext): Promise<Outcome> {
	const { repo, config, card, entry, survey } = context;
	const head = requireHead(context);
	const { ahead } = schedule(survey).queue.find((place) => place.entry === entry)!;
	let base: Tip = await readTarget(repo, config);
	// The result stays good while those ahead land one by one.
	const keys = [queueKey(targetTreeOf(survey, entry), ahead)];
	for (const [at, other] of ahead.entries()) {
		const { tree, clean } = await mergeCommits(repo.root, base.commit, other.head!.commit);
		if (clean) base = { tree, commit: await scratchCommit(repo.root, tree, [base.commit]) };
		keys.push(queueKey(base.tree, ahead.slice(at + 1)));
	}

	const candidate = await buildCandidate(context, base, head);
	const fits = faultOf(context, candidate) === undefined;
	const asked = fits && askForApproval(context, head.commit, candidate.changes);
	if (asked) return asked;
	const report = fits ? await checkCandidate(context, base, candidate.tree) : undefined;
	const passed = report?.passed ?? false;
	const failure = report && !passed ? { tree: candidate.tree, report } : undefined;
	update(context, { checkedAhead: { head: head.commit, keys, passed, failure } });
	const others = ahead.map((other) => other.card.id).join(', ') || config.target;
	return {
		outcome: 'checked-ahead',
		message: `${card} ${passed ? 'passes' : 'fails'} on top of ${others}.`,
		details: { passed },
	};
}
