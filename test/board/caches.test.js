const fs = require('node:fs');
const path = require('node:path');
const { readCache, writeCache } = require('../../dist/core/files/cache-file');
const { until } = require('../support/folders');
const { makeProject } = require('../support/project');

const CARD = 'ai-orch/tasks/backlog/T-001.md';
let project;

const listed = async () => (await project.cli('task', 'list', '--json')).json;
const cacheFile = (name) => path.join(project.repo.local, 'cache', name);

/** Keeps the file's inode, size and modification time. */
function editUnnoticeably(name, from, to) {
	const { atime, mtime } = fs.statSync(project.path(name));
	project.write({ [name]: project.read(name).replace(from, to) });
	fs.utimesSync(project.path(name), atime, mtime);
}

beforeEach(async () => {
	project = await makeProject({ config: { parallel: 1 }, cards: { 'T-001': { title: 'First' } } });
	await until(async () => (await listed()) && project.exists(cacheFile('backlog.cache')));
});

test('a hand edit to a card or the config counts at once', async () => {
	editUnnoticeably(CARD, 'First', 'Other');
	expect((await listed()).cards).toMatchObject([{ title: 'Other' }]);
	editUnnoticeably('ai-orch/config.yaml', 'parallel: 1', 'parallel: 0');
	expect((await listed()).error.message).toContain('parallel must be >= 1');
});

test('a cache is used, but not once it is altered or cut short', async () => {
	const file = cacheFile('backlog.cache');
	writeCache(file, JSON.parse(JSON.stringify(readCache(file)).replace('First', 'Cached')));
	const sealed = project.read(file);
	for (const [text, title] of [
		[sealed, 'Cached'],
		[sealed.replace('"whitelist"', '"whitelisu"'), 'First'],
		[sealed.slice(0, -5), 'First'],
	]) {
		fs.writeFileSync(file, text);
		expect((await listed()).cards).toMatchObject([{ title }]);
	}
});

test('the id of a hand-written card that came and went between two searches is not issued', async () => {
	const add = async () => (await project.cli('task', 'add', 'More', '--json')).json.card.id;
	expect(await add()).toBe('T-002');
	project.card('T-040', { priority: 'P0' });
	await project.cli('task', 'claim', '--as', 'ann');
	fs.rmSync(project.path('ai-orch/tasks/in-progress/T-040@ann.md'));
	expect(await add()).toBe('T-041');
});
