import { CHECK_OUT_STATES, checkOutAgent } from '../../core/agents/registration';
import type { Operation } from '../shared/operation';
import { agentField } from './fields';

export const checkOut: Operation = {
	name: 'Check Out',
	value: 'checkOut',
	action: 'Check an agent out',
	description: 'Note in the registry that an agent has finished',
	fields: [
		agentField,
		{
			displayName: 'Status',
			name: 'status',
			type: 'options',
			options: [
				{ name: 'Completed', value: 'completed' },
				{ name: 'Expired', value: 'expired' },
				{ name: 'Failed', value: 'failed' },
				{ name: 'Handed Off', value: 'handed_off' },
				{ name: 'Paused', value: 'paused' },
			],
			default: 'completed',
			description: 'How its work ended',
		},
	],
	run: (item) => checkOutAgent(item.repo, item.text('agent'), item.choice('status', CHECK_OUT_STATES)),
};
