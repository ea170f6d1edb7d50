import { LoopError } from '../files/error';
import { outputOf, tryGit } from './git';
import { branchRef } from './refs';

export const remoteRef = (remote: string, branch: string): string => `refs/remotes/${remote}/${branch}`;

function unreachable(remote: string, output: string): LoopError {
	return new LoopError(
		'remote',
		`The remote "${remote}" cannot be reached: ${output}`,
		`Make \`git fetch ${remote}\` work without a prompt where n8n runs, or take \`remote\` out of the config.`,
	);
}

/** Updates our copy of a remote branch. It is no fault if the remote does not have the branch yet. */
export async function fetchBranch(root: string, remote: string, branch: string): Promise<void> {
	const flags = ['--quiet', '--no-tags', '--no-write-fetch-head', '--no-recurse-submodules'];
	const fetched = await tryGit(root, [
		'fetch',
		...flags,
		'--',
		remote,
		`+${branchRef(branch)}:${remoteRef(remote, branch)}`,
	]);
	if (fetched.code === 0) return;
	const listed = await tryGit(root, ['ls-remote', '--exit-code', '--', remote, branchRef(branch)]);
	if (listed.code !== 2) throw unreachable(remote, outputOf(fetched));
}

/** Pushes a commit to a remote branch, never by force. Gives false if someone else has pushed first. */
export async function pushCommit(
	cwd: string,
	remote: string,
	branch: string,
	commit: string,
): Promise<boolean> {
	const pushed = await tryGit(cwd, ['push', '--porcelain', '--', remote, `${commit}:${branchRef(branch)}`]);
	if (pushed.code === 0) return true;
	const output = outputOf(pushed);
	if (/\[rejected\]|cannot lock ref|failed to update ref|incorrect old value/.test(output)) return false;
	if (pushed.code === 128) throw unreachable(remote, output);
	throw new LoopError(
		'push-refused',
		`The push to ${remote}/${branch} was refused: ${output}`,
		'If the branch is protected, set `target` to an integration branch.',
	);
}
