#!/usr/bin/env node
import { Command, CommanderError } from 'commander';
import { packageVersion } from '../core/files/package';
import { registerAgentCommands } from './commands/agent';
import { registerCheckDone } from './commands/check-done';
import { registerDoctor } from './commands/doctor';
import { registerGitHub } from './commands/github';
import { registerHandoff } from './commands/handoff';
import { registerInit } from './commands/init';
import { registerLogs } from './commands/logs';
import { registerMemory } from './commands/memory';
import { registerNotify } from './commands/notify';
import { registerPlan } from './commands/plan';
import { registerRecord } from './commands/record';
import { registerReport } from './commands/report';
import { registerStatus } from './commands/status';
import { registerStop } from './commands/stop';
import { registerTask } from './commands/task';
import { registerUp } from './commands/up';
import { registerWorkspace } from './commands/workspace';

const WRONG_USAGE = 2;

const program = new Command('agent-loop')
	.description('Task cards in a git repository become tested, reviewed, merged commits.')
	.version(packageVersion())
	.showHelpAfterError('(add --help to see how it is used)')
	.exitOverride();

for (const register of [
	registerInit,
	registerDoctor,
	registerUp,
	registerPlan,
	registerTask,
	registerWorkspace,
	registerStatus,
	registerCheckDone,
	registerLogs,
	registerReport,
	registerAgentCommands,
	registerMemory,
	registerRecord,
	registerHandoff,
	registerStop,
	registerNotify,
	registerGitHub,
])
	register(program);

// A reader such as `head` may close the pipe early.
process.stdout.on('error', () => process.exit());

program.parseAsync().catch((error: unknown) => {
	if (!(error instanceof CommanderError)) throw error;
	if (error.exitCode === 0) return;
	process.exitCode = WRONG_USAGE;
	if (process.argv.includes('--json')) {
		const usage = { code: 'usage', message: error.message, advice: 'Add --help to see how it is used.' };
		process.stdout.write(`${JSON.stringify({ error: usage })}\n`);
	}
});
