import { randomBytes } from 'node:crypto';
import { chmodSync, readFileSync } from 'node:fs';
import { packageFile } from '../../core/files/package';
import { writeOnce } from '../../core/files/write';
import type { Api } from './api';
import { importOnce, type Workflow } from './workflows';

interface Credential {
	name: string;
	type: string;
	data: object;
}

/** The file is the truth, so deleting it changes the secret at the next start. */
export function secretKeptIn(file: string): string {
	writeOnce(file, `${randomBytes(24).toString('hex')}\n`);
	chmodSync(file, 0o600);
	return readFileSync(file, 'utf8').trim();
}

async function saveCredential(api: Api, body: Credential): Promise<string> {
	const all = await api<Array<Credential & { id: string }>>('/credentials');
	const known = all.find(({ name, type }) => name === body.name && type === body.type);
	const [method, path] = known ? ['PATCH', `/credentials/${known.id}`] : ['POST', '/credentials'];
	return (await api<{ id: string }>(path, { method, body })).id;
}

/** Saves a credential, and loads a shipped workflow with its nodes pointed at it. */
export async function importGuarded(
	api: Api,
	folder: string,
	file: string,
	credential: Credential,
): Promise<void> {
	const id = await saveCredential(api, credential);
	const text = readFileSync(packageFile('workflows', file), 'utf8');
	const withCredential = (key: string, value: object) => (key === credential.type ? { ...value, id } : value);
	await importOnce(api, folder, JSON.parse(text, withCredential) as Workflow);
}
