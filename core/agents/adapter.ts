import type { Ending, EventStream, Fault } from '../process/job';
import type { Finished } from '../process/run';
import type { Access, AgentCredentials, AgentFailure, AgentRequest, Usage } from './request';
import type { AgentSpec } from './spec';

export interface FinishedRun {
	/** Its log. */
	lines: string[];
	ending: Ending;
	startedAt: string;
	home?: string;
}

/** What an agent's output says about its run. */
export interface Report {
	sessionId?: string;
	/** The session's total, where the agent gave one. */
	total?: Usage;
	/** What can be counted of a run that gave no total. */
	partial?: Usage;
	denials: string[];
	answer?: unknown;
	text: string;
	/** Whether it reached the end of its turn. */
	finished: boolean;
	failure?: AgentFailure;
}

export interface Check {
	name: string;
	ok: boolean;
	/** What to do; empty when all is well. */
	advice: string;
}

export interface Probe {
	agent: AgentSpec;
	access: Access;
	env: NodeJS.ProcessEnv;
	/** Runs the agent's program with these arguments. */
	run(args: string[]): Promise<Finished>;
}

/** All that differs between one kind of agent and the next. */
export interface Adapter {
	/** The variables that it may see beside the common ones. */
	variables: string[];
	installAdvice: string;
	events?: EventStream;
	credentialVariables?(credentials: AgentCredentials): NodeJS.ProcessEnv | undefined;
	/** What follows the agent's command. */
	args(request: AgentRequest, schemaFile: string): string[];
	/** Arguments with which its command must succeed before each run. */
	trial?(request: AgentRequest): { args: string[]; fault: Fault } | undefined;
	/** The folder of its own records, if `read` needs them. */
	home?(env: NodeJS.ProcessEnv): string;
	read(run: FinishedRun): Report;
	/** One parsed line of its stream, for a person. */
	describe?(event: object): string | undefined;
	probe?(probe: Probe): Promise<Check[]>;
}

export function check(name: string, ok: boolean, advice: string): Check {
	return { name, ok, advice: ok ? '' : advice };
}

export function parseObject<T extends object>(text: string): T | undefined {
	if (!text.trimStart().startsWith('{')) return undefined;
	try {
		return JSON.parse(text) as T;
	} catch {
		return undefined;
	}
}

/** One line of bounded length. */
export function brief(text: string, length = 300): string {
	const line = text
		.slice(0, length * 4)
		.replace(/\s+/g, ' ')
		.trim();
	return line.length > length ? `${line.slice(0, length)}…` : line;
}
