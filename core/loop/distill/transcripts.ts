import { createReadStream, statSync } from 'node:fs';
import { homedir } from 'node:os';
import { basename, join } from 'node:path';
import { createInterface } from 'node:readline';
import { parseObject } from '../../agents/adapter';
import type { Repo } from '../../config/repo';
import { isWithin } from '../../files/bounds';
import { LoopError } from '../../files/error';
import { namesIn } from '../../files/json';
import { filesUnder } from './files-under';
import type { Lead, Source } from './source';
import { fieldsOf, lineReader } from './transcript-lines';

/** With `project`, it reads no further than the line that shows the transcript to be another project's. */
export async function readTranscript(file: string, project?: string): Promise<Source | undefined> {
	const passagesOf = lineReader();
	const passages: string[] = [];
	let session: unknown;
	let changedAt = 0;
	let isOurs = project === undefined;
	let [hasText, hasEvent] = [false, false];
	const input = createReadStream(file, 'utf8');
	try {
		for await (const text of createInterface({ input, crlfDelay: Infinity })) {
			// A line that was cut off is no object.
			const line = fieldsOf(parseObject(text.trim()));
			hasText ||= /\S/.test(text);
			hasEvent ||= 'type' in line;
			const meta = fieldsOf(line.type === 'session_meta' && line.payload);
			const cwd = line.cwd ?? meta.cwd;
			if (!isOurs && typeof cwd === 'string' && !(isOurs = isWithin(project!, cwd))) return undefined;
			session ??= line.sessionId ?? line.session_id ?? line.thread_id ?? meta.id;
			changedAt = Date.parse(String(line.timestamp)) || changedAt;
			passages.push(...passagesOf(line));
		}
	} finally {
		input.destroy();
	}
	if (!isOurs) return undefined;
	if (hasText && !hasEvent) {
		throw new LoopError(
			'bad-source',
			`${file} is not a transcript of Claude Code or Codex`,
			'Give it as the CLI wrote it: in UTF-8, with one JSON object a line.',
		);
	}
	return {
		name: `transcript ${basename(file)}`,
		key: `transcript ${session ?? file}`,
		changedAt: changedAt || statSync(file).mtimeMs,
		passages,
	};
}

const logsIn = (repo: Repo, folder: string): Lead[] =>
	filesUnder(folder)
		.filter((file) => file.endsWith('.jsonl'))
		.map((file) => ({ name: file, read: () => readTranscript(file, repo.root) }));

/** Claude Code names a folder after the working directory, in a way that two projects can share. */
export function claudeLogs(repo: Repo): Lead[] {
	const projects = join(process.env.CLAUDE_CONFIG_DIR || join(homedir(), '.claude'), 'projects');
	const ours = repo.root.replace(/[^a-zA-Z0-9]/g, '-').slice(0, 200);
	return namesIn(projects).flatMap((name) =>
		name.startsWith(ours) ? logsIn(repo, join(projects, name)) : [],
	);
}

export const codexLogs = (repo: Repo): Lead[] =>
	logsIn(repo, join(process.env.CODEX_HOME || join(homedir(), '.codex'), 'sessions'));
