export type Language = 'en' | 'zh';

/** `ai-orch/config.yaml` with its defaults filled in. docs/config.md explains each key. */
export interface Config {
	implementer: string;
	reviewer: string;
	fallback_implementer?: string;
	fallback_reviewer?: string;
	arbiter?: string;
	curator?: string;
	coordinator?: string;
	target?: string;
	remote?: string;
	pull_requests?: boolean;
	language: Language;
	parallel: number;
	max_rounds: number;
	setup: string[];
	copy: string[];
	checks: string[];
	checks_at_once?: number;
	shared: string[];
	/** `always`, or the paths whose change needs a person's approval before the merge. */
	approval: string[];
	commit_message: string;
	worktrees?: string;
	allow: string[];
	full_shell: boolean;
	env: string[];
	agent_timeout_seconds: number;
	idle_seconds: number;
	silence_minutes: number;
	command_timeout_seconds: number;
	max_diff_kb: number;
	memory_budget_chars: number;
	keep_runs_days: number;
	run_budget_usd: number;
	card_budget_usd: number;
	day_budget_usd: number;
	run_budget_tokens: number;
	card_budget_tokens: number;
	day_budget_tokens: number;
}

export const DEFAULTS: Config = {
	implementer: 'claude-code',
	reviewer: 'codex',
	language: 'en',
	parallel: 3,
	max_rounds: 5,
	setup: [],
	copy: [],
	checks: [],
	shared: [],
	approval: [],
	commit_message: '[{agent}-{workspace}] {summary}',
	allow: [],
	full_shell: false,
	env: [],
	agent_timeout_seconds: 3600,
	idle_seconds: 900,
	silence_minutes: 30,
	command_timeout_seconds: 1800,
	max_diff_kb: 2048,
	memory_budget_chars: 4000,
	keep_runs_days: 30,
	run_budget_usd: 10,
	card_budget_usd: 30,
	day_budget_usd: 150,
	run_budget_tokens: 20_000_000,
	card_budget_tokens: 60_000_000,
	day_budget_tokens: 300_000_000,
};

const text = { type: 'string', minLength: 1 };
const texts = { type: 'array', items: text };
const count = { type: 'integer', minimum: 1 };
const amount = { type: 'number', exclusiveMinimum: 0 };
// A name that git takes for a ref, and never for an option or a range.
const gitName = { type: 'string', pattern: '^(?!-)(?!.*(\\.\\.|@\\{))[^\\s~^:?*[\\\\]+$' };

export const CONFIG_SCHEMA = {
	type: 'object',
	additionalProperties: false,
	properties: {
		implementer: text,
		reviewer: text,
		fallback_implementer: text,
		fallback_reviewer: text,
		arbiter: text,
		curator: text,
		coordinator: text,
		target: gitName,
		remote: gitName,
		pull_requests: { type: 'boolean' },
		language: { enum: ['en', 'zh'] },
		parallel: count,
		max_rounds: count,
		setup: texts,
		copy: texts,
		checks: texts,
		checks_at_once: count,
		shared: texts,
		approval: texts,
		commit_message: text,
		worktrees: text,
		allow: texts,
		full_shell: { type: 'boolean' },
		env: texts,
		agent_timeout_seconds: amount,
		idle_seconds: amount,
		silence_minutes: amount,
		command_timeout_seconds: amount,
		max_diff_kb: count,
		memory_budget_chars: { type: 'integer', minimum: 0 },
		keep_runs_days: { ...count, maximum: 36_500 },
		run_budget_usd: amount,
		card_budget_usd: amount,
		day_budget_usd: amount,
		run_budget_tokens: count,
		card_budget_tokens: count,
		day_budget_tokens: count,
	} satisfies Record<keyof Config, object>,
};
