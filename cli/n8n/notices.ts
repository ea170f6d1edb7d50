import { chmodSync } from 'node:fs';
import { join } from 'node:path';
import { removeFile, writeAtomic } from '../../core/files/write';
import { importGuarded, secretKeptIn } from './guarded-workflow';
import type { Server } from './server';

const CREDENTIAL = { name: 'Agent Loop notices', type: 'httpHeaderAuth' };
const HEADER = 'X-Agent-Loop-Secret';

// `notify-agent.sh` reads these two.
const secretFile = (folder: string) => join(folder, 'notify.secret');
const urlFile = (folder: string) => join(folder, 'notify.url');

/** Publishes `/webhook/agent-loop` behind a shared secret. */
export async function openNotices({ api, url }: Server, folder: string): Promise<void> {
	const data = { name: HEADER, value: secretKeptIn(secretFile(folder)) };
	await importGuarded(api, folder, 'notify.json', { ...CREDENTIAL, data });
	writeAtomic(urlFile(folder), `${url}/webhook/agent-loop\n`);
	chmodSync(urlFile(folder), 0o600);
}

/** Whatever takes the port next must not be sent the secret. */
export const closeNotices = (folder: string): void => removeFile(urlFile(folder));
