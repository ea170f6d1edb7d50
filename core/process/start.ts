import { randomInt } from 'node:crypto';
import { fence } from '../files/lock';
import { askDeputy, needsDeputy } from './deputy';
import { isJobStarted, type Job, type Orders } from './job';
import { knownSecrets, secretsIn } from './secrets';
import { spawnSupervisor } from './spawn-supervisor';

/** Starts a job under a detached supervisor, in a folder that exists. Asking again does nothing. */
export async function startJob(folder: string, job: Job, input?: string): Promise<void> {
	if (isJobStarted(folder)) return;
	fence();
	const mark = randomInt(2 ** 30, 2 ** 31);
	const orders: Orders = { ...job, mark, secrets: [...knownSecrets(), ...secretsIn(job.env)] };
	if (needsDeputy()) await askDeputy({ kind: 'supervise', folder, orders, input });
	else spawnSupervisor(folder, orders, input);
}
