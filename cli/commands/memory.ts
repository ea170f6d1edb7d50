import { type Command, InvalidArgumentError } from 'commander';
import { readText } from '../../core/files/text';
import { forgetMemory, importMemories, listMemories } from '../../core/loop/memories';
import { DEFAULT_LIMIT, recall, type Recalled } from '../../core/loop/recall';
import { columns } from '../columns';
import { action, defineCommand } from '../command';

const LARGEST_FILE = 100 * 1024 * 1024;

function parseLimit(value: string): number {
	if (/^[1-9]\d*$/.test(value)) return Number(value);
	throw new InvalidArgumentError('Give a whole number above 0.');
}

/** A blank line is a query too, so that answers and lines keep the same numbers. */
function queriesIn(file: string): string[] {
	const text = readText(file, LARGEST_FILE).trimEnd();
	return text ? text.split('\n') : [];
}

const describeResults = ({ results }: Recalled) =>
	results
		.map(({ id, source, text }) => `${id}  (${source})\n${text.replace(/^(?=.)/gm, '  ')}`)
		.join('\n\n') || 'Nothing matches.';

const withProblems = (text: string, problems: Recalled['problems'] = []) =>
	[text, ...problems.map(({ reason }) => reason)].join('\n\n');

function registerRecall(memory: Command): void {
	defineCommand(memory, 'recall [query...]', 'search memory, the archive and the decisions')
		.option('--limit <n>', 'the most results for a query', parseLimit, DEFAULT_LIMIT)
		.option('--queries <file>', 'answer each line of a file')
		.hook('preAction', (command) => {
			if (command.args.length > 0 === 'queries' in command.opts()) {
				command.error('error: give either a query or --queries');
			}
		})
		.action(
			action<{ limit: number; queries?: string }>(async ({ repo, args, options }) => {
				const file = options.queries;
				const queries = file === undefined ? [args.join(' ')] : queriesIn(file);
				const answers = await recall(repo, queries, { limit: options.limit });
				const describe = (answer: Recalled, at: number) =>
					(file ? `# ${queries[at]}\n\n` : '') + describeResults(answer);
				return {
					json: file ? answers : answers[0],
					text: () => withProblems(answers.map(describe).join('\n\n'), answers[0]?.problems),
				};
			}),
		);
}

export function registerMemory(program: Command): Command {
	const memory = program.command('memory').description('keep and search what later cards should know');
	registerRecall(memory);
	defineCommand(memory, 'import <file>', 'make a record of each line of a JSON Lines file').action(
		action(async ({ repo, args: [file] }) => {
			const imported = await importMemories(repo, readText(file, LARGEST_FILE), file);
			return { json: imported, text: `Records imported: ${imported.written.length}` };
		}),
	);
	defineCommand(memory, 'list', 'list the records')
		.option('--all', 'include those that are forgotten, superseded or expired')
		.action(
			action<{ all?: boolean }>(async ({ repo, options }) => {
				const list = await listMemories(repo, options);
				const rows = list.records.map(({ id, type, state, title }) => [id, type, state, title]);
				const table = () =>
					rows.length > 0 ? columns([['ID', 'TYPE', 'STATE', 'TITLE'], ...rows]) : 'No records yet.';
				return { json: list, text: () => withProblems(table(), list.problems) };
			}),
		);
	defineCommand(memory, 'forget <id>', 'hide a record from recall; its file stays').action(
		action(async ({ repo, args }) => {
			const forgotten = await forgetMemory(repo, args[0]);
			return { json: forgotten, text: `${forgotten.id} is forgotten: ${forgotten.title}` };
		}),
	);
	return memory;
}
