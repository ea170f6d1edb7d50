import { successorOf } from '../../board/retired';
import type { Outcome, StepContext } from '../context';
import { closeWorkspace } from '../lifecycle/close-workspace';
import { retireAsSuperseded } from '../lifecycle/retire';

/** Takes a claimed card off the board, since a card that someone wrote says that it replaces it. */
export async function retire({ repo, state, entry, survey, card }: StepContext): Promise<Outcome> {
	const successor = successorOf(survey.board, card)!;
	const move = () => void retireAsSuperseded(repo, card, entry.file.file, successor, state.cardText);
	const branch = await closeWorkspace(repo, state, 'superseded', move);
	const kept = branch ? ` Its work is kept on ${branch}.` : '';
	return {
		outcome: 'superseded',
		message: `${card} was superseded by ${successor}.${kept}`,
		details: { successor, branch },
	};
}
