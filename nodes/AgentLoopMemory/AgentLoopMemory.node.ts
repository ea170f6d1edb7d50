import {
	type IExecuteFunctions,
	type INodeType,
	type INodeTypeDescription,
	NodeConnectionTypes,
} from 'n8n-workflow';
import { agentCredentials } from '../shared/credentials';
import { loadOptions } from '../shared/drop-downs';
import { operationFields, runOperation } from '../shared/operation';
import { distill } from './distill.operation';
import { forget } from './forget.operation';
import { importRecords } from './import.operation';
import { list } from './list.operation';
import { recall } from './recall.operation';
import { addRecord } from './add-record.operation';
import { getRecord } from './get-record.operation';
import { listRecords } from './list-records.operation';
import { updateRecord } from './update-record.operation';

const operations = [
	recall,
	distill,
	importRecords,
	list,
	forget,
	addRecord,
	updateRecord,
	listRecords,
	getRecord,
];

export class AgentLoopMemory implements INodeType {
	description: INodeTypeDescription = {
		displayName: 'Agent Loop Memory',
		name: 'agentLoopMemory',
		icon: { light: 'file:../icons/memory.svg', dark: 'file:../icons/memory.dark.svg' },
		group: ['transform'],
		version: 1,
		subtitle: '={{"Memory: " + $parameter["operation"]}}',
		description: 'Keep and search what earlier work in a repository has taught',
		defaults: { name: 'Agent Loop Memory' },
		usableAsTool: true,
		inputs: [
			NodeConnectionTypes.Main,
			{
				type: NodeConnectionTypes.AiEmbedding,
				displayName: 'Embeddings',
				required: false,
				maxConnections: 1,
			},
		],
		outputs: [NodeConnectionTypes.Main],
		credentials: agentCredentials(operations),
		properties: operationFields(operations),
	};

	methods = { loadOptions };

	async execute(this: IExecuteFunctions) {
		return await runOperation(this, operations);
	}
}
