import { existsSync, readFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { systemCode } from '../files/error';
import { Recent } from '../files/recent';
import type { Tip } from './refs';

// Every look at the board asks for the same few tips, and each start of git takes milliseconds.
// A commit's tree never changes, so a ref's file that names a commit we have seen tells all.

const trees = new Recent<string>(1000);

export const rememberTip = ({ commit, tree }: Tip): void => trees.set(commit, tree);

/** Undefined if there is no such file. Any other failure is thrown, and leaves the question to git. */
function contentOf(file: string): string | undefined {
	try {
		return readFileSync(file, 'utf8').trim();
	} catch (error) {
		if (['ENOENT', 'EISDIR'].includes(systemCode(error) ?? '')) return undefined;
		throw error;
	}
}

/** Git packs a ref before it removes the loose one, so in this order none is missed. */
function commitAt(gitDir: string, ref: string): string | undefined {
	const loose = contentOf(join(gitDir, ref));
	if (loose !== undefined) return loose;
	const packed = `\n${contentOf(join(gitDir, 'packed-refs')) ?? ''}\n`;
	const end = packed.indexOf(` ${ref}\n`);
	return end < 0 ? undefined : packed.slice(packed.lastIndexOf('\n', end) + 1, end);
}

function tipAt(commit = ''): Tip | undefined {
	const tree = trees.get(commit);
	return tree ? { commit, tree } : undefined;
}

/** The tips of those of the refs that exist, or undefined if only git can tell, as for a new commit or a reftable. */
export function knownTips(root: string, refs: string[]): Map<string, Tip> | undefined {
	const gitDir = join(root, '.git');
	const tips = new Map<string, Tip>();
	if (refs.length > 0 && (!existsSync(join(gitDir, 'HEAD')) || existsSync(join(gitDir, 'reftable'))))
		return undefined;
	try {
		for (const ref of refs) {
			const commit = commitAt(gitDir, ref);
			if (commit === undefined) continue;
			const tip = tipAt(commit);
			if (!tip) return undefined;
			tips.set(ref, tip);
		}
		return tips;
	} catch {
		return undefined;
	}
}

/** The tip of the branch that a linked worktree has checked out, or undefined if only git can tell. */
export function knownHead(worktree: string): Tip | undefined {
	try {
		const own = resolve(worktree, contentOf(join(worktree, '.git'))!.replace('gitdir:', '').trim());
		const ref = /^ref: (refs\/heads\/.+)$/.exec(contentOf(join(own, 'HEAD'))!)![1];
		return tipAt(commitAt(resolve(own, contentOf(join(own, 'commondir'))!), ref));
	} catch {
		return undefined;
	}
}

/** A name for what a revision holds, if that can never change. */
export function lastingName(revision: string): string | undefined {
	return /^[0-9a-f]{40,64}\^?$/.test(revision) ? (trees.get(revision) ?? revision) : undefined;
}
