const fs = require('node:fs');
const path = require('node:path');
const { allowedRepo, listedFolders } = require('../../dist/core/config/allowed-repos');
const { execFileSync } = require('node:child_process');
const { tempFolder } = require('../support/folders');

const home = tempFolder();
const at = (name) => path.join(home, name);
const list = (...names) => (process.env.AGENT_LOOP_REPOS = names.map(at).join(path.delimiter));
const refusal = (code, advice = 'AGENT_LOOP_REPOS') =>
	expect.objectContaining({ code, advice: expect.stringContaining(advice) });

beforeAll(() => {
	const git = (...args) => execFileSync('git', args, { cwd: home, stdio: 'pipe' });
	for (const name of ['shop', 'shop-private', 'blog', 'shop/vendor']) git('init', name);
	git(
		'-C',
		'blog',
		'-c',
		'user.name=Test',
		'-c',
		'user.email=test@example.com',
		'commit',
		'--allow-empty',
		'-m',
		'Start',
	);
	git('-C', 'blog', 'worktree', 'add', at('blog-worktree'));
	fs.mkdirSync(at('shop/src'));
	fs.symlinkSync(at('shop'), at('shop-link'));
	fs.symlinkSync(at('blog'), at('shop/way-out'));
});

test.each([undefined, '', ` ${path.delimiter}`])('a list of %p allows nothing', (value) => {
	if (value === undefined) delete process.env.AGENT_LOOP_REPOS;
	else process.env.AGENT_LOOP_REPOS = value;
	expect(() => allowedRepo(at('shop'))).toThrow(refusal('no-repos-listed'));
	expect(() => allowedRepo()).toThrow(refusal('no-repos-listed'));
});

test('no folder means the only one listed, however often and by whatever link', () => {
	list('shop-link', 'shop/');
	expect(listedFolders()).toEqual([at('shop')]);
	expect(allowedRepo().root).toBe(at('shop'));
});

test('among several, one must be chosen', () => {
	list('shop', 'blog');
	expect(() => allowedRepo()).toThrow(refusal('repo-not-named', 'Repository field'));
	expect(allowedRepo(at('blog')).root).toBe(at('blog'));
});

test.each(['shop-link', 'shop/src'])('%s leads to the listed repository', (name) => {
	list('shop');
	expect(allowedRepo(at(name)).root).toBe(at('shop'));
});

test.each(['blog', 'shop-private', 'shop/way-out', 'shop/vendor', 'nowhere', '.'])(
	'%s is off the list',
	(name) => {
		list('shop');
		expect(() => allowedRepo(at(name))).toThrow(refusal('repo-not-listed'));
	},
);

test('dots do not lead out of a listed repository', () => {
	list('shop');
	expect(() => allowedRepo(`${at('shop')}/../blog`)).toThrow(refusal('repo-not-listed'));
});

test.each([
	['shop/src', 'shop'],
	['blog-worktree', 'blog'],
])('listing %s does not open the checkout %s', (listed, root) => {
	list(listed);
	expect(() => allowedRepo()).toThrow(refusal('repo-not-listed', `add ${at(root)} to`));
});

test('a listed folder that is not mounted is reported as such, and spoils no other', () => {
	list('unmounted', 'shop');
	expect(() => allowedRepo(at('unmounted'))).toThrow(refusal('no-repo', 'mount'));
	expect(allowedRepo(at('shop')).root).toBe(at('shop'));
});
