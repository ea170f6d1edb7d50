import type {
	IExecuteFunctions,
	INodeExecutionData,
	INodeProperties,
	INodePropertyOptions,
} from 'n8n-workflow';
import { LoopError } from '../../core/files/error';
import { repositoryField } from './fields';
import type { Item } from './item';
import { forEachItem } from './item-loop';
import { refuseUnlessOpen } from './tool';

/** One entry of a node's Operation drop-down: its fields, and its one call into core. */
export interface Operation extends Required<Pick<INodePropertyOptions, 'name' | 'action' | 'description'>> {
	value: string;
	fields: INodeProperties[];
	/** Whether it starts or checks an agent, and so offers the agents' credentials. */
	usesAgents?: true;
	run(item: Item): Promise<object | undefined>;
}

/** A node's whole panel. The first operation is the default. */
export function operationFields(operations: Operation[]): INodeProperties[] {
	const chooser: INodeProperties = {
		displayName: 'Operation',
		name: 'operation',
		type: 'options',
		noDataExpression: true,
		options: operations
			.map(({ name, value, action, description }) => ({ name, value, action, description }))
			.sort((a, b) => a.name.localeCompare(b.name)),
		// n8n's linter recognises a default only in the form of a literal.
		default: `${operations[0].value}`,
	};
	const ownFields = operations.flatMap(({ value, fields }) =>
		fields.map((field) => ({
			...field,
			displayOptions: {
				...field.displayOptions,
				show: { operation: [value], ...field.displayOptions?.show },
			},
		})),
	);
	return [chooser, repositoryField, ...ownFields];
}

export async function runOperation(
	node: IExecuteFunctions,
	operations: Operation[],
): Promise<INodeExecutionData[][]> {
	const results = await forEachItem(node, (item) => {
		const chosen = item.text('operation');
		const operation = operations.find(({ value }) => value === chosen);
		if (operation) {
			refuseUnlessOpen(node.getNode(), operation);
			return operation.run(item);
		}
		throw new LoopError(
			'unknown-operation',
			`This node has no operation "${chosen}"`,
			'Choose another, or update n8n-nodes-agent-loop if the workflow was made with a newer release.',
		);
	});
	return [results];
}
