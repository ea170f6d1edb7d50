// Usage: npm run bench [-- PART...]. Prints the table of docs/performance.md. BENCH_RUNS sets the number of runs.
const os = require('node:os');
const { table } = require('../dist/core/records/markdown');
const { cleanUp } = require('../test/support/folders');
const { RUNS } = require('./measure');

const PARTS = { ...require('./throughput'), ...require('./big-boards') };

function refuse(sentence) {
	console.error(sentence);
	process.exitCode = 2;
}

async function main(names) {
	const unknown = names.find((name) => !Object.hasOwn(PARTS, name));
	if (unknown) return refuse(`There is no part "${unknown}". Choose from ${Object.keys(PARTS).join(', ')}.`);
	if (!Number.isInteger(RUNS) || RUNS < 1) return refuse('BENCH_RUNS must be a whole number above 0.');
	const rows = [];
	for (const name of names) {
		console.error(`Measuring: ${name}`);
		rows.push(...(await PARTS[name]()));
	}
	const cells = rows.map(({ work, against, goal, measured, isMet }) => [
		work,
		against,
		goal,
		measured + (isMet ? '' : ' (**missed**)'),
	]);
	console.log(table(['Work', 'Against', 'Goal', 'Measured'], cells));
	console.log(
		`\n${RUNS === 1 ? 'One run' : `Medians of ${RUNS} runs`}; ${os.availableParallelism()} cores of ${os.cpus()[0].model}; Node ${process.versions.node}.`,
	);
}

main(process.argv.length > 2 ? process.argv.slice(2) : Object.keys(PARTS)).finally(cleanUp);
