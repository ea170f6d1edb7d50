import { randomBytes } from 'node:crypto';
import { chmodSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { packageFile } from '../../core/files/package';
import { writeOnce } from '../../core/files/write';
import type { Api } from './api';
import type { Server } from './server';
import { importOnce, type Workflow } from './workflows';

const CREDENTIAL = { name: 'Agent Loop board', type: 'agentLoopBoardApi' };

/** The file is the truth, so deleting it changes the token at the next start. */
async function saveToken(api: Api, token: string): Promise<string> {
	const all = await api<Array<{ id: string; name: string; type: string }>>('/credentials');
	const known = all.find(({ name, type }) => name === CREDENTIAL.name && type === CREDENTIAL.type);
	const [method, path] = known ? ['PATCH', `/credentials/${known.id}`] : ['POST', '/credentials'];
	return (await api<{ id: string }>(path, { method, body: { ...CREDENTIAL, data: { token } } })).id;
}

/** Publishes the board page behind its token, and says how to reach it. */
export async function openBoardPage({ api, url }: Server, folder: string): Promise<string> {
	const file = join(folder, 'board.token');
	writeOnce(file, `${randomBytes(24).toString('hex')}\n`);
	chmodSync(file, 0o600);
	const token = readFileSync(file, 'utf8').trim();
	const id = await saveToken(api, token);
	const text = readFileSync(packageFile('workflows', 'board.json'), 'utf8');
	const withCredential = (key: string, value: object) => (key === CREDENTIAL.type ? { ...value, id } : value);
	await importOnce(api, folder, JSON.parse(text, withCredential) as Workflow);

	const page = `${url}/webhook/agent-loop/board`;
	// A browser sends a fragment to no server. Output that is piped tends to end up in a log.
	return process.stdout.isTTY
		? `${page}#token=${encodeURIComponent(token)}`
		: `${page} with the token in ${file}`;
}
