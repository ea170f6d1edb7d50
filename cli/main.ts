#!/usr/bin/env node
import { Command, CommanderError } from 'commander';
import { packageVersion } from '../core/files/package';

type Register = (program: Command) => unknown;

/** The commands that each file offers. Loading them all would take longer than most commands do. */
const FILES: Array<[names: string[], load: () => Promise<Register>]> = [
	[['init'], async () => (await import('./commands/init.js')).registerInit],
	[['doctor'], async () => (await import('./commands/doctor.js')).registerDoctor],
	[['up'], async () => (await import('./commands/up.js')).registerUp],
	[['plan'], async () => (await import('./commands/plan.js')).registerPlan],
	[['task'], async () => (await import('./commands/task.js')).registerTask],
	[['workspace'], async () => (await import('./commands/workspace.js')).registerWorkspace],
	[['status'], async () => (await import('./commands/status.js')).registerStatus],
	[['check-done'], async () => (await import('./commands/check-done.js')).registerCheckDone],
	[['logs'], async () => (await import('./commands/logs.js')).registerLogs],
	[['report'], async () => (await import('./commands/report.js')).registerReport],
	[['agent'], async () => (await import('./commands/agent.js')).registerAgentCommands],
	[['memory'], async () => (await import('./commands/memory.js')).registerMemory],
	[['record'], async () => (await import('./commands/record.js')).registerRecord],
	[['handoff'], async () => (await import('./commands/handoff.js')).registerHandoff],
	[['stop', 'pause', 'resume'], async () => (await import('./commands/stop.js')).registerStop],
	[['notify'], async () => (await import('./commands/notify.js')).registerNotify],
	[['github'], async () => (await import('./commands/github.js')).registerGitHub],
];

const WRONG_USAGE = 2;

const program = new Command('agent-loop')
	.description('Task cards in a git repository become tested, reviewed, merged commits.')
	.version(packageVersion())
	.showHelpAfterError('(add --help to see how it is used)')
	.exitOverride();

async function main(): Promise<void> {
	const named = FILES.filter(([names]) => names.includes(process.argv[2]));
	for (const [, load] of named.length > 0 ? named : FILES) (await load())(program);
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
