import type { Document, YAMLMap, YAMLSeq } from 'yaml';
import { lockPath, type Repo } from '../config/repo';
import { LoopError } from '../files/error';
import { yaml } from '../files/libraries';
import { withLock } from '../files/lock';
import { editText } from '../files/text';
import { writeOnce } from '../files/write';
import { maskSecrets } from '../process/secrets';
import { now } from '../records/time';
import { readProfiles } from './profiles';
import { LARGEST_REGISTRY, readRegistry, type Registered, registryFile, withoutEmpty } from './registry';

export const CHECK_OUT_STATES = ['completed', 'failed', 'paused', 'handed_off', 'expired'] as const;

const EMPTY = 'schema_version: 1\nagents: []\nevent_log: []\n';

function append(document: Document, key: string, value: object): YAMLMap {
	if (!yaml().isSeq(document.get(key))) document.set(key, document.createNode([]));
	const list = document.get(key) as YAMLSeq;
	const entry = document.createNode(value) as YAMLMap;
	list.flow = false;
	list.add(entry);
	return entry;
}

function entryOf(document: Document, record: Registered): YAMLMap {
	const { isMap, isSeq } = yaml();
	const id = record.agent_id;
	const agents = document.get('agents');
	if (isMap(agents)) {
		if (!isMap(agents.get(id))) agents.set(id, document.createNode(record));
		return agents.get(id) as YAMLMap;
	}
	const entries = isSeq(agents) ? agents.items.filter((item): item is YAMLMap => isMap(item)) : [];
	const found = entries.findLast((entry) => (entry.get('agent_id') ?? entry.get('id')) === id);
	return found ?? append(document, 'agents', record);
}

function setAll(document: Document, entry: YAMLMap, changes: object): void {
	for (const [key, value] of Object.entries(withoutEmpty(changes))) {
		const present = entry.get(key);
		if (yaml().isMap(present) && value?.constructor === Object) setAll(document, present, value);
		else entry.set(key, typeof value === 'object' ? document.createNode(value) : value);
	}
}

/** Edits the document in place, so that comments and foreign keys stay. */
function change(
	repo: Repo,
	id: string,
	changesTo: (record?: Registered) => Partial<Registered>,
	event?: string,
): Promise<{ agent: Registered }> {
	const file = registryFile(repo);
	return withLock(lockPath(repo, 'registry'), () => {
		const before = readRegistry(repo).agents.get(id);
		const changes = changesTo(before);
		const edit = (text: string) => {
			const document: Document = yaml().parseDocument(text);
			setAll(document, entryOf(document, before ?? { agent_id: id }), changes);
			const log = document.get('event_log');
			if (event && log !== undefined && log !== null && !yaml().isSeq(log))
				throw new LoopError('bad-registry', `${file}: event_log is not a list`, 'Make it one, or remove it.');
			if (event) append(document, 'event_log', { at: now(), event, agent_id: id, status: changes.status });
			return document.toString({ lineWidth: 0, flowCollectionPadding: false });
		};
		writeOnce(file, EMPTY);
		editText(file, edit, LARGEST_REGISTRY);
		const { agents, problems } = readRegistry(repo);
		const agent = agents.get(id);
		if (agent) return { agent };
		throw new LoopError('bad-agent', problems.map(({ reason }) => reason).join(' '), '');
	});
}

function requireRegistered(id: string, record?: Registered): Registered {
	if (record) return record;
	throw new LoopError('unknown-agent', `No agent "${id}" is registered`, 'Use `agent register` first.');
}

/** Registering again changes only the fields that are given. */
export async function registerAgent(repo: Repo, { agent_id: id, external = {}, ...fields }: Registered) {
	if (!/^[\p{L}\p{N}][\p{L}\p{N}._@-]{0,99}$/u.test(id)) {
		const advice = 'Use up to 100 letters, digits, dots and dashes.';
		throw new LoopError('bad-agent', `"${id}" cannot be an agent's id`, advice);
	}
	const given = JSON.stringify([fields, external]);
	if (maskSecrets(given) !== given) {
		const advice = 'Name its variable or file in a credential reference instead.';
		throw new LoopError('secret', `${id} was not registered: one of its fields holds a secret`, advice);
	}
	const how = withoutEmpty(external);
	const changesTo = () => ({
		schema_version: 1,
		...fields,
		role: fields.role ?? readProfiles(repo).profiles.find((known) => known.id === id)?.role ?? 'implementer',
		external: Object.keys(how).length > 0 ? how : undefined,
		status: 'running',
		started_at: now(),
		last_heartbeat: now(),
	});
	return await change(repo, id, changesTo, 'register');
}

/** Heartbeats stay out of `event_log`, which they would flood. */
export function recordHeartbeat(repo: Repo, id: string) {
	return change(repo, id, (before) => {
		const { status = 'running' } = requireRegistered(id, before);
		if (['running', 'stale', 'paused'].includes(status)) return { status: 'running', last_heartbeat: now() };
		throw new LoopError('checked-out', `${id} has checked out, as ${status}`, 'Register it again.');
	});
}

export function checkOutAgent(
	repo: Repo,
	id: string,
	status: (typeof CHECK_OUT_STATES)[number] = 'completed',
) {
	return change(repo, id, (before) => requireRegistered(id, before) && { status }, 'check_out');
}
