import type { Block } from '../records/outline';
import { tablesIn } from '../records/table';
import { SETTINGS } from './card';
import { ID_PATTERN } from './card-name';
import { type Field, fieldNamed } from './card-words';

/** One thing that a card says under a field. */
export interface Entry {
	/** A `literal` means its text and nothing else: it is an item of a YAML list, or a bullet that holds only a quote. */
	form: 'text' | 'literal' | 'fence' | 'row';
	text: string;
	/** A fence's language. */
	info?: string;
	cells?: string[];
	ticked?: boolean;
}

export type Entries = Partial<Record<Field, Entry[]>>;

/** An entry and where it stands. `depth` grows by two for each list, and by one below an item's first line. */
type Line = Entry & { depth: number; isItem: boolean };

interface Label {
	field: Field | undefined;
	value: string;
}

const CHECKBOX = /^[[［【]([ xX✓✔√\u3000]?)[\]］】](?:\s+|(?=[`\p{sc=Han}])|$)(?:#\d+\s+)?/u;
const LABEL = /^((?:[^:：`\n(（]|[(（][^)）\n]{0,80}[)）]){1,80})[:：](.*)$/s;
const HAS_ID = new RegExp(ID_PATTERN);
const ONE_WORD: readonly Field[] = [...SETTINGS, 'id'];

function labelOf(text: string, isItem: boolean): Label | undefined {
	const [, name, rest] = LABEL.exec(text) ?? [];
	if (name === undefined) {
		const isCaption =
			/^(\*\*|__|【)[^\n`/]{1,80}(\*\*|__|】)$/.test(text) || (!isItem && /^[\p{L} ]{2,24}$/u.test(text));
		const field = isCaption ? fieldNamed(text) : undefined;
		return field && (field !== 'forbidden' || !/other|else|其[他它余]|外/i.test(text))
			? { field, value: '' }
			: undefined;
	}
	// In `**Label:** value` the bold ends after the colon.
	const value = (name.split(/\*\*|__/).length === 2 ? rest.replace(/^(\*\*|__)/, '') : rest).trim();
	// `src/files/a.ts: why` starts with a path.
	return /\w[./]\w|\/\*|\/$/.test(name.replace(/[(（].*/, '')) && !/\s|\p{sc=Han}/u.test(name.trim())
		? undefined
		: { field: fieldNamed(name), value };
}

function isUnfinished(text: string): boolean {
	return (
		/[,，、]$/.test(text) ||
		text.lastIndexOf('（') > text.lastIndexOf('）') ||
		text.lastIndexOf('(') > text.lastIndexOf(')')
	);
}

/** A wrapped item is one line. Outside a list each line stands alone, unless the one above breaks off. */
function textLines(rows: string[], block: Block): Line[] {
	const lines: Line[] = [];
	const depth = block.depth * 2;
	let above = '';
	for (const row of rows.map((text) => text.trim()).filter(Boolean)) {
		const last = lines.at(-1);
		const runsOn = block.depth > 0 || isUnfinished(above) || /^(→|->|=>)/.test(row);
		if (last && runsOn && !labelOf(row, true)?.field) last.text += `\n${row}`;
		else {
			const isItem = block.opensItem && !last;
			const box = CHECKBOX.exec(row);
			const text = row.slice(box?.[0].length ?? 0);
			lines.push({
				form: 'text',
				text,
				ticked: Boolean(box?.[1].trim()),
				isItem,
				depth: isItem || depth === 0 ? depth : depth + 1,
			});
		}
		above = row;
	}
	return lines;
}

function withoutComments(text: string): string {
	return text.includes('-->')
		? text.replace(/`[^`]{0,2000}`|<!--.{0,500}?-->/gs, (part) => (part.startsWith('`') ? part : ''))
		: text;
}

function linesOf(block: Block, isTop: boolean): Line[] {
	const place = { depth: block.depth * 2 + (block.opensItem ? 0 : 1), isItem: block.opensItem };
	if (block.kind === 'fence') return [{ form: 'fence', text: block.text, info: block.info, ...place }];
	if (block.kind === 'quote' && block.opensItem) return [{ form: 'literal', text: block.text, ...place }];
	// A quote right below the title is a common place for a card's labels.
	if (block.kind === 'comment' || (block.kind === 'quote' && !isTop)) return [];
	if (block.kind === 'indented' && !/^\s*[-*+] /.test(block.text))
		return [{ form: 'fence', text: block.text, info: '', ...place }];
	const rows = withoutComments(block.text).split('\n');
	if (block.kind === 'indented')
		return rows.flatMap((row) =>
			textLines([row.replace(/^\s*[-*+] /, '')], { ...block, depth: 1, opensItem: true }),
		);
	const tables = tablesIn([block]);
	const inTables = new Set(tables.flatMap(({ lines }) => lines));
	const tableRows = tables.flatMap(({ headers, rows }) => {
		const isSheet = headers.length === 2 && rows.some(([name]) => fieldNamed(name));
		const isRecord =
			rows.length === 1 && headers.some((name) => ['priority', 'dependsOn'].includes(fieldNamed(name) ?? ''));
		const labelled = ([name, value]: string[]): Line => ({
			form: 'text',
			text: `${name}: ${value}`,
			depth: place.depth + 1,
			isItem: true,
		});
		if (isRecord) return headers.map((name, column) => labelled([name, rows[0][column]]));
		if (isSheet) return rows.map(labelled);
		const key = Math.max(
			headers.findIndex((name) => /file|path|文件|路径/i.test(name)),
			0,
		);
		return rows.map(
			(cells): Line => ({
				form: 'row',
				text: cells.join(' | '),
				cells: [cells[key], ...cells.toSpliced(key, 1)],
				...place,
			}),
		);
	});
	return [
		...textLines(
			rows.filter((_, at) => !inTables.has(block.start + at)),
			block,
		),
		...tableRows,
	];
}

/** A fenced whitelist holds the same lines as any other, labels among them. */
function unfenced(line: Line): Line[] {
	const rows = line.text.split('\n').filter((row) => !/^\s*(#|\/\/)/.test(row));
	const block = { depth: 0, opensItem: false } as Block;
	const lines = textLines(
		rows.map((row) => row.replace(/^\s*[-+*] +(?=\S)/, '')),
		block,
	);
	return lines.map((inner) => ({ ...inner, depth: line.depth }));
}

/** Whether a label is meant as a field, and is not the start of a sentence such as "Priority: shown in the list". */
function counts({ field, value }: Label, within: Field | undefined): boolean {
	if (!field || field === 'claim' || field === 'granted') return false;
	if (ONE_WORD.includes(field)) return within !== 'design' && /^\S+(\s+[(（#].*)?$/.test(value);
	if (within === 'forbidden')
		return (
			field === 'whitelist' ||
			(field === 'dependsOn' && HAS_ID.test(value)) ||
			value === '' ||
			(field === 'priority' && /^P\d$/i.test(value))
		);
	if (within !== 'acceptance' && within !== 'expected') return true;
	if (field === 'dependsOn' || field === 'supersedes') return value === '' || HAS_ID.test(value);
	if (field === 'priority') return /^\S+$/.test(value);
	if (field === 'whitelist') return value === '' || /^\S*[/.*]/.test(value);
	return value === '' || field === 'acceptance' || field === 'forbidden';
}

/** Hands each line of one section to its field. A label rules the lines that stand deeper than itself. */
function sortLines(lines: Line[], section: Field | undefined, entries: Entries): void {
	let scopes: { field: Field | undefined; depth: number; lastsOn: boolean; hasList?: boolean }[] = [];
	const sort = (line: Line, next: Line | undefined): void => {
		const label = line.form === 'text' ? labelOf(line.text, line.isItem) : undefined;
		scopes = scopes.filter(({ depth, lastsOn, hasList }) => {
			if (line.depth > depth) return true;
			if (lastsOn) return label?.field !== 'whitelist';
			// A caption also rules the plain lines right below it.
			return line.depth === depth && depth < 2 && !label && !hasList;
		});
		const scope = scopes.at(-1);
		if (scope && line.depth > scope.depth) scope.hasList = true;
		const within = scope ? scope.field : section;
		if (line.form === 'fence' && within === 'whitelist')
			return unfenced(line).forEach((inner) => sort(inner, undefined));
		if (!label || !counts(label, within)) {
			if (within && label?.value !== '') (entries[within] ??= []).push(line);
			return;
		}
		const { field, value } = label;
		const hasChildren = next !== undefined && next.depth > line.depth;
		// Whatever follows "do not touch" in a whitelist must not fall back to being allowed.
		const lastsOn =
			within === 'whitelist' && field === 'forbidden' && (!line.isItem || (value === '' && !hasChildren));
		if (value === '' || line.isItem || lastsOn) scopes.push({ field, depth: line.depth, lastsOn });
		if (value !== '') (entries[field!] ??= []).push({ ...line, text: value });
	};
	lines.forEach((line, at) => sort(line, lines[at + 1]));
}

const isSealed = (field: Field | undefined) => field === 'history' || field === 'claim';

/** Sorts a card's blocks, without its title, by field. Also gives the first heading of each field. */
export function cardEntries(blocks: Block[]): { entries: Entries; headings: Partial<Record<Field, Block>> } {
	const entries: Entries = {};
	const headings: Partial<Record<Field, Block>> = {};
	let open: { level: number; field: Field | undefined }[] = [];
	let lines: Line[][] = [];
	const endSection = () => {
		const field = open.at(-1)?.field;
		if (!isSealed(field)) sortLines(lines.flat(), field, entries);
		lines = [];
	};
	for (const block of blocks) {
		if (block.kind !== 'heading') {
			lines.push(linesOf(block, open.length === 0));
			continue;
		}
		endSection();
		// Sections that we append are on level 2, whatever level the card's own are on.
		open = open.filter(({ level }) => level < block.level && block.level > 2);
		const parent = open.at(-1)?.field;
		const own = isSealed(parent)
			? undefined
			: (fieldNamed(block.text) ??
				(!parent && /^(tests?|testing|测试)$/i.test(block.text) ? 'acceptance' : undefined));
		const isDesignPart =
			parent === 'design' &&
			own !== undefined &&
			(ONE_WORD.includes(own) || /^(files|paths|文件|commands?|命令)$/i.test(block.text));
		const field = isDesignPart ? parent : (own ?? parent);
		open.push({ level: block.level, field });
		if (field && field === own) headings[field] ??= block;
		const label = own && labelOf(block.text, false);
		if (label && label.value && ['priority', 'dependsOn', 'whitelist', ...SETTINGS].includes(own))
			lines.push([{ form: 'text', text: label.value, depth: 0, isItem: false }]);
	}
	endSection();
	return { entries, headings };
}
