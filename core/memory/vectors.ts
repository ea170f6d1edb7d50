import { join } from 'node:path';
import type { Repo } from '../config/repo';
import { digest } from '../files/digest';
import { LoopError } from '../files/error';
import { namesIn, readJson, writeJson } from '../files/json';
import { inSlices } from '../files/pace';
import type { Match } from './ranking';
import { LONGEST_TEXT, type MemoryRecord } from './record';
import { wordingOf } from './terms';

const BATCH = 64;
const LEAST_SIMILARITY = 0.3;
/** The usual constant of reciprocal rank fusion. */
const RANK_OFFSET = 60;

export interface Embedder {
	/** Vectors of different models cannot be compared, so each has its own cache. */
	model: string;
	embedQuery(text: string): Promise<number[]>;
	embedDocuments(texts: string[]): Promise<number[][]>;
}

/** Base64 of 32-bit floats, by the digest of the text. */
type Batch = Record<string, string>;

function cosine(a: number[], packed: string): number {
	const b = new Float32Array(new Uint8Array(Buffer.from(packed, 'base64')).buffer);
	let [product, squareA, squareB] = [0, 0, 0];
	for (let at = 0; at < a.length; at++) {
		product += a[at] * b[at];
		squareA += a[at] * a[at];
		squareB += b[at] * b[at];
	}
	return product / Math.sqrt(squareA * squareB);
}

function cachedSimilarities(file: string, query: number[]): [string, number][] {
	try {
		return Object.entries(readJson<Batch>(file) ?? {}).map(([key, packed]) => [key, cosine(query, packed)]);
	} catch {
		// Its texts are embedded again.
		return [];
	}
}

async function embed(embedder: Embedder, texts: [key: string, text: string][], size: number): Promise<Batch> {
	const vectors = await embedder.embedDocuments(texts.map(([, text]) => text));
	if (vectors.length !== texts.length || vectors.some((vector) => vector.length !== size)) {
		const message = 'The embeddings model did not give one vector of the same size for each text';
		throw new LoopError('bad-embeddings', message, 'Check the embeddings node, or disconnect it.');
	}
	const pack = (vector: number[]) => Buffer.from(Float32Array.from(vector).buffer).toString('base64');
	return Object.fromEntries(texts.map(([key], at) => [key, pack(vectors[at])]));
}

/** The records close in meaning, the closest first. Only one batch of vectors is in memory at a time. */
export async function nearest(
	repo: Repo,
	records: MemoryRecord[],
	query: string,
	embedder: Embedder,
): Promise<Match[]> {
	const target = await embedder.embedQuery(query);
	const folder = join(repo.local, 'memory', 'vectors', digest(embedder.model, target.length));
	const similarities = new Map<string, number>();
	await inSlices(namesIn(folder), (name) => {
		for (const [key, value] of cachedSimilarities(join(folder, name), target)) similarities.set(key, value);
	});
	const keys: string[] = [];
	const unknown = new Map<string, string>();
	await inSlices(records, (record) => {
		const text = wordingOf(record).slice(0, LONGEST_TEXT);
		const key = digest(text);
		keys.push(key);
		if (!similarities.has(key)) unknown.set(key, text);
	});
	const queue = [...unknown];
	while (queue.length > 0) {
		const batch = await embed(embedder, queue.splice(0, BATCH), target.length);
		writeJson(join(folder, `${digest(Object.keys(batch))}.json`), batch);
		for (const [key, packed] of Object.entries(batch)) similarities.set(key, cosine(target, packed));
	}
	return records
		.map((record, at) => ({ record, score: similarities.get(keys[at])! }))
		.filter(({ score }) => score >= LEAST_SIMILARITY)
		.sort((a, b) => b.score - a.score);
}

/** Merges rankings by place alone, since their scores have no common scale. */
export function fuse(...rankings: Match[][]): Match[] {
	const scores = new Map<MemoryRecord, number>();
	for (const ranking of rankings) {
		ranking.forEach(({ record }, at) =>
			scores.set(record, (scores.get(record) ?? 0) + 1 / (RANK_OFFSET + at + 1)),
		);
	}
	return [...scores].map(([record, score]) => ({ record, score })).sort((a, b) => b.score - a.score);
}
