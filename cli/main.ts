#!/usr/bin/env node
import { createRequire } from 'node:module';
import { Command, CommanderError } from 'commander';
import { packageVersion } from '../core/files/package';

type Register = (program: Command) => unknown;

// An `import()` would first start Node's loader for ES modules.
const load = createRequire(__filename);

/** The commands that each file offers. Loading them all would take longer than most commands do. */
const FILES: Array<[names: string[], load: () => Register]> = [
	[['init'], () => (load('./commands/init') as typeof import('./commands/init')).registerInit],
	[['doctor'], () => (load('./commands/doctor') as typeof import('./commands/doctor')).registerDoctor],
	[['up'], () => (load('./commands/up') as typeof import('./commands/up')).registerUp],
	[['plan'], () => (load('./commands/plan') as typeof import('./commands/plan')).registerPlan],
	[['task'], () => (load('./commands/task') as typeof import('./commands/task')).registerTask],
	[
		['workspace'],
		() => (load('./commands/workspace') as typeof import('./commands/workspace')).registerWorkspace,
	],
	[['status'], () => (load('./commands/status') as typeof import('./commands/status')).registerStatus],
	[
		['check-done'],
		() => (load('./commands/check-done') as typeof import('./commands/check-done')).registerCheckDone,
	],
	[['logs'], () => (load('./commands/logs') as typeof import('./commands/logs')).registerLogs],
	[['report'], () => (load('./commands/report') as typeof import('./commands/report')).registerReport],
	[['agent'], () => (load('./commands/agent') as typeof import('./commands/agent')).registerAgentCommands],
	[['memory'], () => (load('./commands/memory') as typeof import('./commands/memory')).registerMemory],
	[['record'], () => (load('./commands/record') as typeof import('./commands/record')).registerRecord],
	[['handoff'], () => (load('./commands/handoff') as typeof import('./commands/handoff')).registerHandoff],
	[
		['stop', 'pause', 'resume'],
		() => (load('./commands/stop') as typeof import('./commands/stop')).registerStop,
	],
	[['notify'], () => (load('./commands/notify') as typeof import('./commands/notify')).registerNotify],
	[['github'], () => (load('./commands/github') as typeof import('./commands/github')).registerGitHub],
];

const WRONG_USAGE = 2;

const program = new Command('agent-loop')
	.description('Task cards in a git repository become tested, reviewed, merged commits.')
	.version(packageVersion())
	.showHelpAfterError('(add --help to see how it is used)')
	.exitOverride();

async function main(): Promise<void> {
	const named = FILES.filter(([names]) => names.includes(process.argv[2]));
	for (const [, loadFile] of named.length > 0 ? named : FILES) loadFile()(program);
	await program.parseAsync();
}

// A reader such as `head` may close the pipe early.
process.stdout.on('error', () => process.exit());

main().catch((error: unknown) => {
	if (!(error instanceof CommanderError)) throw error;
	if (error.exitCode === 0) return;
	process.exitCode = WRONG_USAGE;
	if (process.argv.includes('--json')) {
		const usage = { code: 'usage', message: error.message, advice: 'Add --help to see how it is used.' };
		process.stdout.write(`${JSON.stringify({ error: usage })}\n`);
	}
});
