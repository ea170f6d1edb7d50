// A scripted stand-in for a reviewing agent: it calls no model, and tries the one point that each card leaves to it.
const path = require('node:path');

const load = (name) => require(path.resolve('src', name));

const POINTS = {
	'T-001': ['a slug has no hyphen at either end', () => load('slug').slug('(Hi!)') === 'hi'],
	'T-002': ['an empty text has no words', () => load('words').countWords('') === 0],
	'T-003': ['a text that fits is left as it is', () => load('excerpt').excerpt('Hi', 2) === 'Hi'],
	'T-004': [
		'a post with no body has a preview',
		() => load('preview').preview({ title: 'Hi', body: '' }).words === 0,
	],
};

const [point, holds] = POINTS[process.env.AGENT_LOOP_TASK] ?? ['a script can judge this card', () => false];
const answer = holds()
	? { verdict: 'pass', summary: `Checked that ${point} (scripted)`, findings: [] }
	: {
			verdict: 'fail',
			summary: `It is not true that ${point} (scripted)`,
			findings: [`Make sure that ${point}, and test it.`],
		};
console.log(JSON.stringify(answer));
