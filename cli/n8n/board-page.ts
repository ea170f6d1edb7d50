import { join } from 'node:path';
import { importGuarded, secretKeptIn } from './guarded-workflow';
import type { Server } from './server';

const CREDENTIAL = { name: 'Agent Loop board', type: 'agentLoopBoardApi' };

/** Publishes the board page behind its token, and says how to reach it. */
export async function openBoardPage({ api, url }: Server, folder: string): Promise<string> {
	const file = join(folder, 'board.token');
	const token = secretKeptIn(file);
	await importGuarded(api, folder, 'board.json', { ...CREDENTIAL, data: { token } });

	const page = `${url}/webhook/agent-loop/board`;
	// A browser sends a fragment to no server. Output that is piped tends to end up in a log.
	return process.stdout.isTTY
		? `${page}#token=${encodeURIComponent(token)}`
		: `${page} with the token in ${file}`;
}
