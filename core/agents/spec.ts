import { readFileSync, statSync } from 'node:fs';
import { basename, extname, join, resolve } from 'node:path';
import type { Repo } from '../config/repo';
import { explain, LoopError } from '../files/error';
import { namesIn } from '../files/json';
import { schemaFaults } from '../records/schema';

export interface AgentSpec {
	id: string;
	/** `claude-code`, `codex`, `custom`, `manual`, or a type that runs as `custom` does. */
	adapter: string;
	/** Its name in STATUS.md and in commit subjects. */
	label: string;
	/** The program and its first arguments. */
	command?: string[];
	/** Arguments that follow ours. */
	args?: string[];
	model?: string;
	effort?: string;
	timeoutSeconds?: number;
	/** Names of further variables to pass on. */
	env?: string[];
	/** Replaces the CLI's permission or sandbox mode, except for a reviewer. */
	permissionMode?: string;
	/** Where it was read from. */
	file?: string;
}

interface AgentFile {
	agent_id?: string;
	adapter_type?: string;
	label?: string;
	command?: (string | number)[];
	args?: (string | number)[];
	model?: string;
	effort?: string;
	timeout_seconds?: number;
	env?: string[];
	permission_mode?: string;
}

const BUILT_IN = new Map([
	['claude-code', { label: 'CC', command: ['claude'] }],
	['codex', { label: 'Codex', command: ['codex'] }],
]);
const LARGEST_FILE = 256 * 1024;

const word = { type: 'string', minLength: 1 };
const words = { type: 'array', items: { type: ['string', 'number'] } };
// Other keys are let through, since the registry and other tools keep theirs in the same file.
const faultsOf = schemaFaults({
	type: 'object',
	properties: {
		agent_id: word,
		adapter_type: word,
		label: { type: 'string', pattern: '^[^|\\r\\n]+$' },
		command: { ...words, minItems: 1 },
		args: words,
		model: word,
		effort: word,
		timeout_seconds: { type: 'number', exclusiveMinimum: 0 },
		env: { type: 'array', items: { type: 'string', pattern: '^[\\w*]+$' } },
		permission_mode: word,
	},
});

const stem = (file: string) => basename(file, extname(file));

function badFile(file: string, cause: string): LoopError {
	return new LoopError(
		'bad-agent',
		`${file} cannot be used: ${cause}`,
		'Mend it. `command`, `args` and `env` are lists, as in `command: [node, agent.js]`.',
	);
}

function readAgentFile(file: string): AgentFile | LoopError {
	try {
		if (statSync(file).size > LARGEST_FILE) return badFile(file, `it is over ${LARGEST_FILE} bytes`);
		// eslint-disable-next-line @typescript-eslint/no-require-imports
		const { parse } = require('yaml') as typeof import('yaml');
		const fields: unknown = parse(readFileSync(file, 'utf8'), { logLevel: 'error' }) ?? {};
		if (typeof fields !== 'object' || Array.isArray(fields))
			return badFile(file, 'it must hold keys and values');
		return Object.fromEntries(Object.entries(fields!).filter(([, value]) => value !== null));
	} catch (error) {
		return badFile(file, explain(error, file).message.split('\n')[0]);
	}
}

function toSpec(repo: Repo, file: string, fields: AgentFile): AgentSpec {
	const faults = faultsOf(fields);
	if (faults.length > 0) throw badFile(file, faults.join('; '));
	const id = fields.agent_id ?? stem(file);
	const adapter = fields.adapter_type ?? [id, stem(file)].find((name) => BUILT_IN.has(name)) ?? 'custom';
	// A worktree lacks the files that were never committed, and an agent could edit those that it has.
	const anchored = (part: string) => (part.startsWith('./') ? resolve(repo.root, part) : part);
	return {
		id,
		adapter,
		label: fields.label ?? BUILT_IN.get(adapter)?.label ?? id,
		command: fields.command?.map(String).map(anchored) ?? BUILT_IN.get(adapter)?.command,
		args: fields.args?.map(String),
		model: fields.model,
		effort: fields.effort,
		timeoutSeconds: fields.timeout_seconds,
		env: fields.env,
		permissionMode: fields.permission_mode,
		file,
	};
}

/** Finds an agent by its `agent_id`, else by its file's name, else among the built-in two. */
export function loadAgent(repo: Repo, id: string): AgentSpec {
	const folder = join(repo.agentHome, 'agents', 'external');
	const entries = namesIn(folder)
		.filter((name) => /(?<!\.config)\.ya?ml$/.test(name))
		.sort()
		.map((name) => ({ file: join(folder, name), fields: readAgentFile(join(folder, name)) }));
	const idOf = ({ fields }: (typeof entries)[0]) =>
		fields instanceof LoopError ? undefined : fields.agent_id;
	const entry = entries.find((each) => idOf(each) === id) ?? entries.find(({ file }) => stem(file) === id);
	if (entry?.fields instanceof LoopError) throw entry.fields;
	if (entry) return toSpec(repo, entry.file, entry.fields);
	const builtIn = BUILT_IN.get(id);
	if (builtIn) return { id, adapter: id, ...builtIn };
	const known = new Set([...BUILT_IN.keys(), ...entries.map((each) => idOf(each) ?? stem(each.file))]);
	const unread = entries.flatMap(({ fields }) => (fields instanceof LoopError ? ` ${fields.message}.` : []));
	throw new LoopError(
		'unknown-agent',
		`There is no agent "${id}"`,
		`Use one of ${[...known].join(', ')}, or describe it in a YAML file in ${folder}.${unread.join('')}`,
	);
}
