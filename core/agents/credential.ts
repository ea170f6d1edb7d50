import { existsSync } from 'node:fs';
import type { Repo } from '../config/repo';
import { LoopError } from '../files/error';
import { readText } from '../files/text';
import { childEnvironment } from '../process/environment';
import { maskSecrets } from '../process/secrets';
import { pathFrom, readFields } from './agent-files';
import { agentsFolder } from './registry';

/** Where a secret is to be found when its agent starts. No error here quotes what may be the secret itself. */
export type CredentialRef = { declaredIn: string; as?: string } & ({ env: string } | { file: string });

const KEYS = 'env file as description id credential_ref agent_id type version schema_version'.split(' ');
const VARIABLE = /^[A-Za-z_]\w*$/;
const SURELY_A_NAME = /^[A-Z]+(_[A-Z\d]+)+$/;

function refusal(file: string, cause: string): LoopError {
	const advice = 'A credential reference has `env: NAME` or `file: PATH`, and never the secret itself.';
	return new LoopError('bad-credential', `${file} cannot be used: ${cause}`, advice);
}

function readReference(repo: Repo, declaredIn: string): CredentialRef {
	const fields = readFields(declaredIn);
	if (fields instanceof LoopError) throw refusal(declaredIn, 'it is not YAML keys and values');
	const text = readText(declaredIn);
	if (Object.keys(fields).some((key) => !KEYS.includes(key)) || maskSecrets(text) !== text)
		throw refusal(declaredIn, 'it seems to hold a secret, or has an unknown key');
	const [env, file, as] = [fields.env, fields.file, fields.as].map((value) => value?.toString());
	if ([env, as].some((name) => name !== undefined && !VARIABLE.test(name)))
		throw refusal(declaredIn, '`env` and `as` must be names of variables');
	if (env && !file) return { declaredIn, env, as: as ?? env };
	if (file && !env) return { declaredIn, file: pathFrom(repo.root, file), as };
	throw refusal(declaredIn, 'it must name either a variable or a file');
}

/** `ref` names a file in `credentials/`, or is the path of a reference or of the secret's own file. */
export function findCredential(repo: Repo, ref: string, agentFile: string): CredentialRef {
	const path = pathFrom(repo.root, ref);
	const folder = agentsFolder(repo, 'credentials');
	if (ref.includes('/') && !path.startsWith(`${folder}/`)) return { declaredIn: agentFile, file: path };
	const stem = ref.includes('/') ? path : `${folder}/${ref}`;
	const declared = [`${stem}.yaml`, `${stem}.yml`, stem].find(existsSync);
	if (declared) return readReference(repo, declared);
	throw refusal(agentFile, `its credential_ref names no file in ${folder}`);
}

function secretOf(ref: CredentialRef): string {
	const value =
		'env' in ref
			? childEnvironment({ pass: [ref.env] })[ref.env]
			: existsSync(ref.file) && readText(ref.file).trim();
	if (value) return value;
	const lack =
		'env' in ref
			? `a variable${SURELY_A_NAME.test(ref.env) ? `, ${ref.env},` : ''} that is not set, or is n8n's own`
			: 'a secret file that is missing or empty';
	throw new LoopError(
		'no-credential',
		`${ref.declaredIn} names ${lack}`,
		'Provide it where the agent is started.',
	);
}

/** The fixed name is one that counts as secret, so the value is masked whatever `as` calls it. */
export function credentialEnvironment(ref: CredentialRef, usualName?: string): NodeJS.ProcessEnv {
	const secret = secretOf(ref);
	const name = ref.as ?? usualName;
	return { AGENT_LOOP_CREDENTIAL: secret, ...(name && { [name]: secret }) };
}
