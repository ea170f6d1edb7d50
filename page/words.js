export const COLUMNS = { backlog: 'Backlog', working: 'Working', 'needs-you': 'Needs you', done: 'Done' };

const NEEDS = {
	proposal: 'Proposed',
	approval: 'Approval',
	question: 'Question',
	paths: 'Asks for files',
	trouble: 'Escalated',
};

const STEPS = {
	claim: 'Starting',
	develop: 'Developing',
	fix: 'Fixing',
	verify: 'Verifying',
	review: 'In review',
	arbitrate: 'With the arbiter',
	merge: 'Merging',
	archive: 'Archiving',
};

export const statusOf = ({ need, step }) => (need ? NEEDS[need.kind] : (STEPS[step] ?? step));

// The page has a button for the command that ends such a message.
const withoutCommand = (message) => message.replace(/\s*To go on: agent-loop task [^\n]*$/, '');

export const reasonsOf = ({ need, blockedBy }) => (need ? [withoutCommand(need.message)] : blockedBy);

const compact = new Intl.NumberFormat('en', { notation: 'compact' });

export function money({ usd, tokens }) {
	const dollars = `$${usd.toFixed(2)}`;
	if (tokens === 0) return dollars;
	return `${usd > 0 ? `${dollars} + ` : ''}${compact.format(tokens)} tokens`;
}

export const moment = (iso) => new Date(iso).toLocaleString([], { dateStyle: 'medium', timeStyle: 'short' });
