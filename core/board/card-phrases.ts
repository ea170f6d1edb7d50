/** A piece of a line: a code span, a note in brackets, a comma or its like, or a run of other characters. */
export interface Phrase {
	kind: 'code' | 'note' | 'separator' | 'word';
	text: string;
}

const CLOSERS: Record<string, string | undefined> = { '(': ')）', '（': ')）', '【': '】', '[': ']' };
const CODE_SPAN = /(`{1,16})(?!`)(.{1,8000}?)(?<!`)\1(?!`)/sy;
const SEPARATOR = /[,，、;；。\n]/;
const LONGEST_NOTE = 600;

/** The code span that starts at `at`, and where it ends. */
export function codeSpanAt(text: string, at: number): { code: string; end: number } | undefined {
	CODE_SPAN.lastIndex = at;
	const match = CODE_SPAN.exec(text);
	return match ? { code: match[2].replaceAll('\n', ' ').trim(), end: CODE_SPAN.lastIndex } : undefined;
}

/** Where the note that opens at `at` ends. The brackets of `app/(shop)/[id]/page.tsx` open none. */
function noteEnd(text: string, at: number): number | undefined {
	const closers = CLOSERS[text[at]];
	if (!closers) return undefined;
	const isNarrow = '(['.includes(text[at]);
	if (isNarrow && text[at - 1] === '/') return undefined;
	let depth = 0;
	for (let end = at; end < Math.min(text.length, at + LONGEST_NOTE); end++) {
		if (CLOSERS[text[end]] === closers) depth++;
		if (!closers.includes(text[end]) || --depth > 0) continue;
		const runsOn = /^(?:[/\w*[(-]|\.\w)/.test(text.slice(end + 1, end + 3));
		const isGlob = text[at] === '[' && /\S/.test(text[at - 1] ?? ' ');
		return isNarrow && (runsOn || isGlob) ? undefined : end + 1;
	}
	return isNarrow && /\S/.test(text[at - 1] ?? ' ') ? undefined : Math.min(text.length, at + LONGEST_NOTE);
}

export function phrases(text: string): Phrase[] {
	const found: Phrase[] = [];
	let [word, braces] = ['', 0];
	const add = (phrase?: Phrase) => {
		if (word) found.push({ kind: 'word', text: word });
		if (phrase) found.push(phrase);
		[word, braces] = ['', 0];
	};
	for (let at = 0; at < text.length; ) {
		const character = text[at];
		const span = character === '`' ? codeSpanAt(text, at) : undefined;
		const note = noteEnd(text, at);
		if (span) add({ kind: 'code', text: span.code });
		else if (note) add({ kind: 'note', text: text.slice(at + 1, note).replace(/[)）】\]]$/, '') });
		else if (SEPARATOR.test(character) && !(braces > 0 && character === ','))
			add({ kind: 'separator', text: character });
		else if (/\s/.test(character)) add();
		else {
			word += character;
			braces += Number(character === '{') - Number(character === '}');
		}
		at = span?.end ?? note ?? at + 1;
	}
	add();
	return found;
}

/** The phrases between separators. */
export function clauses(text: string): Phrase[][] {
	const found: Phrase[][] = [[]];
	for (const phrase of phrases(text)) {
		if (phrase.kind === 'separator') found.push([]);
		else found.at(-1)!.push(phrase);
	}
	return found.filter((clause) => clause.length > 0);
}

/** Replaces `[text](address)` with its text. */
export function withoutLinks(text: string): string {
	return text.replace(/(?<![\w/])\[([^[\]\n]{1,300})\]\([^()\s]{0,500}\)(?![/\w])/g, '$1');
}
