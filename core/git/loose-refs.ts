import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Tip } from './refs';

// Every look at the board asks for the same few tips, and starting git from a process as large as n8n is slow.
// A commit's tree never changes, so a ref file that names a commit we have seen tells all.
const MOST_REMEMBERED = 1000;
const trees = new Map<string, string>();

export function rememberTips(tips: Iterable<Tip>): void {
	if (trees.size > MOST_REMEMBERED) trees.clear();
	for (const { commit, tree } of tips) trees.set(commit, tree);
}

function commitIn(file: string): string | undefined {
	try {
		return readFileSync(file, 'utf8').trim();
	} catch {
		return undefined;
	}
}

/** The tips of these refs, or undefined if only git can tell: a ref is packed, missing or at a new commit. */
export function knownTips(root: string, refs: string[]): Map<string, Tip> | undefined {
	const gitDir = join(root, '.git');
	const tips = new Map<string, Tip>();
	for (const ref of refs) {
		const commit = commitIn(join(gitDir, ref));
		const tree = commit && trees.get(commit);
		if (!tree) return undefined;
		tips.set(ref, { commit, tree });
	}
	return tips;
}
