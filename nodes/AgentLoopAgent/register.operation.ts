import { registerAgent } from '../../core/agents/registration';
import type { Operation } from '../shared/operation';

export const register: Operation = {
	name: 'Register',
	value: 'register',
	action: 'Register an agent',
	description: 'Enter an agent in the registry, or update it',
	fields: [
		{
			displayName: 'Agent ID',
			name: 'agentId',
			type: 'string',
			required: true,
			default: '',
			description: 'A new or an existing ID',
		},
		{
			displayName: 'Role',
			name: 'role',
			type: 'string',
			default: '',
			description: 'Such as implementer or reviewer',
		},
		{
			displayName: 'Capabilities',
			name: 'capabilities',
			type: 'string',
			typeOptions: { rows: 3 },
			default: '',
			description: 'One on each line',
		},
		{
			displayName: 'Additional Fields',
			name: 'more',
			type: 'collection',
			placeholder: 'Add Field',
			default: {},
			options: [
				{
					displayName: 'Adapter Type',
					name: 'adapter',
					type: 'string',
					default: '',
					description: 'One of claude-code, codex, custom and manual, or another type',
				},
				{
					displayName: 'Command',
					name: 'command',
					type: 'string',
					default: '',
					description: 'How to run it',
				},
				{
					displayName: 'Config Reference',
					name: 'configRef',
					type: 'string',
					default: '',
					description: 'A file of further settings',
				},
				{
					displayName: 'Credential Reference',
					name: 'credentialRef',
					type: 'string',
					default: '',
					description: 'The name of a file in .agent/agents/credentials',
				},
				{
					displayName: 'Description',
					name: 'description',
					type: 'string',
					default: '',
					description: 'What it is for',
				},
				{
					displayName: 'Mission',
					name: 'mission',
					type: 'string',
					default: '',
					description: 'Its current mission',
				},
				{
					displayName: 'Model',
					name: 'model',
					type: 'string',
					default: '',
					description: 'The model that it uses',
				},
				{
					displayName: 'Owned Files',
					name: 'owns',
					type: 'string',
					typeOptions: { rows: 3 },
					default: '',
					description: 'One on each line',
				},
				{
					displayName: 'Session',
					name: 'session',
					type: 'string',
					default: '',
					description: 'Its current session',
				},
				{
					displayName: 'Task',
					name: 'task',
					type: 'string',
					default: '',
					description: 'Its current task',
				},
			],
		},
	],
	run: (item) => {
		const text = (name: string) => item.text(name) || undefined;
		const list = (name: string) => (item.lines(name).length > 0 ? item.lines(name) : undefined);
		return registerAgent(item.repo, {
			agent_id: item.text('agentId'),
			role: text('role'),
			capabilities: list('capabilities'),
			description: text('more.description'),
			model: text('more.model'),
			task_id: text('more.task'),
			mission_id: text('more.mission'),
			session_id: text('more.session'),
			owned_files: list('more.owns'),
			external: {
				adapter_type: text('more.adapter'),
				command: text('more.command'),
				config_ref: text('more.configRef'),
				credential_ref: text('more.credentialRef'),
			},
		});
	},
};
