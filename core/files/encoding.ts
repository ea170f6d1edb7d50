import { isUtf8 } from 'node:buffer';
import { LoopError } from './error';

export type Encoding = 'utf-8' | 'utf-16le' | 'utf-16be';

const SAMPLE_BYTES = 4096;
const UTF_32_START = /^(fffe0000|0000feff|(..000000){2}|(000000..){2})/;

/** How much a sample reads like UTF-16 whose low bytes come at `low`. Markup and line ends are ASCII in any language. */
function asciiScore(sample: Buffer, low: 0 | 1): number {
	let score = 0;
	for (let at = 0; at + 1 < sample.length; at += 2) {
		const byte = sample[at + low];
		if (sample[at + 1 - low] !== 0 || byte === 0 || byte > 0x7e) continue;
		// 一 is a letter with its bytes swapped, but no common character is a swapped space or line end.
		score += byte <= 0x20 ? 8 : 1;
	}
	return score / sample.length;
}

function detect(bytes: Buffer): Encoding | undefined {
	const start = bytes.toString('hex', 0, 8);
	if (UTF_32_START.test(start)) return undefined;
	if (start.startsWith('fffe')) return 'utf-16le';
	if (start.startsWith('feff')) return 'utf-16be';
	// A NUL below the first line may be a command's output that was quoted into the file.
	const firstLine = bytes.subarray(0, bytes.includes(0x0a) ? bytes.indexOf(0x0a) + 2 : undefined);
	if (isUtf8(bytes) && !firstLine.includes(0)) return 'utf-8';
	const sample = bytes.subarray(0, SAMPLE_BYTES);
	const [little, big] = [asciiScore(sample, 0), asciiScore(sample, 1)];
	if (Math.max(little, big) < 0.05) return undefined;
	return little >= big ? 'utf-16le' : 'utf-16be';
}

/** Old encodings cannot be told apart for sure, so the guess goes into the refusal and never into the text. */
function likelyEncoding(bytes: Buffer): string {
	const start = bytes.toString('hex', 0, 8);
	if (UTF_32_START.test(start) && /[^0]/.test(start)) return 'UTF-32';
	if (bytes.includes(0)) return 'binary data or damaged UTF-16';
	const high = bytes.filter((byte) => byte > 0x7f).length;
	const damaged = bytes.toString('utf8').split('\uFFFD').length - 1;
	if (damaged * 10 < high) return 'damaged UTF-8';
	const paired = bytes.filter((byte, at) => byte > 0x7f && bytes[at + 1] > 0x7f).length;
	return paired * 3 > high ? 'GBK (GB18030), Big5 or Shift_JIS' : 'Windows-1252 (Latin-1)';
}

export function badEncoding(bytes: Buffer, file: string): LoopError {
	return new LoopError(
		'bad-encoding',
		`${file} is not in the UTF-8 or UTF-16 encoding: it looks like ${likelyEncoding(bytes)}`,
		'Save it as UTF-8.',
	);
}

/** Gives the text with its BOM and line ends, so that `encode` gives the same bytes back. */
export function decode(bytes: Buffer, file: string): { text: string; encoding: Encoding } {
	const encoding = detect(bytes);
	if (encoding === 'utf-8') return { text: bytes.toString('utf8'), encoding };
	if (encoding && bytes.length % 2 === 0) {
		const text = (encoding === 'utf-16be' ? Buffer.from(bytes).swap16() : bytes).toString('utf16le');
		if (!/\p{Surrogate}/u.test(text)) return { text, encoding };
	}
	throw badEncoding(bytes, file);
}

export function encode(text: string, encoding: Encoding): Buffer {
	if (encoding === 'utf-8') return Buffer.from(text);
	const bytes = Buffer.from(text.replace(/\p{Surrogate}/gu, '\uFFFD'), 'utf16le');
	return encoding === 'utf-16be' ? bytes.swap16() : bytes;
}
