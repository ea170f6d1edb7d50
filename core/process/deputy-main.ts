// The main module of the deputy's process.
import { explain } from '../files/error';
import { collect } from './collect';
import type { Reply, Request } from './deputy';
import { faultOf } from './job';
import { spawnSupervisor } from './spawn-supervisor';

const running = new Map<number, AbortController>();

async function answer({ id, errand }: Request): Promise<void> {
	if (!errand) return running.get(id)?.abort();
	const stop = new AbortController();
	const reply: Reply = { id };
	running.set(id, stop);
	try {
		if (errand.kind === 'supervise') spawnSupervisor(errand.folder, errand.orders, errand.input);
		else reply.finished = await collect(errand.argv, { ...errand.options, signal: stop.signal });
	} catch (error) {
		reply.fault = faultOf(explain(error));
	}
	running.delete(id);
	process.send!(reply);
}

process.on('message', answer);
process.on('disconnect', () => process.exit());
