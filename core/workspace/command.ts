import { realpathSync } from 'node:fs';
import { homedir } from 'node:os';
import { isAbsolute, relative } from 'node:path';
import type { Config } from '../config/keys';
import type { Repo } from '../config/repo';
import { ifPresent, LoopError } from '../files/error';
import { type CommandResult, runCommand } from '../records/command-run';

/** What every command of one card runs with. */
export interface CommandContext {
	repo: Repo;
	config: Config;
	card?: string;
	signal?: AbortSignal;
}

export interface Check {
	command: string;
	expect: string[];
}

const LEADING_CD = /^\s*cd\s+(?:"([^"]+)"|'([^']+)'|(\S+?))\s*(?=&&|;)/;
const shellQuote = (text: string) => `'${text.replaceAll("'", `'\\''`)}'`;

/** A card may name the repository's own path. That must lead to the checkout, or the wrong tree would be tested. */
export function aimAt(checkout: string, command: string, root: string): string {
	const mention = new RegExp(
		`(?<![\\w./-])(${root.replace(/[.*+?^${}()|[\]\\]/g, '\\$&')}|/path/to/repo)(?![\\w.-])`,
		'g',
	);
	const rest = (text: string) => text.replace(mention, () => checkout);
	const cd = LEADING_CD.exec(command);
	if (!cd) return rest(command);
	const folder = (cd[1] ?? cd[2] ?? cd[3])
		.replace(/^(~|\$HOME)(?=\/)/, homedir)
		.replace(/^\/path\/to\/repo\b/, () => root);
	const within = isAbsolute(folder) ? relative(root, ifPresent(() => realpathSync(folder)) ?? folder) : '..';
	if (within.startsWith('..')) return rest(command);
	return `cd ${shellQuote(within ? `${checkout}/${within}` : checkout)} ${rest(command.slice(cd[0].length))}`;
}

export function throwIfStopped(signal?: AbortSignal): void {
	if (signal?.aborted) throw stopped();
}

export const stopped = () => new LoopError('stopped', 'It was stopped', 'Its work is kept.');

/** Runs one command in a checkout. The result names the command as it was written. */
export async function runIn(checkout: string, check: Check, context: CommandContext): Promise<CommandResult> {
	const { repo, config, card, signal } = context;
	throwIfStopped(signal);
	const result = await runCommand(repo, {
		command: aimAt(checkout, check.command, repo.root),
		expect: check.expect,
		cwd: checkout,
		timeoutSeconds: config.command_timeout_seconds,
		passEnv: config.env,
		card,
		signal,
	});
	if (result.ended === 'stopped') throw stopped();
	return { ...result, command: check.command };
}

/** Runs `setup`, and gives the command that failed, if one did. */
export async function runSetup(
	checkout: string,
	context: CommandContext,
): Promise<CommandResult | undefined> {
	for (const command of context.config.setup) {
		const result = await runIn(checkout, { command, expect: [] }, context);
		if (!result.passed) return result;
	}
	return undefined;
}

export function howItEnded({ ended, exitCode, missing }: CommandResult): string {
	if (ended === 'timeout') return 'ran out of time';
	if (exitCode === null) return 'was killed';
	const lacks = missing.length > 0 ? `, and its output lacks "${missing.join('", "')}"` : '';
	return `exit ${exitCode}${lacks}`;
}
