/**
 * Fires on Ctrl-C, a kill or a closed terminal, and keeps the process alive to end what it started:
 * an agent would otherwise work on, and go on spending. Under npm, Ctrl-C arrives twice.
 */
export function interruption(): AbortSignal {
	const controller = new AbortController();
	for (const name of ['SIGINT', 'SIGTERM', 'SIGHUP']) process.on(name, () => controller.abort());
	return controller.signal;
}
