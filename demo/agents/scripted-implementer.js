// A scripted stand-in for a coding agent: it calls no model, and copies prepared files into the worktree.
const fs = require('node:fs');
const path = require('node:path');

const SUMMARIES = {
	'T-001': { develop: 'Make a slug from a title' },
	'T-002': { develop: 'Count the words of a post', fix: 'Count no words in an empty text' },
	'T-003': { develop: 'Cut an excerpt to a limit', fix: 'Count the ellipsis towards the limit' },
	'T-004': { develop: 'Build the preview of a post' },
};

const { AGENT_LOOP_TASK: card, AGENT_LOOP_STEP: step } = process.env;
const summary = SUMMARIES[card]?.[step];

if (summary) {
	fs.cpSync(path.join(__dirname, '..', 'turns', card, step), '.', { recursive: true });
	console.log(JSON.stringify({ summary: `${summary} (scripted)` }));
} else {
	const question = `I am a script, and know only the demo's cards. Can you set a real implementer in ai-orch/config.yaml?`;
	console.log(JSON.stringify({ summary: `No script for ${card}`, question }));
}
