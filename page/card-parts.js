import { html, quiet } from './dom.js';
import { moment } from './words.js';

const plain = (text) => html('pre', {}, text);

function excerpt({ text, note }, whenEmpty, show = plain) {
	return [note && html('p', { class: 'banner' }, note), text ? show(text) : !note && quiet(whenEmpty)];
}

const LINE_LOOKS = { '+': 'added', '-': 'removed', '@': 'hunk' };

function patch(text) {
	let isHeader = false;
	function line(content) {
		const startsFile = content.startsWith('diff --git ');
		isHeader = startsFile || (isHeader && !content.startsWith('@@'));
		const look = startsFile ? 'file' : isHeader ? 'hunk' : LINE_LOOKS[content[0]];
		return html('span', { class: look ?? '' }, `${content}\n`);
	}
	const lines = html('pre', { class: 'patch' });
	for (const content of text.trimEnd().split('\n')) lines.append(line(content));
	return lines;
}

function turn({ author, result, at, commit }, body) {
	const facts = [html('b', {}, author), html('span', { class: `chip ${result}` }, result), moment(at)];
	return html(
		'article',
		{},
		html('p', { class: 'facts' }, facts, html('code', {}, commit.slice(0, 7))),
		body,
	);
}

const prose = (text) => html('p', { class: 'prose' }, text);
const point = (text) => html('li', { class: 'prose' }, text);

function turns(card) {
	if (card.turns.length === 0) return quiet('No turn has ended yet.');
	return card.turns.map((each) => turn(each, prose(each.details)));
}

function findings(card) {
	const reviews = card.turns.filter((each) => each.findings?.length > 0);
	if (reviews.length === 0) return quiet('No review has found anything.');
	return reviews.map((each) => turn(each, html('ul', {}, each.findings.map(point))));
}

export const PARTS = {
	Card: ({ text }) => excerpt(text, 'The card is empty.'),
	Turns: turns,
	Diff: ({ diff }) => excerpt(diff, 'Nothing is committed yet.', patch),
	Receipt: ({ receipt }) => excerpt(receipt, 'There is no receipt yet.'),
	Findings: findings,
	Log: (card, log) => excerpt(log, 'Nothing has been printed.'),
};
