import { brief, parseObject, type Report } from './adapter';
import type { AgentFailure } from './request';

interface Item {
	type?: string;
	text?: string;
	message?: string;
	command?: string;
	aggregated_output?: string;
	exit_code?: number | null;
	status?: string;
	changes?: { path: string }[];
}

/** The fields that we read from `exec --json`. */
interface CodexEvent {
	type?: string;
	thread_id?: string;
	item?: Item;
	usage?: { input_tokens?: number; output_tokens?: number };
	error?: { message?: string };
	message?: string;
}

export const LOGIN_ADVICE =
	'Run `codex login` as the user who runs n8n, or give the node a Codex credential.';
export const SANDBOX_ADVICE =
	'Codex needs user namespaces for its sandbox, which containers often forbid. Allow them, or use another agent.';

// Codex gives its errors no code, so these are matched against error events, and never against the model's words.
const LOGIN =
	/\b401\b|unauthorized|(?:log|sign) in again|refresh token|not logged in|missing environment variable/i;
const LIMIT = /\b429\b|usage limit|rate limit|quota exceeded|out of credits|at capacity|high demand/i;
const SESSION_LOST = /no rollout found|thread not found|no saved session/i;
const SANDBOX =
	/^(?:bwrap: |sandbox-exec: |.*panicked at .*linux-sandbox|error (?:running|applying) (?:landlock|.*sandbox))/;

function failureOf(text: string): AgentFailure {
	const message = brief(text, 600);
	if (LOGIN.test(text)) return { code: 'login', message, advice: LOGIN_ADVICE };
	if (LIMIT.test(text)) {
		return { code: 'usage-limit', message, advice: 'Wait for the limit to reset, or raise it.' };
	}
	return { code: 'crashed', message, advice: "Read the run's log, mend the cause, then try again." };
}

const pathsOf = ({ changes }: Item) =>
	Array.isArray(changes) ? changes.map(({ path }) => path).join(', ') : '';

function sandboxFailure(items: Item[]): AgentFailure | undefined {
	const commands = items.filter(({ type }) => type === 'command_execution');
	// Once one command has run, the same words from another are only its output.
	if (commands.some(({ exit_code }) => exit_code === 0)) return undefined;
	const output = commands.find((item) => SANDBOX.test(item.aggregated_output ?? ''))?.aggregated_output;
	return output ? { code: 'sandbox', message: brief(output), advice: SANDBOX_ADVICE } : undefined;
}

function denialOf(item: Item): string[] {
	if (item.type === 'file_change' && item.status === 'failed') return [`Edit: ${brief(pathsOf(item))}`];
	const isBlocked =
		item.status === 'failed' &&
		/Read-only file system|Operation not permitted/.test(item.aggregated_output ?? '');
	return item.command && (isBlocked || item.status === 'declined') ? [`Shell: ${brief(item.command)}`] : [];
}

export function readCodexStream(lines: string[]): Report {
	const events = lines.flatMap((line) => parseObject<CodexEvent>(line) ?? []);
	const items = events.flatMap(({ type, item }) => (type === 'item.completed' && item ? item : []));
	const messages = items.flatMap(({ type, text }) => (type === 'agent_message' && text ? text : []));
	const turn = events.findLast(({ type }) => type === 'turn.completed' || type === 'turn.failed');
	const lost = events.length === 0 ? lines.find((line) => SESSION_LOST.test(line)) : undefined;
	let failure = sandboxFailure(items);
	if (turn?.type === 'turn.failed') failure = failureOf(turn.error?.message ?? 'the turn failed');
	if (lost) failure = { code: 'session-lost', message: brief(lost), advice: 'Start a new conversation.' };
	const usage = turn?.usage;
	return {
		sessionId: events.findLast(({ thread_id }) => thread_id)?.thread_id,
		total: usage && {
			costUsd: null,
			inputTokens: usage.input_tokens ?? 0,
			outputTokens: usage.output_tokens ?? 0,
		},
		denials: items.flatMap(denialOf),
		answer: parseObject(messages.at(-1) ?? ''),
		text: messages.findLast((message) => !parseObject(message)) ?? '',
		finished: turn !== undefined,
		failure,
	};
}

export function describeCodexEvent({ type, item, usage, error, message }: CodexEvent): string | undefined {
	if (type === 'thread.started') return 'Started';
	if (type === 'turn.completed') {
		return `Finished; the conversation has used ${(usage?.input_tokens ?? 0) + (usage?.output_tokens ?? 0)} tokens`;
	}
	if (type === 'turn.failed') return `Failed: ${error?.message}`;
	if (type === 'error') return `! ${message}`;
	if (type === 'item.started' && item?.command) return `> ${brief(item.command)}`;
	if (type !== 'item.completed' || !item) return undefined;
	if (item.type === 'file_change') return `> Edit: ${pathsOf(item)}`;
	if (item.type === 'error') return `! ${item.message}`;
	if (item.exit_code) return `! Exit ${item.exit_code}: ${brief((item.aggregated_output ?? '').slice(-300))}`;
	return item.type === 'agent_message' ? item.text : undefined;
}
