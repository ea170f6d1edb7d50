import { openNewCard } from './add.js';
import { closeCard, followCard } from './card.js';
import { columnsView } from './columns.js';
import { costsView } from './costs.js';
import { byId, drawTabs, html, redraw, tell } from './dom.js';
import { graphView } from './graph.js';
import { chooseRepo, hasToken, keepToken, read, takeTokenFromAddress } from './server.js';

const REFRESH_MS = 2000;
const VIEWS = { Board: columnsView, Graph: graphView, Cost: costsView };

let view = 'Board';
let board;
let timer;
let looks = 0;

const withCode = (text) => text.split('`').map((part, at) => (at % 2 ? html('code', {}, part) : part));

function notices({ holds, problems }) {
	const problem = ({ file, reason }) => html('li', {}, html('code', {}, file), ' ', withCode(reason));
	return [
		holds.map(({ message }) => html('p', { class: 'banner' }, html('b', {}, 'On hold. '), withCode(message))),
		problems.length > 0 &&
			html('ul', { class: 'banner bad scrolls', 'data-key': 'problems' }, problems.map(problem)),
	];
}

function draw() {
	drawTabs(byId('views'), Object.keys(VIEWS), view, (chosen) => {
		view = chosen;
		draw();
	});
	if (!board) return redraw(byId('main'));
	const filter = byId('filter').value.trim().toLowerCase();
	const matches = ({ id, title = '' }) => `${id} ${title}`.toLowerCase().includes(filter);
	redraw(byId('main'), ...notices(board), VIEWS[view](board, matches, draw));
	const waiting = board.cards.filter(({ column }) => column === 'needs-you').length;
	document.title = `${waiting > 0 ? `(${waiting}) ` : ''}${byId('name').textContent}`;
}

function showRepo() {
	const folder = byId('repo').value;
	chooseRepo(folder);
	byId('name').textContent = folder.split('/').at(-1);
	board = undefined;
	draw();
}

async function listRepos() {
	const { repos } = await read('repos');
	byId('repo').replaceChildren(...repos.map((folder) => new Option(folder, folder)));
	byId('repo').hidden = repos.length === 1;
	showRepo();
}

async function update(isLatest) {
	if (!byId('repo').value) await listRepos();
	const fresh = await read('board', { known: board?.version ?? '' });
	if (!isLatest()) return;
	tell('fault');
	if (fresh.cards) {
		board = fresh;
		draw();
	}
	await followCard(board);
}

async function look() {
	clearTimeout(timer);
	const mine = ++looks;
	const isLatest = () => mine === looks;
	if (hasToken()) await update(isLatest).catch((error) => tell('fault', error.message));
	if (!isLatest()) return;
	byId('unlock').hidden = hasToken();
	byId('tools').hidden = byId('main').hidden = !hasToken();
	if (!hasToken()) closeCard();
	else if (!document.hidden) timer = setTimeout(look, REFRESH_MS);
}

function start() {
	takeTokenFromAddress();
	look();
}

byId('unlock').addEventListener('submit', (event) => {
	event.preventDefault();
	keepToken(event.target.elements.token.value.trim());
	event.target.reset();
	look();
});
byId('repo').addEventListener('change', () => {
	showRepo();
	look();
});
byId('filter').addEventListener('input', draw);
byId('add').addEventListener('click', openNewCard);
for (const button of document.querySelectorAll('.close')) {
	button.addEventListener('click', () => button.closest('dialog').close());
}
document.addEventListener('visibilitychange', look);
addEventListener('acted', look);
addEventListener('hashchange', start);
start();
