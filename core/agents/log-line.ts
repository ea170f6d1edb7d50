import { parseObject } from './adapter';
import { adapterFor } from './adapters';

/** One line of a run's log, for a person. Undefined for a line that would tell them nothing. */
export function describeLogLine(adapter: string, line: string): string | undefined {
	const { describe } = adapterFor(adapter);
	const event = parseObject(line);
	try {
		if (describe && event) return describe(event);
	} catch {
		// An event of a shape that we do not know is shown as it is.
	}
	return line.trimEnd() || undefined;
}
