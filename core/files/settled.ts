import type { Stats } from 'node:fs';

/** A file changed within the clock's last tick could change again unseen, so nothing read from it is cached yet. */
export function isSettled({ ctimeMs }: Stats): boolean {
	return Math.abs(Date.now() - ctimeMs) > (ctimeMs % 1000 === 0 ? 2000 : 20);
}
