import type { EventEmitter } from 'node:events';

/** The pause between two looks, cut short by an event that may never come. */
export function eventOrLater(events: EventEmitter, name: string, milliseconds: number): Promise<void> {
	return new Promise((resolve) => {
		const wake = () => {
			clearTimeout(timer);
			events.off(name, wake);
			resolve();
		};
		const timer = setTimeout(wake, milliseconds);
		events.on(name, wake);
	});
}
