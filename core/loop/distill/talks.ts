import { statSync } from 'node:fs';
import { basename, dirname, join, relative } from 'node:path';
import type { Repo } from '../../config/repo';
import { isWithin } from '../../files/bounds';
import { namesIn, readJson } from '../../files/json';
import { readText } from '../../files/text';
import { parseYaml } from '../../records/yaml';
import { filesUnder } from './files-under';
import { isObject, type Lead, type Source } from './source';

const LARGEST_FILE = 20 * 1024 * 1024;
const TIME = /_at$|^(timestamp|at|date)$/;
/** These change while nothing is said, and must not make a source new. */
const BOOKKEEPING = /^(schema_version|version|status|phase|state|turn_count|updated_by_gate)$/;

export const isTalkFile = (file: string): boolean =>
	/\.(ya?ml|json|md|txt)$/.test(file) && !/^(readme|index)\.|\.(schema|sample)\./i.test(basename(file));

function valueIn(file: string): unknown {
	if (file.endsWith('.json')) return readJson(file);
	const text = readText(file, LARGEST_FILE);
	return /\.ya?ml$/.test(file) ? parseYaml(text, file) : text.split(/\n\s*\n/);
}

function inWords(value: unknown): string {
	if (Array.isArray(value)) return value.map(inWords).filter(Boolean).join('\n');
	return isObject(value) ? partsOf(value).join('\n') : String(value ?? '').trim();
}

/** A part for each field, and for each entry of a list. */
function partsOf(value: unknown): string[] {
	if (!isObject(value)) return [value].flat().map(inWords).filter(Boolean);
	return Object.entries(value)
		.filter(([key]) => !TIME.test(key) && !BOOKKEEPING.test(key))
		.flatMap(([key, field]) =>
			[field]
				.flat()
				.map(inWords)
				.filter(Boolean)
				.map((text) => `${key}: ${text}`),
		);
}

function timesIn(value: unknown): number[] {
	return Object.entries(isObject(value) || Array.isArray(value) ? value : {}).flatMap(([key, field]) =>
		TIME.test(key) ? Date.parse(String(field)) || [] : timesIn(field),
	);
}

const latest = (times: number[]) => times.reduce((a, b) => Math.max(a, b), 0);

/** A session or a conversation: one file, or a folder with its turns. Tools differ in the fields, so all are read. */
export function readTalk(repo: Repo, path: string): Source {
	const files = statSync(path).isDirectory() ? filesUnder(path).filter(isTalkFile) : [path];
	const values = files.map(valueIn);
	const name = isWithin(repo.root, path) ? relative(repo.root, path) : path;
	return {
		name,
		key: name,
		changedAt: latest(values.flatMap(timesIn)) || latest(files.map((file) => statSync(file).mtimeMs)),
		passages: values.flatMap((value, at) =>
			basename(dirname(files[at])) === 'turns' ? inWords(value) || [] : partsOf(value),
		),
	};
}

export function talksIn(repo: Repo, kind: 'sessions' | 'conversations'): Lead[] {
	const folder = join(repo.agentHome, kind);
	return namesIn(folder)
		.map((name) => join(folder, name))
		.filter((path) => isTalkFile(path) || statSync(path, { throwIfNoEntry: false })?.isDirectory())
		.map((path) => ({ name: relative(repo.root, path), read: () => readTalk(repo, path) }));
}
