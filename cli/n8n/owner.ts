import { randomBytes } from 'node:crypto';
import { chmodSync } from 'node:fs';
import { join } from 'node:path';
import { hashSync } from 'bcryptjs';
import { LoopError } from '../../core/files/error';
import { readJson } from '../../core/files/json';
import { writeOnce } from '../../core/files/write';

/** The account that signs in to one repository's n8n. */
export interface Owner {
	email: string;
	password: string;
	/** Kept, since a new hash of the same password would end the user's browser session. */
	passwordHash: string;
}

export const ownerFile = (folder: string) => join(folder, 'owner.json');

function createOwner(file: string): void {
	const password = randomBytes(12).toString('hex');
	const owner = {
		version: 1,
		email: 'owner@agent-loop.localhost',
		password,
		passwordHash: hashSync(password),
	};
	writeOnce(file, `${JSON.stringify(owner, null, '\t')}\n`);
	chmodSync(file, 0o600);
}

export function ensureOwner(folder: string): Owner {
	const file = ownerFile(folder);
	if (readJson(file) === undefined) createOwner(file);
	const { email, password, passwordHash } = readJson<Partial<Owner> | null>(file) ?? {};
	if (email && password && passwordHash) return { email, password, passwordHash };
	throw new LoopError('bad-owner', `${file} is incomplete`, 'Delete it to get a new password.');
}
