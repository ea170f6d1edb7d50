import { setImmediate as nextTurn } from 'node:timers/promises';

const SLICE_MS = 15;

/** A long synchronous loop, in slices, since n8n serves everything from one event loop. */
export async function inSlices<T>(items: Iterable<T>, work: (item: T) => void): Promise<void> {
	let sliceEnd = Date.now() + SLICE_MS;
	for (const item of items) {
		work(item);
		if (Date.now() < sliceEnd) continue;
		await nextTurn();
		sliceEnd = Date.now() + SLICE_MS;
	}
}
