import {
	type IExecuteFunctions,
	type INodeType,
	type INodeTypeDescription,
	NodeConnectionTypes,
} from 'n8n-workflow';
import { agentCredentials } from '../shared/credentials';
import { loadOptions } from '../shared/drop-downs';
import { operationFields, runOperation } from '../shared/operation';
import { checkOut } from './check-out.operation';
import { discover } from './discover.operation';
import { dispatch } from './dispatch.operation';
import { handOff } from './hand-off.operation';
import { heartbeat } from './heartbeat.operation';
import { invoke } from './invoke.operation';
import { register } from './register.operation';
import { retry } from './retry.operation';
import { runs } from './runs.operation';

const operations = [dispatch, checkOut, discover, handOff, heartbeat, invoke, register, retry, runs];

export class AgentLoopAgent implements INodeType {
	description: INodeTypeDescription = {
		displayName: 'Agent Loop Agent',
		name: 'agentLoopAgent',
		icon: { light: 'file:../icons/agent.svg', dark: 'file:../icons/agent.dark.svg' },
		group: ['transform'],
		version: 1,
		subtitle: '={{"Agent: " + $parameter["operation"]}}',
		description:
			'Send Claude Code, Codex or another coding agent to a card or a task, and keep the registry of agents',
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
