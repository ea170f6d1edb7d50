import fs from 'node:fs';

const HEAD_BYTES = 8 * 2 ** 20;
const TAIL_BYTES = 8 * 2 ** 20;
const NEWLINE = 10;

/** A log that keeps the start and the end of its text. The start is written as it comes, the end on closing. */
export class BoundedLog {
	private readonly descriptor: number;
	private readonly ring = Buffer.allocUnsafe(TAIL_BYTES);
	private headBytes = 0;
	private laterBytes = 0;

	constructor(file: string) {
		this.descriptor = fs.openSync(file, 'a');
	}

	write(text: string): void {
		if (this.headBytes < HEAD_BYTES) {
			fs.appendFileSync(this.descriptor, text);
			this.headBytes += Buffer.byteLength(text);
			return;
		}
		const at = this.laterBytes % TAIL_BYTES;
		const size = Buffer.byteLength(text);
		this.laterBytes += size;
		if (at + size <= TAIL_BYTES) {
			this.ring.write(text, at);
			return;
		}
		const bytes = Buffer.from(text);
		for (let done = 0; done < size; ) done += bytes.copy(this.ring, (at + done) % TAIL_BYTES, done);
	}

	close(): void {
		if (this.laterBytes <= TAIL_BYTES) {
			fs.appendFileSync(this.descriptor, this.ring.subarray(0, this.laterBytes));
		} else {
			const at = this.laterBytes % TAIL_BYTES;
			const tail = Buffer.concat([this.ring.subarray(at), this.ring.subarray(0, at)]);
			const from = tail.subarray(0, 1024).indexOf(NEWLINE) + 1;
			const cut = this.laterBytes - TAIL_BYTES + from;
			fs.appendFileSync(this.descriptor, `\n[agent-loop: ${cut} bytes of output were cut here]\n`);
			fs.appendFileSync(this.descriptor, tail.subarray(from));
		}
		fs.closeSync(this.descriptor);
	}
}
