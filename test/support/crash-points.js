const { execFile, execFileSync } = require('node:child_process');
const fs = require('node:fs');
const path = require('node:path');
const { tempFolder } = require('./folders');
const { makeProject } = require('./project');

function dieAt(project, route, nth) {
	return new Promise((resolve, reject) => {
		const args = [path.join(__dirname, 'die-at.js'), project.root, 'T-001', route, String(nth)];
		execFile(process.execPath, args, (error, stdout) => {
			if (error && error.signal !== 'SIGKILL') reject(error);
			else resolve(error ? stdout : undefined);
		});
	});
}

/** What the promises leave of one card's life, however it was cut short. */
function remains(project) {
	return {
		landed: project.landed(),
		changed: project.git('diff', '--name-status', project.start, 'main'),
		calls: project.steps(),
		// A death just after an id is issued skips that id, so the one workspace may have another name.
		rows: project
			.list('ai-orch/workspaces')
			.map((id) => project.read(`ai-orch/workspaces/${id}/STATUS.md`).match(/^\| \d .*|^completed/gm)),
		cards: ['backlog', 'in-progress', 'done'].map((place) => project.list(`ai-orch/tasks/${place}`)),
		pages: project.list('ai-orch/archive').length,
		board: /\| T-001 \|.*\| done \|/.test(project.read('ai-orch/BOARD.md')),
		announced: project.events('done').length > 0,
		usersFiles: [project.git('status', '--porcelain'), project.read('README.md')],
		branches: project.git('branch', '--format=%(refname:short)'),
		worktrees: [project.git('worktree', 'list').split('\n').length, project.list('../repo.worktrees')],
		fsck: project.git('fsck', '--no-dangling', '--no-progress'),
	};
}

/**
 * Kills a step at each of its writes and git calls in turn, restarts, and lets the card finish.
 * Gives the number of deaths, and those after which the end differed from that of an undisturbed life.
 */
async function crashAtEveryPoint(step, route) {
	const project = await makeProject({ cards: { 'T-001': {} } });
	project.write({ 'README.md': 'An edit of mine' });
	await project.drain({ stopAt: [step] });
	const saved = path.join(tempFolder(), 'saved');
	execFileSync('cp', ['-a', project.home, saved]);
	await project.drain();
	const expected = remains(project);
	const faults = [];
	for (let nth = 1; ; nth++) {
		fs.rmSync(project.home, { recursive: true, maxRetries: 5 });
		execFileSync('cp', ['-a', saved, project.home]);
		// The copy has new inodes, which git would take for edits.
		project.git('status');
		const point = await dieAt(project, route, nth);
		if (point === undefined) return { deaths: nth - 1, faults, expected };
		const results = await project.drain();
		try {
			expect(remains(project)).toEqual(expected);
		} catch (error) {
			faults.push(`${point}\n${results.map(({ message }) => message).join('\n')}\n${error.message}`);
		}
	}
}

function testCrashes(steps) {
	test.each(steps)(
		'%s can be killed at every write and git call',
		async (step, route) => {
			const { deaths, faults, expected } = await crashAtEveryPoint(step, route);
			expect(expected).toMatchObject({
				landed: ['T-001'],
				calls: ['develop', 'review'],
				cards: [[], [], ['T-001.md']],
			});
			expect(deaths).toBeGreaterThan(15);
			expect(faults).toEqual([]);
		},
		900_000,
	);
}

module.exports = { testCrashes };
