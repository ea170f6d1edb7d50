import { appendFileSync, chmodSync, existsSync, mkdirSync, readdirSync, readFileSync } from 'node:fs';
import { dirname, join, relative } from 'node:path';
import { loadConfig, readInitChoices, saveInitChoices } from '../config/config';
import type { Language } from '../config/keys';
import type { Proposals } from '../config/proposals/project-files';
import { proposeSettings, withProposals } from '../config/proposals/propose';
import type { Repo } from '../config/repo';
import { ifPresent, LoopError } from '../files/error';
import { packageFile } from '../files/package';
import { writeOnce } from '../files/write';
import { currentBranch } from '../git/refs';
import { shippedSkill, type SkillName, skillPaths, SKILLS } from './skills';
import { refreshViews } from './views';

export interface InitOptions {
	lang?: Language;
}

export interface InitResult {
	repo: string;
	created: string[];
	proposals: Proposals;
	/** False if there was a config already. */
	proposalsWritten: boolean;
	notes: string[];
}

const SKILL_NAMES = Object.keys(SKILLS) as SkillName[];

/** The files of one template layer, by their path in the project. */
function layer(name: string): Array<[string, string]> {
	const root = packageFile('templates', name);
	const files = readdirSync(root, { recursive: true, withFileTypes: true }).filter((entry) => entry.isFile());
	return files.map(({ parentPath, name: file }) => [
		relative(root, join(parentPath, file)),
		readFileSync(join(parentPath, file), 'utf8'),
	]);
}

/** Keeps a stash or a switch of branch away from the board, without touching the project's .gitignore. */
function excludeFromGit(gitDir: string): void {
	const file = join(gitDir, 'info', 'exclude');
	const text = ifPresent(() => readFileSync(file, 'utf8')) ?? '';
	const ours = ['ai-orch', '.agent', ...SKILL_NAMES.flatMap(skillPaths).map(dirname)].map(
		(path) => `/${path}/`,
	);
	const missing = ours.filter((line) => !text.split(/\r?\n/).includes(line));
	if (missing.length === 0) return;
	mkdirSync(dirname(file), { recursive: true });
	appendFileSync(file, `${text === '' || text.endsWith('\n') ? '' : '\n'}${missing.join('\n')}\n`);
}

/** Lays out the board. It can be repeated, and never overwrites a file. */
export async function initProject(repo: Repo, options: InitOptions): Promise<InitResult> {
	if (!repo.gitDir) {
		throw new LoopError(
			'no-git',
			`${repo.root} is not a git repository`,
			'Run `git init` there and make a first commit.',
		);
	}
	const isFirst = !existsSync(repo.config);
	const language = options.lang ?? loadConfig(repo).language;
	saveInitChoices(repo, {
		language,
		target: readInitChoices(repo).target ?? (await currentBranch(repo.root)),
	});
	if (isFirst || !existsSync(repo.runs)) excludeFromGit(repo.gitDir);

	const places = ['backlog', 'in-progress', 'done'].map((place) => join(repo.tasks, place));
	for (const folder of [...places, repo.workspaces, repo.results, repo.decisions, repo.archive, repo.runs]) {
		mkdirSync(folder, { recursive: true });
	}
	const { proposals, notes } = await proposeSettings(repo.root);
	const config = relative(repo.root, repo.config);
	const files: Array<[string, string]> = [
		...layer('common'),
		...layer(language).map(([path, text]): [string, string] => [
			path,
			path === config ? withProposals(text, proposals) : text,
		]),
		...SKILL_NAMES.flatMap((name) =>
			skillPaths(name).map((path): [string, string] => [path, shippedSkill(name)]),
		),
		// Logs stay out of git even where the user tracks the rest.
		['.agent/runs/.gitignore', '*\n'],
	];
	const created = files
		.filter(([path, text]) => writeOnce(join(repo.root, path), text))
		.map(([path]) => path);
	for (const script of created.filter((path) => path.endsWith('.sh')))
		chmodSync(join(repo.root, script), 0o755);
	await refreshViews(repo);
	return { repo: repo.root, created, proposals, proposalsWritten: created.includes(config), notes };
}
