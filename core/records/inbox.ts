import { randomBytes } from 'node:crypto';
import { join } from 'node:path';
import type { Repo } from '../config/repo';
import { explain } from '../files/error';
import { namesIn, readJson, writeJson } from '../files/json';
import { schemaFaults } from './schema';
import { now } from './time';

/** `.agent/inbox/IM-*.json`. */
export interface Message {
	schema_version: 1;
	message_id: string;
	type: 'information' | 'request' | 'handoff' | 'decision_request' | 'alert';
	status: 'unread' | 'read' | 'acknowledged' | 'archived';
	sender_id: string;
	recipient_ids: string[];
	subject: string;
	body: string;
	task_id?: string | null;
	created_at: string;
	updated_at: string;
}

export interface NewMessage {
	type: Message['type'];
	from: string;
	to: string[];
	subject: string;
	body: string;
	task?: string;
}

const LONGEST_SUBJECT = 200;
const LONGEST_BODY = 4000;

const text = { type: 'string' };
const faultsOf = schemaFaults({
	type: 'object',
	required: ['message_id', 'status', 'recipient_ids', 'subject', 'created_at'],
	properties: { recipient_ids: { type: 'array', items: text }, subject: text, created_at: text },
});

const inboxFolder = (repo: Repo) => join(repo.agentHome, 'inbox');
const messageFile = (repo: Repo, id: string) => join(inboxFolder(repo), `${id}.json`);

function cut(whole: string, most: number): string {
	const characters = [...whole];
	return characters.length > most ? `${characters.slice(0, most - 1).join('')}…` : whole;
}

/** The format bounds the subject and the body, so anything long belongs in a file that the body names. */
export function sendMessage(repo: Repo, { type, from, to, subject, body, task }: NewMessage): Message {
	const at = now();
	const message: Message = {
		schema_version: 1,
		message_id: `IM-${at.replace(/\D/g, '')}-${randomBytes(3).toString('hex')}`,
		type,
		status: 'unread',
		sender_id: from,
		recipient_ids: [...new Set(to)],
		subject: cut(subject.replace(/\s+/g, ' ').trim() || type, LONGEST_SUBJECT),
		body: cut(body, LONGEST_BODY),
		task_id: task ?? null,
		created_at: at,
		updated_at: at,
	};
	writeJson(messageFile(repo, message.message_id), message);
	return message;
}

/** Recipients edit these files, so one that is broken gives the reason and stops nothing. */
function readMessage(file: string): Message | string {
	try {
		const message = readJson<Message>(file);
		return faultsOf(message).join('; ') || message!;
	} catch (error) {
		return explain(error, file).message;
	}
}

/** The messages for one recipient, or for all, oldest first. */
export function readInbox(repo: Repo, recipient?: string) {
	const messages: Message[] = [];
	const problems: Array<{ file: string; reason: string }> = [];
	for (const name of namesIn(inboxFolder(repo)).filter((entry) => /^IM-.*\.json$/.test(entry))) {
		const file = join(inboxFolder(repo), name);
		const read = readMessage(file);
		if (typeof read === 'string') problems.push({ file, reason: read });
		else if (!recipient || read.recipient_ids.some((id) => id === recipient || id === 'broadcast'))
			messages.push(read);
	}
	return { messages: messages.sort((a, b) => a.created_at.localeCompare(b.created_at)), problems };
}

/** Does nothing to a message that is gone or broken. */
export function markMessage(repo: Repo, id: string, status: Exclude<Message['status'], 'unread'>): void {
	const file = messageFile(repo, id);
	const message = readMessage(file);
	if (typeof message === 'string') return;
	const at = now();
	writeJson(file, { ...message, status, updated_at: at, [`${status}_at`]: at });
}
