import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import { Socket } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';

/** Real pipes. Node's own are sockets, on which a script's `> /dev/stderr` fails. */
export function openPipes(count: number): { reader: Socket; writer: number }[] {
	const folder = fs.mkdtempSync(join(tmpdir(), 'agent-loop-pipes-'));
	try {
		const names = Array.from({ length: count }, (_, index) => join(folder, String(index)));
		execFileSync('mkfifo', names);
		return names.map((name) => {
			const fd = fs.openSync(name, fs.constants.O_RDONLY | fs.constants.O_NONBLOCK);
			return { writer: fs.openSync(name, 'w'), reader: new Socket({ fd, writable: false }) };
		});
	} finally {
		fs.rmSync(folder, { recursive: true });
	}
}
