import { EventEmitter } from 'node:events';
import { statSync } from 'node:fs';
import { basename } from 'node:path';
import { eventOrLater } from '../files/event-or-later';
import { HOST, isKnownDead } from '../files/host';
import { readJson } from '../files/json';
import { watchFolders } from '../files/watch-folders';
import { Descendants } from './descendants';
import { claimJob, type Ending, jobFiles, type Owner, recordEnding, stopJob } from './job';
import type { ProcessId } from './table';

const STALE_MS = 30_000;
/** Clocks differ between hosts and jump when a laptop wakes, so we also watch a stale heartbeat ourselves. */
const CONFIRM_MS = 5_000;
const NOBODY = 0;

async function declareLost(folder: string): Promise<Ending> {
	// With these two files in place, a supervisor that was only slow or frozen does no more.
	const owner = claimJob(folder, NOBODY, NOBODY);
	stopJob(folder);
	if (owner.host === HOST && owner.mark !== NOBODY) {
		const recorded = readJson<{ processes: ProcessId[] }>(jobFiles(folder).processes);
		await new Descendants(owner.mark, recorded?.processes).end();
	}
	const seconds = Math.max(0, lastSignOfLife(folder, owner) - owner.at) / 1000;
	return recordEnding(folder, { ended: 'lost', exitCode: null, seen: [], lastLine: '', seconds });
}

function lastSignOfLife(folder: string, owner?: Owner): number {
	return statSync(jobFiles(folder).heartbeat, { throwIfNoEntry: false })?.mtimeMs ?? owner?.at ?? 0;
}

/** Waits until a job and all its processes have ended. Any process may wait, any number of times. */
export async function awaitJob(folder: string, signal?: AbortSignal): Promise<Ending> {
	const ending = basename(jobFiles(folder).ending);
	const changes = new EventEmitter();
	const folders = watchFolders((name) => name === ending && changes.emit(ending));
	const pause = (milliseconds: number) => eventOrLater(changes, ending, milliseconds);
	folders.cover([folder]);
	return await lookUntilEnded(folder, pause, signal).finally(() => folders.cover([]));
}

async function lookUntilEnded(
	folder: string,
	pause: (milliseconds: number) => Promise<void>,
	signal?: AbortSignal,
): Promise<Ending> {
	const files = jobFiles(folder);
	const began = performance.now();
	let beat = { at: 0, noticed: began };
	let isStopping = false;
	for (;;) {
		const owner = readJson<Owner>(files.owner);
		// Asked before the ending is read, since a supervisor writes that and then exits.
		const isDead = owner !== undefined && isKnownDead(owner.host, owner.pid);
		const ending = readJson<Ending>(files.ending);
		if (ending) return ending;
		const now = performance.now();
		const at = lastSignOfLife(folder, owner);
		if (at !== beat.at) beat = { at, noticed: now };
		const isStale = Math.abs(Date.now() - at) > STALE_MS && now - beat.noticed > CONFIRM_MS;
		if (isDead || isStale) return await declareLost(folder);
		if (signal?.aborted && !isStopping) {
			stopJob(folder);
			isStopping = true;
		}
		await pause(Math.min(100 + (now - began) / 20, 250));
	}
}
