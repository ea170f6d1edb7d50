import { existsSync, lstatSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { ifPresent } from '../files/error';
import { branchRef } from './refs';
import type { Change } from './trees';
import { dirtyPaths } from './work';
import { listWorktrees, ownGitDir } from './worktree';

const UNFINISHED = {
	MERGE_HEAD: 'an unfinished merge',
	CHERRY_PICK_HEAD: 'an unfinished cherry-pick',
	REVERT_HEAD: 'an unfinished revert',
	'rebase-apply': 'an unfinished `git am`',
	'index.lock': "git's index.lock",
};

/** Whatever sits where a file is to be added, other than what the same change deletes. */
function occupants(checkout: string, path: string, deleted: Set<string>): string[] {
	const segments = path.split('/');
	for (let depth = 1; depth <= segments.length; depth++) {
		const prefix = segments.slice(0, depth).join('/');
		const entry = lstatSync(join(checkout, prefix), { throwIfNoEntry: false });
		if (!entry || deleted.has(prefix)) return [];
		if (!entry.isDirectory()) return [prefix];
	}
	return readdirSync(join(checkout, path)).flatMap((name) => occupants(checkout, `${path}/${name}`, deleted));
}

async function inCheckout(checkout: string, changes: Change[]): Promise<string[]> {
	const gitDir = ownGitDir(checkout);
	const unfinished = Object.entries(UNFINISHED).filter(([name]) => existsSync(join(gitDir, name)));
	if (unfinished.length > 0) return unfinished.map(([, what]) => `${what} in ${checkout}`);
	const changed = new Set(changes.map(({ path }) => path));
	const deleted = new Set(changes.filter(({ kind }) => kind === 'deleted').map(({ path }) => path));
	// Git itself would overwrite an ignored file, and bring back one that the user has deleted.
	const edited = (await dirtyPaths(checkout, 'no'))
		.map(({ path }) => path)
		.filter((path) => changed.has(path));
	const present = changes.flatMap(({ path, kind }) =>
		kind === 'added' ? occupants(checkout, path, deleted) : [],
	);
	return [...new Set([...edited, ...present])];
}

function isRebasing(checkout: string, branch: string): boolean {
	const gitDir = ifPresent(() => ownGitDir(checkout));
	if (gitDir === undefined) return false;
	const rebased = (kind: string) =>
		ifPresent(() => readFileSync(join(gitDir, kind, 'head-name'), 'utf8').trim());
	return ['rebase-merge', 'rebase-apply'].some((kind) => rebased(kind) === branchRef(branch));
}

/** What of the user's is in the way of these changes reaching a branch, and where that branch is checked out. */
export async function findObstacles(root: string, branch: string, changes: Change[]) {
	const worktrees = await listWorktrees(root);
	const checkout = worktrees.find(({ ref }) => ref === branchRef(branch))?.path;
	if (checkout !== undefined) return { checkout, obstacles: await inCheckout(checkout, changes) };
	for (const { path, ref } of worktrees) {
		if (ref === undefined && isRebasing(path, branch)) {
			return { obstacles: [`an unfinished rebase in ${path}`] };
		}
	}
	return { obstacles: [] };
}
