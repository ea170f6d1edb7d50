import { existsSync } from 'node:fs';
import { basename, join } from 'node:path';
import { readCache, writeCache } from '../files/cache-file';
import { LoopError } from '../files/error';
import { readJson, writeJson } from '../files/json';
import { readText } from '../files/text';
import { learnSecrets } from '../process/secrets';
import { schemaFaults } from '../records/schema';
import { parseSettings } from '../records/yaml';
import { copiedSecrets } from './copied-secrets';
import { type Config, CONFIG_SCHEMA, DEFAULTS } from './keys';
import type { Repo } from './repo';

/** What `init` found or was told. These stand in for keys that the config leaves out. */
type InitChoices = Partial<Pick<Config, 'target' | 'language'>>;

const choicesFile = (repo: Repo) => join(repo.local, 'init.json');

export function readInitChoices(repo: Repo): InitChoices {
	return readJson<{ choices: InitChoices }>(choicesFile(repo))?.choices ?? {};
}

export function saveInitChoices(repo: Repo, choices: InitChoices): void {
	writeJson(choicesFile(repo), { version: 1, choices: { ...readInitChoices(repo), ...choices } });
}

// One value may stand for a list of one, and a quoted number for a number.
const faultsOf = schemaFaults(CONFIG_SCHEMA, { coerceTypes: 'array' });

const WORDS = [
	'implementer',
	'reviewer',
	'arbiter',
	'curator',
	'coordinator',
	'fallback_implementer',
	'fallback_reviewer',
	'language',
];
const BUILT_IN = /^(claude-code|codex|none|en|zh)$/i;

function tidy([key, value]: [string, unknown]): Array<[string, unknown]> {
	if (value === null) return [];
	const isBuiltInWord = WORDS.includes(key) && typeof value === 'string' && BUILT_IN.test(value);
	return [[key, isBuiltInWord ? value.toLowerCase() : value]];
}

const generalConfigs = (repo: Repo) =>
	['general-config.yaml', 'general-config.zh.yaml'].map((name) => join(repo.agentHome, 'config', name));

/** Whether the project has general mode's layer and no board. */
export function isGeneral(repo: Repo): boolean {
	return !existsSync(repo.board) && generalConfigs(repo).some((file) => existsSync(file));
}

/** An unknown key is refused, since a misspelt `checks` would switch a gate off. */
function readConfig(text: string, file: string): Partial<Config> {
	const written = Object.fromEntries(Object.entries(parseSettings(text, file)).flatMap(tidy));
	const faults = Object.keys(written).length > 0 ? faultsOf(written) : [];
	if (faults.length > 0) {
		throw new LoopError(
			'bad-config',
			`${file}: ${faults.join('; ')}`,
			`Correct it. The keys are ${Object.keys(CONFIG_SCHEMA.properties).join(', ')}.`,
		);
	}
	return written;
}

/** Loading the parser and the checker takes a third of a quick command, so a sound config is cached with its text. */
function readConfigOnce(repo: Repo, file: string): Partial<Config> {
	if (!existsSync(file)) return {};
	const cache = join(repo.local, 'cache', `${basename(file)}.cache`);
	const text = readText(file);
	const known = readCache<{ text: string; written: Partial<Config> }>(cache);
	if (known?.text === text) return known.written;
	const written = readConfig(text, file);
	writeCache(cache, { text, written });
	return written;
}

/** Reads `ai-orch/config.yaml`, or where there is none, general mode's config in both its languages. */
export function loadConfig(repo: Repo): Config {
	const files = existsSync(repo.config) ? [repo.config] : generalConfigs(repo);
	const config: Config = Object.assign(
		{ ...DEFAULTS, ...readInitChoices(repo) },
		...files.map((file) => readConfigOnce(repo, file)),
	);
	if (config.pull_requests && !config.remote) {
		throw new LoopError(
			'bad-config',
			`${repo.config}: pull_requests needs a remote`,
			'Add `remote: origin`.',
		);
	}
	// Here, since no agent, command or hook runs before the config is read.
	learnSecrets(copiedSecrets(repo.root, config.copy));
	return config;
}
