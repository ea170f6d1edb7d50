import type { IExecuteFunctions } from 'n8n-workflow';
import type { AgentCredentials } from '../../core/agents/request';
import { allowedRepo } from '../../core/config/allowed-repos';
import type { Repo } from '../../core/config/repo';
import { LoopError } from '../../core/files/error';
import { readCredentials } from './credentials';
import { isTool } from './tool';

/** An expression can put anything in a field, whatever its declared type. */
function asText(value: unknown, name: string): string {
	if (typeof value === 'object' && value !== null) {
		throw new LoopError('bad-field', `"${name}" holds a list or an object`, 'Give it plain text.');
	}
	return String(value ?? '').trim();
}

/** One input item, with the node's fields as they resolve for it. A dot in a name reaches into a collection. */
export class Item {
	readonly repo: Repo;

	constructor(
		readonly node: IExecuteFunctions,
		readonly index: number,
	) {
		this.repo = allowedRepo(this.text('repository') || asText(this.input('repo'), 'repo'));
	}

	private input(key: string): unknown {
		return this.node.getInputData()[this.index].json[key];
	}

	/** Fires when the execution is stopped or runs out of time. */
	get signal(): AbortSignal | undefined {
		return this.node.getExecutionCancelSignal();
	}

	text(name: string): string {
		return asText(this.node.getNodeParameter(name, this.index, ''), name);
	}

	/** A JSON field: text as it was typed, or whatever an expression gave. */
	json(name: string): unknown {
		return this.node.getNodeParameter(name, this.index, '');
	}

	/** A drop-down's value, or undefined where it is not set. */
	choice<const Choice extends string>(name: string, choices: readonly Choice[]): Choice | undefined {
		const value = this.text(name);
		const choice = choices.find((candidate) => candidate === value);
		if (choice || !value) return choice;
		throw new LoopError('bad-field', `"${name}" cannot be "${value}"`, `Use one of ${choices.join(', ')}.`);
	}

	/** A field that holds one entry per line, or a list. Blank entries keep their places. */
	allLines(name: string): string[] {
		const value = this.node.getNodeParameter(name, this.index, '');
		const entries: unknown[] = typeof value === 'string' ? value.split('\n') : [value].flat();
		return entries.map((entry) => asText(entry, name));
	}

	lines(name: string): string[] {
		return this.allLines(name).filter(Boolean);
	}

	/** The Card field, else the input's `card`: an id after a step, a whole card after Add or Retry. */
	card(): string {
		const given = this.input('card');
		const id = this.text('card') || asText((given as { id?: unknown } | undefined)?.id ?? given, 'card');
		if (id) return id;
		throw new LoopError(
			'card-not-named',
			'No card was chosen',
			'Choose one in the Card field, or give the input item a "card" field.',
		);
	}

	/** What a card that this item writes says of approval. One from a model always waits for a person. */
	get approval(): 'pending' | undefined {
		const isWanted = this.text('additionalFields.waitForApproval') === 'true';
		return isWanted || isTool(this.node.getNode()) ? 'pending' : undefined;
	}

	credentials(): Promise<AgentCredentials> {
		return readCredentials(this.node, this.index);
	}
}
