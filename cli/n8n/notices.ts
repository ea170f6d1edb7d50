import { randomBytes } from 'node:crypto';
import { chmodSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { packageFile } from '../../core/files/package';
import { removeFile, writeAtomic, writeOnce } from '../../core/files/write';
import type { Api } from './api';
import type { Server } from './server';
import { importOnce, type Workflow } from './workflows';

const CREDENTIAL = { name: 'Agent Loop notices', type: 'httpHeaderAuth' };
const HEADER = 'X-Agent-Loop-Secret';

// `notify-agent.sh` reads these two.
const secretFile = (folder: string) => join(folder, 'notify.secret');
const urlFile = (folder: string) => join(folder, 'notify.url');

function ensureSecret(folder: string): string {
	const file = secretFile(folder);
	writeOnce(file, `${randomBytes(24).toString('hex')}\n`);
	chmodSync(file, 0o600);
	return readFileSync(file, 'utf8').trim();
}

/** The file is the truth, so deleting it changes the secret at the next start. */
async function saveCredential(api: Api, secret: string): Promise<string> {
	const body = { ...CREDENTIAL, data: { name: HEADER, value: secret } };
	const all = await api<Array<{ id: string; name: string; type: string }>>('/credentials');
	const known = all.find(({ name, type }) => name === CREDENTIAL.name && type === CREDENTIAL.type);
	const saved = known
		? api<{ id: string }>(`/credentials/${known.id}`, { method: 'PATCH', body })
		: api<{ id: string }>('/credentials', { method: 'POST', body });
	return (await saved).id;
}

/** Publishes `/webhook/agent-loop` behind a shared secret. */
export async function openNotices({ api, url }: Server, folder: string): Promise<void> {
	const id = await saveCredential(api, ensureSecret(folder));
	const text = readFileSync(packageFile('workflows', 'notify.json'), 'utf8');
	const withCredential = (key: string, value: object) => (key === CREDENTIAL.type ? { ...value, id } : value);
	await importOnce(api, folder, JSON.parse(text, withCredential) as Workflow);
	writeAtomic(urlFile(folder), `${url}/webhook/agent-loop\n`);
	chmodSync(urlFile(folder), 0o600);
}

/** Whatever takes the port next must not be sent the secret. */
export const closeNotices = (folder: string): void => removeFile(urlFile(folder));
