const fs = require('node:fs');
const { gitIn, makeProject } = require('../support/project');
const { runNode } = require('../support/workflow');

const revert = async (project, id) => (await project.cli('task', 'revert', id, '--json')).json;

describe('a card with one landed and one waiting dependent', () => {
	let project;

	beforeAll(async () => {
		const cards = { 'T-001': {}, 'T-002': { dependsOn: ['T-001'] } };
		project = await makeProject({ cards, config: { reviewer: 'none' } });
		await project.drain();
		project.card('T-003', { dependsOn: ['T-001'] });
	});

	async function expectRefusal(code, words) {
		const before = project.git('rev-parse', 'main');
		expect((await revert(project, 'T-001')).error).toMatchObject({
			code,
			message: expect.stringContaining(words),
		});
		expect(project.git('rev-parse', 'main')).toBe(before);
		expect(project.exists('ai-orch/tasks/done/T-001.md')).toBe(true);
	}

	test("stays if the project's checks fail without it", async () => {
		project.configure({ checks: ['test -f T-001.txt'] });
		await expectRefusal('checks-failed', 'test -f T-001.txt');
		project.configure({ checks: ['test -f T-002.txt'] });
	});

	test("stays while the user's edit is in the way, and when later work conflicts", async () => {
		project.write({ 'T-001.txt': 'mine\n' });
		await expectRefusal('in-the-way', 'T-001.txt');
		project.commit({ 'T-001.txt': 'mine\n' });
		await expectRefusal('conflict', 'T-001.txt');
		project.commit({ 'T-001.txt': 'develop 1\n' });
	});

	test('stays if the commit-msg hook refuses', async () => {
		project.hook('commit-msg', 'grep -q "^fix: " "$1" || { echo Not conventional; exit 1; }');
		await expectRefusal('hook', 'Not conventional');
		project.configure({ commit_message: 'fix: {summary}' });
	});

	test('is undone by one commit, and retired', async () => {
		const before = project.git('rev-parse', 'main');
		const reply = await revert(project, 'T-001');
		expect(reply).toMatchObject({ blocked: ['T-003'], landedDependents: ['T-002'] });
		expect(project.git('rev-parse', 'main', 'main^')).toBe(`${reply.commit}\n${before}`);
		expect(project.git('log', '-1', '--format=%s%n%(trailers)')).toBe(
			'fix: revert T-001: Card T-001\nAgent-Loop-Revert: T-001',
		);
		expect([project.exists('T-001.txt'), project.exists('T-002.txt')]).toEqual([false, true]);
		expect(await project.drain()).toEqual([]);
		expect((await revert(project, 'T-001')).error.code).toBe('retired');
		expect((await revert(project, 'T-003')).error.code).toBe('not-landed');
	});

	test('is not undone twice after a crash before it was retired', async () => {
		fs.renameSync(
			project.path('ai-orch/decisions/T-001.reverted.md'),
			project.path('ai-orch/tasks/done/T-001.md'),
		);
		const commit = project.git('rev-parse', 'main');
		expect(await revert(project, 'T-001')).toMatchObject({ commit });
		expect(project.git('rev-parse', 'main')).toBe(commit);
	});
});

test("the node reverts on top of a team's newer work, and pushes", async () => {
	const project = await makeProject({
		cards: { 'T-001': {} },
		config: { remote: 'origin', reviewer: 'none' },
	});
	const remote = `${project.home}/remote.git`;
	project.git('clone', '--bare', '.', remote);
	project.git('remote', 'add', 'origin', remote);
	await project.drain({ stopAt: ['archive'] });
	project.commit({ 'theirs.txt': 'theirs' });
	project.git('push', remote, 'main');
	project.git('reset', '--hard', 'HEAD^');
	const { items } = await runNode('agentLoopTask', {
		operation: 'revert',
		repository: project.root,
		card: 'T-001',
	});
	expect([gitIn(remote, 'rev-parse', 'main'), project.git('rev-parse', 'main')]).toEqual([
		items[0].commit,
		items[0].commit,
	]);
	expect(project.git('ls-files')).toBe('README.md\ntheirs.txt');
});
