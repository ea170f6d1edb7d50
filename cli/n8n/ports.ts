import { createServer, type AddressInfo } from 'node:net';
import { LoopError } from '../../core/files/error';

export const LOOPBACK = '127.0.0.1';
const USUAL_PORT = 5678;

/** Gives the port if it can be listened on. For 0, gives one that the system chose. */
function tryPort(port: number): Promise<number | undefined> {
	return new Promise((resolve) => {
		const server = createServer().on('error', () => resolve(undefined));
		server.listen(port, LOOPBACK, () => {
			const given = (server.address() as AddressInfo).port;
			server.close(() => resolve(given));
		});
	});
}

export function portTaken(port: number): LoopError {
	return new LoopError(
		'port-taken',
		`Port ${port} is in use, or is not open to this user`,
		'Give another with --port, or leave --port out to get a free one.',
	);
}

/** The wanted port or an error; with none wanted, any free one. */
export async function freePort(wanted = 0): Promise<number> {
	const port = await tryPort(wanted);
	if (port === undefined) throw portTaken(wanted);
	return port;
}

export async function usualOrFreePort(): Promise<number> {
	return (await tryPort(USUAL_PORT)) ?? (await freePort());
}
