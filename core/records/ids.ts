import { digest } from '../files/digest';

const LONGEST_NAME_BYTES = 120;

/** Ids are the same whatever their letter case and leading zeros: `t-7` is `T-007`. */
export const idKey = (id: string): string => id.toLowerCase().replace(/(^|\D)0+(?=\d)/g, '$1');

export const compareIds = new Intl.Collator('en', { numeric: true }).compare;

/** Text as part of a file or branch name. It never starts with a dash, and so never passes for an option. */
export function safeName(text: string): string {
	const name = text.replace(/[^\p{L}\p{N}._]+|\.{2,}|\.lock$/gu, '-').replace(/^[-.]+|[-.]+$/g, '');
	return (
		[...name]
			.slice(0, 60)
			.join('')
			.replace(/[-.]+$/, '') || 'card'
	);
}

/** An id as part of a file or branch name. One that has to be altered gains a digest, so that no two share a name. */
export function idName(id: string): string {
	const name = safeName(id);
	if (name === id && Buffer.byteLength(id) <= LONGEST_NAME_BYTES) return id;
	return `${[...name].slice(0, 24).join('')}-${digest(id).slice(0, 10)}`;
}

export const numbered = (prefix: string, number: number): string => prefix + String(number).padStart(3, '0');

/** The highest number that follows the prefix at the start of any of the names. */
export function highestNumber(prefix: string, names: string[]): number {
	const numberIn = (name: string) =>
		name.toLowerCase().startsWith(prefix.toLowerCase()) ? parseInt(name.slice(prefix.length), 10) || 0 : 0;
	return names.reduce((highest, name) => Math.max(highest, numberIn(name)), 0);
}
