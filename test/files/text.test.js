const fs = require('node:fs');
const path = require('node:path');
const fc = require('fast-check');
const { editText, readText } = require('../../dist/core/files/text');
const { holds } = require('../support/awkward-text');
const { tempFolder } = require('../support/folders');

const file = path.join(tempFolder(), 'card.md');
const saved = (bytes) => (fs.writeFileSync(file, bytes), file);
const ENCODINGS = {
	'UTF-8': (text) => Buffer.from(text),
	'UTF-16 LE': (text) => Buffer.from(text, 'utf16le'),
	'UTF-16 BE': (text) => Buffer.from(text, 'utf16le').swap16(),
};

describe.each(Object.entries(ENCODINGS))('%s', (_, encode) => {
	test.each(['# T-1\n\nplain\n', '一上一下，《一》\n第一行 😀\n', 'a: 1'])(
		'reads %j however it is saved',
		(text) => {
			for (const bom of ['', '\uFEFF']) {
				for (const end of ['\n', '\r\n', '\r']) {
					expect(readText(saved(encode(bom + text.replaceAll('\n', end))))).toBe(text);
				}
			}
		},
	);

	test('an edit changes only its own bytes', () => {
		const line = fc.record({
			end: fc.constantFrom('\n', '\r\n', '\r'),
			fate: fc.constantFrom('keep', 'keep', 'drop', 'follow'),
		});
		holds(
			fc.array(line, { maxLength: 12 }),
			fc.constantFrom('', '\uFEFF'),
			fc.constantFrom('', 'tail'),
			(shape, bom, tail) => {
				const lines = shape.map((rest, at) => ({ text: `line ${at} 行 `, ...rest }));
				const stored = lines.map(({ text, end }) => text + end).join('');
				const after = (ending) =>
					lines
						.map(({ text, end, fate }) =>
							fate === 'drop' ? '' : text + ending(end) + (fate === 'follow' ? `new${ending(end)}` : ''),
						)
						.join('');
				saved(encode(`${bom}# title\r\n${stored}${tail}`));
				editText(file, () => `# title\n${after(() => '\n')}${tail}`);
				expect(fs.readFileSync(file)).toEqual(encode(`${bom}# title\r\n${after((end) => end)}${tail}`));
			},
		);
	});
});

test.each([
	['GBK', Buffer.from('2320c4bfb1ea0a', 'hex')],
	['Windows-1252', Buffer.from('# café au lait\n', 'latin1')],
	['UTF-32', Buffer.from('fffe000023000000', 'hex')],
	['UTF-32', Buffer.from('23000000200000000a000000', 'hex')],
	['damaged UTF-16', Buffer.from('fffe230020', 'hex')],
])('refuses %s by name and leaves the file alone', (name, bytes) => {
	expect(() => editText(saved(bytes), () => 'lost')).toThrow(new RegExp(`card.md.*${name}`));
	expect(fs.readFileSync(file)).toEqual(bytes);
});

test('output with NULs in it does not change how the file is read', () => {
	const output = 'o\0k\0\n\0'.repeat(50);
	editText(saved('# T-1\n'), (text) => text + output);
	expect(readText(file)).toBe(`# T-1\n${output}`);
});

test('an edit that changes nothing writes nothing', () => {
	const before = fs.statSync(saved('a\r\nb\n')).ino;
	editText(file, (text) => text);
	expect(fs.statSync(file).ino).toBe(before);
});

test('a file over the limit is refused, and no edit makes one', () => {
	expect(() => readText(saved('x'.repeat(1024 * 1024 + 1)))).toThrow(/card.md.*limit of 1 MB/);
	expect(() => editText(saved('short'), (text) => text.repeat(3), 10)).toThrow(/limit of 10 bytes/);
	expect(readText(file)).toBe('short');
});
