import { clickEnded } from './clicks.js';

const TOKEN = `token ${location.pathname}`;

let repo = '';

export const chooseRepo = (folder) => (repo = folder);
export const hasToken = () => sessionStorage.getItem(TOKEN) !== null;
export const keepToken = (token) => sessionStorage.setItem(TOKEN, token);

/** Moves the token out of the address bar, where a screen share would show it. */
export function takeTokenFromAddress() {
	const token = new URLSearchParams(location.hash.slice(1)).get('token');
	if (!token) return;
	keepToken(token);
	history.replaceState(null, '', location.pathname);
}

async function call(query, options) {
	const headers = { 'X-Agent-Loop-Token': sessionStorage.getItem(TOKEN), 'Content-Type': 'application/json' };
	const response = await fetch(`?${new URLSearchParams({ ...query, repo })}`, {
		...options,
		headers,
	}).catch(() => undefined);
	const reply = await response?.json().catch(() => undefined);
	await clickEnded();
	if (response?.ok && reply) return reply;
	if (response?.status === 401) sessionStorage.removeItem(TOKEN);
	throw new Error(reply?.error ?? 'n8n does not answer. What you see may be out of date.');
}

export const read = (data, query) => call({ data, ...query }, { signal: AbortSignal.timeout(30_000) });

export async function act(action, fields) {
	await call({}, { method: 'POST', body: JSON.stringify({ action, ...fields }) });
	dispatchEvent(new Event('acted'));
}
