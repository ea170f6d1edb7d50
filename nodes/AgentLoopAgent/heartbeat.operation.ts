import { recordHeartbeat } from '../../core/agents/registration';
import type { Operation } from '../shared/operation';
import { agentField } from './fields';

export const heartbeat: Operation = {
	name: 'Heartbeat',
	value: 'heartbeat',
	action: 'Send a heartbeat for an agent',
	description: 'Note that a registered agent is alive. Without one for five minutes it is stale.',
	fields: [agentField],
	run: (item) => recordHeartbeat(item.repo, item.text('agent')),
};
