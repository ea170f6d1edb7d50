import {
	type INodeType,
	type INodeTypeDescription,
	type ITriggerFunctions,
	NodeConnectionTypes,
} from 'n8n-workflow';
import { loadOptions } from '../shared/drop-downs';
import { repositoryField } from '../shared/fields';
import { emitDueStepsOnce, optionsField, watchDueSteps } from './step-due';

export class AgentLoopTrigger implements INodeType {
	description: INodeTypeDescription = {
		displayName: 'Agent Loop Trigger',
		name: 'agentLoopTrigger',
		icon: { light: 'file:../icons/trigger.svg', dark: 'file:../icons/trigger.dark.svg' },
		group: ['trigger'],
		version: 1,
		subtitle: 'Trigger',
		description: 'Starts the workflow when a task card has a step due',
		defaults: { name: 'Agent Loop Trigger' },
		activationMessage: 'Cards on the board will now be picked up as their steps fall due.',
		inputs: [],
		outputs: [NodeConnectionTypes.Main],
		properties: [
			{
				displayName: 'Trigger On',
				name: 'on',
				type: 'options',
				noDataExpression: true,
				options: [
					{
						name: 'Step Due',
						value: 'stepDue',
						description: 'Start one execution for each card that is ready for its next step',
					},
				],
				default: 'stepDue',
			},
			{ ...repositoryField, typeOptions: { loadOptionsMethod: 'repositoriesOrAll' } },
			optionsField,
		],
	};

	methods = { loadOptions };

	async trigger(this: ITriggerFunctions) {
		if (this.getMode() === 'manual') return { manualTriggerFunction: () => emitDueStepsOnce(this) };
		return { closeFunction: watchDueSteps(this) };
	}
}
