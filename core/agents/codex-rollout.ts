import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { namesIn } from '../files/json';
import { maskSecrets } from '../process/secrets';
import { brief, parseObject } from './adapter';

export interface Tokens {
	input_tokens?: number;
	output_tokens?: number;
}

interface Entry {
	timestamp?: string;
	payload?: {
		type?: string;
		call_id?: string;
		arguments?: string;
		output?: unknown;
		info?: { total_token_usage?: Tokens };
	};
}

const DAY_MS = 86_400_000;
const REFUSED = /exited with code [1-9].*(?:Read-only file system|Operation not permitted)|^patch rejected/s;

/** A thread's id starts with its time of birth, and its file is kept by local date. */
function findRollout(home: string, threadId: string): string | undefined {
	const born = parseInt(threadId.replace('-', '').slice(0, 12), 16);
	return [0, -DAY_MS, DAY_MS]
		.map((shift) => join(home, 'sessions', ...new Date(born + shift).toISOString().slice(0, 10).split('-')))
		.flatMap((folder) => namesIn(folder).map((name) => join(folder, name)))
		.find((file) => file.endsWith(`${threadId}.jsonl`));
}

function entriesOf(home: string, threadId: string): Entry[] {
	try {
		const file = findRollout(home, threadId);
		return (file ? readFileSync(file, 'utf8') : '').split('\n').flatMap((line) => parseObject(line) ?? []);
	} catch {
		// The file is Codex's own and may be on another host. The outcome stands without it.
		return [];
	}
}

/** What Codex keeps out of its stream: commands that the sandbox refused, and the tokens of an unfinished turn. */
export function readRollout(
	home: string,
	threadId: string,
	since: string,
): { denials: string[]; tokens?: Tokens } {
	const payloads = entriesOf(home, threadId).flatMap(({ timestamp = '', payload }) =>
		timestamp >= since && payload ? payload : [],
	);
	const commands = new Map(
		payloads.flatMap((call) =>
			call.arguments ? [[call.call_id, parseObject<{ cmd?: string }>(call.arguments)?.cmd]] : [],
		),
	);
	const denials = payloads.flatMap(({ call_id: id, output }) => {
		if (typeof output !== 'string' || !REFUSED.test(output)) return [];
		const command = commands.get(id);
		return brief(maskSecrets(command ? `Shell: ${command}` : `Edit: ${output}`));
	});
	return {
		denials,
		tokens: payloads.findLast(({ info }) => info?.total_token_usage)?.info?.total_token_usage,
	};
}
