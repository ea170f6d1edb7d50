import { writeFile } from 'node:fs/promises';
import { readFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { join } from 'node:path';
import { ifPresent } from '../files/error';
import { git, gitFailure, gitFields, gitSetting, outputOf, tryGit } from './git';
import { branchRef } from './refs';
import { withScratchFile } from './scratch';
import { ownGitDir, updateSubmodules } from './worktree';

/** A checkout in which an agent works, and the paths in it that `copy` and `setup` put there. */
export interface WorkArea {
	path: string;
	provided: string[];
}

async function userIgnores(path: string): Promise<string> {
	const standard = join(process.env.XDG_CONFIG_HOME ?? join(homedir(), '.config'), 'git', 'ignore');
	const file = (await gitSetting(path, 'core.excludesFile')) ?? standard;
	return ifPresent(() => readFileSync(file, 'utf8')) ?? '';
}

function addAllButProvided({ path, provided }: WorkArea, env?: NodeJS.ProcessEnv): Promise<string> {
	if (provided.length === 0) return git(path, ['add', '--all'], { env });
	return withScratchFile(async (ignores) => {
		const rules = provided.map((entry) => `/${entry.replace(/[\\*?[ ]/g, '\\$&')}`);
		await writeFile(ignores, [await userIgnores(path), ...rules].join('\n'));
		return await git(path, ['-c', `core.excludesFile=${ignores}`, 'add', '--all'], { env });
	});
}

// The index is rebuilt from HEAD, since an agent can hide an edit behind assume-unchanged or skip-worktree.
async function stageEverything(area: WorkArea, env?: NodeJS.ProcessEnv): Promise<string> {
	await git(area.path, ['read-tree', 'HEAD'], { env });
	await addAllButProvided(area, env);
	return await git(area.path, ['write-tree'], { env });
}

/** The tree that the files on disk make. It changes nothing in the checkout. */
export function snapshot(area: WorkArea): Promise<string> {
	return withScratchFile((index) => stageEverything(area, { GIT_INDEX_FILE: index }));
}

/** Puts the checkout back on its branch, wherever the agent went, and stages the files on disk. Gives their tree. */
export async function stageWork(area: WorkArea, branch: string): Promise<string> {
	await git(area.path, ['symbolic-ref', 'HEAD', branchRef(branch)]);
	return await stageEverything(area);
}

/** Commits what is staged, through the project's hooks. Gives their complaint if they refuse. */
export async function commitStaged(path: string, message: string): Promise<string | undefined> {
	const args = ['commit', '--quiet', '--allow-empty', '--file=-'];
	const finished = await tryGit(path, args, { input: message });
	if (finished.code !== 0 && finished.code !== 1) throw gitFailure(path, args, finished);
	return finished.code === 0 ? undefined : outputOf(finished);
}

/**
 * Shows a message to the project's commit-msg hook, which may amend or refuse it. Some hooks ignore their
 * argument and read the file that `git commit` uses, so that is the file, and the checkout must be one of ours.
 */
export async function vetMessage(
	path: string,
	message: string,
): Promise<{ message: string; complaint?: string }> {
	const file = join(await ownGitDir(path), 'COMMIT_EDITMSG');
	await writeFile(file, `${message}\n`);
	const finished = await tryGit(path, ['hook', 'run', '--ignore-missing', 'commit-msg', '--', file]);
	return finished.code === 0
		? { message: readFileSync(file, 'utf8') }
		: { message, complaint: outputOf(finished) };
}

/** Makes the files on disk match a tree again, with HEAD at the given commit. */
export async function rewind(area: WorkArea, branch: string, commit: string, tree: string): Promise<void> {
	await stageWork(area, branch);
	await git(area.path, ['read-tree', '--reset', '-u', tree]);
	await git(area.path, ['reset', '--quiet', commit]);
}

/** Paths that differ from HEAD and are not ignored. With `normal`, an untracked folder is one entry. */
export async function dirtyPaths(path: string, untracked: 'no' | 'normal' | 'all') {
	const args = ['status', '--porcelain', '-z', '--no-renames', `--untracked-files=${untracked}`];
	const entries = await gitFields(path, args);
	return entries.map((entry) => ({ path: entry.slice(3), tracked: !entry.startsWith('??') }));
}

/** The commits that were made in this checkout, newest first. */
export async function commitsMadeIn(path: string): Promise<string[]> {
	const { stdout } = await tryGit(path, ['log', '--walk-reflogs', '--format=%H %gs', 'HEAD', '--']);
	return stdout.split('\n').flatMap((line) => /^(\w+) commit/.exec(line)?.[1] ?? []);
}

/** Brings the checkout and its branch forward to a commit that we made on top of its head. */
export async function stepTo(path: string, commit: string): Promise<void> {
	await git(path, ['reset', '--quiet', '--hard', commit]);
	await updateSubmodules(path);
}
