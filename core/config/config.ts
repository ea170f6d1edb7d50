import { join } from 'node:path';
import { LoopError } from '../files/error';
import { readJson, writeJson } from '../files/json';
import { schemaFaults } from '../records/schema';
import { readSettings } from '../records/yaml';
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

const WORDS = ['implementer', 'reviewer', 'arbiter', 'coordinator', 'language'];
const BUILT_IN = /^(claude-code|codex|none|en|zh)$/i;

function tidy([key, value]: [string, unknown]): Array<[string, unknown]> {
	if (value === null) return [];
	const isBuiltInWord = WORDS.includes(key) && typeof value === 'string' && BUILT_IN.test(value);
	return [[key, isBuiltInWord ? value.toLowerCase() : value]];
}

/** Reads `ai-orch/config.yaml`. An unknown key is refused, since a misspelt `checks` would switch a gate off. */
export function loadConfig(repo: Repo): Config {
	const written = Object.fromEntries(Object.entries(readSettings(repo.config) ?? {}).flatMap(tidy));
	const faults = Object.keys(written).length > 0 ? faultsOf(written) : [];
	if (faults.length > 0) {
		throw new LoopError(
			'bad-config',
			`${repo.config}: ${faults.join('; ')}`,
			`Correct it. The keys are ${Object.keys(CONFIG_SCHEMA.properties).join(', ')}.`,
		);
	}
	return { ...DEFAULTS, ...readInitChoices(repo), ...written };
}
