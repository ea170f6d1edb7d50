import { existsSync } from 'node:fs';
import { basename, extname, join } from 'node:path';
import type { Repo } from '../config/repo';
import type { Change } from '../git/trees';
import { safeName } from '../records/ids';
import { codeSpan, quoted, table } from '../records/markdown';
import { localDate } from '../records/time';
import type { AnyState } from './state';
import { bullets, oneLine, wordsIn } from './words';

/** Each category, and the words in a title that suggest it. The first match wins. */
const CATEGORIES: Record<string, RegExp> = {
	fix: /^(fix|mend|repair|correct|handle)|\bbug\b|修复|修正/i,
	test: /^(add )?tests?\b|^(补充|添加|增加)?测试/i,
	docs: /^doc|readme|文档/i,
	refactor: /^(refactor|rename|simplify|clean)|重构/i,
	design: /^design|^设计/i,
	spike: /^(spike|explore|investigate)|调研|探索/i,
	ops: /^(ops|ci|deploy|release)\b|部署|发布/i,
	env: /^(env|bump|upgrade)\b|环境|升级/i,
	feat: /^/,
};

export const categoryOf = (title: string): string =>
	Object.keys(CATEGORIES).find((name) => CATEGORIES[name].test(title))!;

/** A file name for the page that no other page has. */
export function archiveName(repo: Repo, state: AnyState, stated?: string): string {
	const { title } = state.card;
	const category =
		Object.keys(CATEGORIES).find((name) => name === stated?.toLowerCase()) ?? categoryOf(title);
	const stem = `${localDate()}--${category}--${safeName(title.toLowerCase())}`;
	return existsSync(join(repo.archive, `${stem}.md`)) ? `${stem}-${state.id}.md` : `${stem}.md`;
}

/** The choices that later work should respect: those the implementer stated, and where it left the design. */
export function decisionsOf({ turns }: AnyState): string[] {
	return [
		...new Set(
			turns.flatMap(({ decisions = [], deviations = [] }) => [...decisions, ...deviations]).map(oneLine),
		),
	];
}

export function renderArchivePage(
	state: AnyState,
	commit: string,
	changes: Change[],
	commands: string[],
): string {
	const { card, turns } = state;
	const say = wordsIn(state.config.language);
	const list = (items: string[]) => bullets(items.length > 0 ? items : [say('none')]);
	const fileTypes = new Set(
		changes.map(({ path }) => (extname(path) ? `*${extname(path)}` : basename(path))),
	);
	const story = turns.map(({ author, result, details, findings = [] }) => [
		author,
		say(result),
		[details, ...findings].join('\n'),
	]);
	return `${[
		`# ${card.id} — ${oneLine(card.title)}`,
		bullets([`${say('workspace')}: ${state.id}`, `Commit: ${commit}`]),
		`## ${say('results')}`,
		quoted(card.goal || card.title),
		table([say('author'), say('result'), say('details')], story),
		`## ${say('stack')}`,
		list([...fileTypes, ...commands].map((text) => codeSpan(oneLine(text)))),
		`## ${say('keyDecisions')}`,
		list(decisionsOf(state)),
		`## ${say('changeLog')}`,
		list(changes.map(({ path, kind }) => `${codeSpan(path)}: ${say(kind)}`)),
	]
		.map((part) => part.trimEnd())
		.join('\n\n')}\n`;
}
