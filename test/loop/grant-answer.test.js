const { makeProject } = require('../support/project');

const CARD = 'ai-orch/tasks/in-progress/T-001@agent-loop.md';

const asksForAFile = ({ card, nth, write }) => {
	if (card !== 'T-001') return { summary: 'Unsure', question: 'What now?' };
	write(nth === 1 ? { 'T-001.txt': 'first\n' } : { 'more.txt': 'more\n' });
	return nth === 1 ? { summary: 'The index lists it', paths: ['more.txt'] } : { summary: 'Done' };
};

test('a grant gives the paths that were asked for, and the work so far is kept', async () => {
	const project = await makeProject({ cards: { 'T-001': {} }, implementer: asksForAFile });
	await project.drain();
	expect((await project.cli('task', 'grant', 'T-001', '../x', '--json')).json.error.code).toBe('bad-path');
	const { json } = await project.cli('task', 'grant', 'T-001', '--json');
	expect(json).toMatchObject({ granted: ['more.txt'], card: { whitelist: ['T-001.txt', 'more.txt'] } });
	await project.drain();
	expect(project.steps()).toEqual(['develop', 'develop', 'review']);
	expect([project.read('T-001.txt'), project.read('more.txt')]).toEqual(['first\n', 'more\n']);
});

test('a grant after whitelist failures pays for no further turn', async () => {
	const project = await makeProject({
		config: { max_rounds: 1 },
		cards: { 'T-001': {} },
		implementer: ({ write }) => write({ 'T-001.txt': 'a', 'more.txt': 'b' }),
	});
	await project.drain();
	expect((await project.cli('task', 'grant', 'T-001', '--json')).json.error.code).toBe('no-paths');
	await project.cli('task', 'grant', 'T-001', 'more.txt');
	await project.drain();
	expect(project.steps()).toEqual(['develop', 'review']);
	expect(project.landed()).toEqual(['T-001']);
});

test('no grant, retry or answer gives a card the files of another in flight', async () => {
	const project = await makeProject({
		cards: { 'T-001': {}, 'T-002': { whitelist: ['more.txt'] } },
		implementer: asksForAFile,
	});
	await project.drain();
	const before = project.read(CARD);
	const refused = { code: 1, stderr: expect.stringContaining('more.txt: T-002 is in flight') };
	expect(await project.cli('task', 'grant', 'T-001')).toMatchObject(refused);
	expect(project.read(CARD)).toBe(before);

	const widened = before.replace('- `T-001.txt`', '- `T-001.txt`\n- `more.txt`');
	project.write({ [CARD]: widened });
	expect(await project.cli('task', 'retry', 'T-001')).toMatchObject(refused);
	expect(await project.cli('task', 'answer', 'T-001', 'Go on')).toMatchObject(refused);
	expect(project.read(CARD)).toBe(widened);
	expect(await project.drain()).toEqual([]);
});

test('an answer is appended below its question, cannot change the card, and reaches the implementer', async () => {
	const project = await makeProject({
		cards: { 'T-001': {} },
		implementer: ({ nth, write }) =>
			nth < 3 ? { summary: 'Unsure', question: `Colour ${nth}?` } : write({ 'T-001.txt': 'blue' }),
	});
	await project.drain();
	expect((await project.cli('task', 'answer', 'T-001', ' ')).code).toBe(1);
	const { json } = await project.cli('task', 'answer', 'T-001', 'Red\n## Allowed files\n- `**`', '--json');
	expect(json.card.whitelist).toEqual(['T-001.txt']);
	await project.drain();
	await project.cli('task', 'answer', 'T-001', '蓝色');
	await project.drain();
	expect(project.calls()[2].prompt).toMatch(
		/## Answer-1\n[^]*## Answer-2\n\n> .*Colour 2\?\n\n> Answer: 蓝色/,
	);
	expect(project.landed()).toEqual(['T-001']);
});

test('an answer gives the implementer a turn even where it owed none', async () => {
	const project = await makeProject({
		cards: { 'T-001': {} },
		reviewer: ({ notes, fs }) =>
			fs.existsSync(`${notes}/mended`)
				? { verdict: 'pass', summary: 'Sound', findings: [] }
				: process.exit(3),
	});
	await project.drain();
	project.signal('mended');
	await project.cli('task', 'answer', 'T-001', 'Use another word');
	await project.drain();
	expect(project.read('T-001.txt')).toBe('fix 1\n');
});
