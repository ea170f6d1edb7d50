// Scores `memory recall` on the data sets in a folder, by default ../shared/inputs/recall.
const { execFileSync } = require('node:child_process');
const fs = require('node:fs');
const os = require('node:os');
const path = require('node:path');

const CLI = path.join(__dirname, '..', 'dist', 'cli', 'main.js');
const DEPTH = 10;

const sum = (numbers) => numbers.reduce((a, b) => a + b, 0);
const gain = (grades) => sum(grades.slice(0, DEPTH).map((grade, at) => grade / Math.log2(at + 2)));
const recallAt = (depth) => (refs, relevant) =>
	refs.slice(0, depth).filter((ref) => relevant[ref]).length / Object.keys(relevant).length;
const ndcg = (refs, relevant) =>
	gain(refs.map((ref) => relevant[ref] ?? 0)) / gain(Object.values(relevant).sort((a, b) => b - a));

const MEASURES = [
	{ name: 'LoCoMo recall@5', prefix: 'locomo', score: recallAt(5) },
	{ name: 'LoCoMo recall@10', prefix: 'locomo', score: recallAt(DEPTH), target: 77 },
	{ name: 'CapRetrieval Chinese nDCG@10', prefix: 'capretrieval-zh', score: ndcg, target: 78 },
	{ name: 'CapRetrieval English nDCG@10', prefix: 'capretrieval-en', score: ndcg, target: 69 },
];

function readLines(file) {
	return fs
		.readFileSync(file, 'utf8')
		.trim()
		.split('\n')
		.map((line) => JSON.parse(line));
}

/** Imports one corpus into an empty project and asks its queries. */
function answer(corpus) {
	const project = fs.mkdtempSync(path.join(os.tmpdir(), 'agent-loop-bench-'));
	const memory = (...args) =>
		JSON.parse(
			execFileSync(process.execPath, [CLI, 'memory', ...args, '--json'], {
				cwd: project,
				maxBuffer: Infinity,
			}),
		);
	const write = (name, lines) => fs.writeFileSync(path.join(project, name), lines.join('\n'));
	try {
		// Marks the folder as a project, in case the temporary folder lies inside another.
		fs.mkdirSync(path.join(project, '.agent', 'runs'), { recursive: true });
		const records = readLines(path.join(corpus, 'docs.jsonl'));
		const queries = readLines(path.join(corpus, 'queries.jsonl'));
		write(
			'records.jsonl',
			records.map(({ id, ...rest }) => JSON.stringify({ ref: id, ...rest })),
		);
		write(
			'queries.txt',
			queries.map(({ text }) => text),
		);
		memory('import', 'records.jsonl');
		return memory('recall', '--queries', 'queries.txt', '--limit', String(DEPTH)).map(({ results }, at) => ({
			corpus: path.basename(corpus),
			refs: results.map(({ ref }) => ref),
			relevant: queries[at].relevant,
		}));
	} finally {
		fs.rmSync(project, { recursive: true, force: true });
	}
}

const data = process.argv[2] ?? path.join(__dirname, '..', '..', 'shared', 'inputs', 'recall');
if (!fs.existsSync(data)) {
	console.error(`There is no data in ${data}. Name its folder: npm run bench:recall -- FOLDER`);
	process.exit(1);
}
const answers = fs
	.readdirSync(data)
	.filter((name) => MEASURES.some(({ prefix }) => name.startsWith(prefix)))
	.flatMap((name) => answer(path.join(data, name)));
for (const { name, prefix, score, target } of MEASURES) {
	const own = answers.filter(({ corpus }) => corpus.startsWith(prefix));
	const figure = (100 * sum(own.map(({ refs, relevant }) => score(refs, relevant)))) / own.length;
	console.log(`${name}: ${figure.toFixed(1)} on ${own.length} queries${target ? ` (target ${target})` : ''}`);
	if (target && !(figure >= target)) process.exitCode = 1;
}
