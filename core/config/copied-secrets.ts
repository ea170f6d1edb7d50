import { readdirSync, readFileSync, statSync } from 'node:fs';
import { basename, join, resolve } from 'node:path';
import { secretsIn } from '../process/secrets';

const LARGEST_FILE = 64 * 1024;
const MOST_FILES = 100;
/** `NAME=value`, `name: value` or `"name": "value"`, as .env, INI, YAML and JSON files have them. */
const SETTING =
	/(?<![\w.-])([\w.-]{1,100})["']?[ \t]*[=:][ \t]*(?:"((?:[^"\\]|\\.)*)"|'([^']*)'|([^\s{[]\S*))/g;
const RANDOM = /^(?=.*\d)(?=.*[a-z])\w{20,}$/i;

/** A file that cannot be read here cannot be printed by a child either. */
function textsAt(path: string, isEntry = true): Array<{ file: string; text: string }> {
	try {
		const stats = statSync(path);
		if (stats.isFile() && stats.size <= LARGEST_FILE)
			return [{ file: path, text: readFileSync(path, 'utf8') }];
		const names = isEntry && stats.isDirectory() ? readdirSync(path).slice(0, MOST_FILES) : [];
		return names.flatMap((name) => textsAt(join(path, name), false));
	} catch {
		return [];
	}
}

/** The values in the `copy` files that look secret. Others, such as `development`, are common in ordinary output. */
export function copiedSecrets(root: string, copy: string[]): string[] {
	return copy
		.flatMap((entry) => textsAt(resolve(root, entry)))
		.flatMap(({ file, text }) =>
			[...text.matchAll(SETTING)].flatMap((match) => {
				const [whole, name, ...forms] = match;
				const value = forms.find(Boolean) ?? '';
				const random = basename(file).includes('.env')
					? value.split(/\W/).filter((part) => RANDOM.test(part))
					: [];
				// In a .env, a value without quotes runs on to the end of its line.
				const onward =
					basename(file).includes('.env') && forms[2]
						? text.slice(match.index + whole.length).split(/\s+#|\r?\n/, 1)[0]
						: '';
				const secrets = [value, value + onward].flatMap((each) =>
					secretsIn({ [name.replace(/[.-]/g, '_')]: each.trim() }),
				);
				return [...secrets, ...random];
			}),
		);
}
