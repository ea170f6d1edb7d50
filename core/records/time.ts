function localIso(moment: Date): string {
	return new Date(moment.getTime() - moment.getTimezoneOffset() * 60_000).toISOString();
}

/** `2026-08-19`, by this machine's clock. */
export const localDate = (moment = new Date()): string => localIso(moment).slice(0, 10);

/** `2026-08-19 10:05`, by this machine's clock. */
export const localMinute = (moment = new Date()): string => localIso(moment).slice(0, 16).replace('T', ' ');

export const now = (): string => new Date().toISOString();
