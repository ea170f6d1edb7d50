import {
	type IExecuteFunctions,
	type INodeType,
	type INodeTypeDescription,
	NodeConnectionTypes,
} from 'n8n-workflow';
import { agentCredentials } from '../shared/credentials';
import { loadOptions } from '../shared/drop-downs';
import { operationFields, runOperation } from '../shared/operation';
import { dispatch } from './dispatch.operation';
import { handOff } from './hand-off.operation';

const operations = [dispatch, handOff];

export class AgentLoopAgent implements INodeType {
	description: INodeTypeDescription = {
		displayName: 'Agent Loop Agent',
		name: 'agentLoopAgent',
		icon: { light: 'file:../icons/agent.svg', dark: 'file:../icons/agent.dark.svg' },
		group: ['transform'],
		version: 1,
		subtitle: '={{"Agent: " + $parameter["operation"]}}',
		description: 'Send Claude Code, Codex or another coding agent to implement or review a card',
		defaults: { name: 'Agent Loop Agent' },
		usableAsTool: true,
		inputs: [NodeConnectionTypes.Main],
		outputs: [NodeConnectionTypes.Main],
		credentials: agentCredentials(operations),
		properties: operationFields(operations),
	};

	methods = { loadOptions };

	async execute(this: IExecuteFunctions) {
		return await runOperation(this, operations);
	}
}
