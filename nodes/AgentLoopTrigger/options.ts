import type { INodeProperties, ITriggerFunctions } from 'n8n-workflow';

const POLL_SECONDS = 30;

export const optionsField: INodeProperties = {
	displayName: 'Options',
	name: 'options',
	type: 'collection',
	placeholder: 'Add Option',
	default: {},
	options: [
		{
			displayName: 'Poll Interval (Seconds)',
			name: 'pollSeconds',
			type: 'number',
			typeOptions: { minValue: 1 },
			default: 30,
			description:
				'How often to look at the board when no file event arrives, as on some mounted volumes. A look starts no execution unless there is something to do.',
		},
	],
};

export function pollSeconds(trigger: ITriggerFunctions): number {
	const seconds = Number(trigger.getNodeParameter('options.pollSeconds', POLL_SECONDS));
	return seconds > 0 ? seconds : POLL_SECONDS;
}
