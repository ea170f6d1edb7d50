import type { Block } from '../records/outline';
import { ID_PATTERN } from './card-name';
import { fieldNamed } from './card-words';

export interface Title {
	block: Block;
	id?: string;
	text: string;
}

const LEAD = String.raw`^(?:[^\p{L}\p{N}]{0,6}(?:任务卡?|卡片?|(?:Task|TASK|task|Card|CARD|Ticket|Issue|Story)(?: [Cc]ard)?(?![-_\w]))[\s:#-]{0,3})?[^\p{L}\p{N}]{0,6}`;
const ID_FIRST = new RegExp(
	`${LEAD}(${ID_PATTERN}|T-XXX|\\d{1,6}(?=[:.] | [—–-] ))(?:\\*\\*|[\\]】)\`])?`,
	'u',
);
const ID_LAST = new RegExp(`[(\\[](${ID_PATTERN})[)\\]]$`);
const SEPARATOR = /^\s*(?:[—–―－]+|-+|[:：·|｜、]|\.(?=\s))?\s*/;

/** Changes the width and nothing else, so that a place in the result is the same place in the text. */
const narrow = (text: string) =>
	text.replace(/[！-～]/g, (wide) => wide.normalize('NFKC')).replace(/[‐‑]|(?<=^[A-Z]+)–(?=\d)/g, '-');

function split(block: Block, line: string, nameId: string | undefined): Title {
	const text = line.replace(/^\*\*([^*]+)\*\*$/, '$1');
	const first = ID_FIRST.exec(narrow(text));
	if (!first) {
		const last = ID_LAST.exec(narrow(text));
		const isOwn = last && last[1] === nameId;
		return isOwn ? { block, id: nameId, text: text.slice(0, last.index).trim() } : { block, text };
	}
	const rest = text.slice(first[0].length);
	const separator = SEPARATOR.exec(rest)![0];
	const isOurs = (id = '') => /^T-?\d/i.test(id);
	// In T-005.md, "UTF-8 support" is a title.
	if (isOurs(nameId) && !isOurs(first[1]) && separator.trim() === '' && first[1] !== 'T-XXX')
		return { block, text };
	const yields = first[1] === 'T-XXX' || (/^\d+$/.test(first[1]) && nameId !== undefined);
	return { block, id: yields ? nameId : first[1], text: rest.slice(separator.length) };
}

/** The line that titles a card: above its sections, the first that starts with an id, else the first heading. */
export function findTitle(blocks: Block[], nameId: string | undefined): Title | undefined {
	const candidates: Title[] = [];
	for (const block of blocks) {
		const isHeading = block.kind === 'heading';
		if (!isHeading && (block.kind !== 'paragraph' || block.depth > 0)) continue;
		const line = block.text.split('\n').at(isHeading ? -1 : 0)!;
		const title = split(block, line, nameId);
		const isSection =
			block.level > 1 ? candidates.some((other) => other.block.level > 0) && title.id !== nameId : false;
		const namesField =
			fieldNamed(line) !== undefined && (block.level > 1 || !/[:：]|\s\S+\s\S+\s/.test(line));
		if (isHeading && ((!title.id && namesField) || isSection || (block.level > 1 && !title.id))) {
			if (!namesField && !isSection) candidates.push(title);
			break;
		}
		candidates.push(title);
	}
	const headings = candidates.filter(({ block }) => block.level > 0);
	const ownLine = candidates.find(({ id }) => id !== undefined && (headings.length === 0 || id === nameId));
	return (
		headings.find(({ id }) => id) ?? headings.find(({ block }) => block.level === 1) ?? ownLine ?? headings[0]
	);
}
