import type { INodeProperties } from 'n8n-workflow';

export const agentField: INodeProperties = {
	displayName: 'Agent Name or ID',
	name: 'agent',
	type: 'options',
	typeOptions: { loadOptionsMethod: 'agents', loadOptionsDependsOn: ['repository'] },
	default: '',
	required: true,
	description:
		'A built-in or registered agent, or one that has a file. Choose from the list, or specify an ID using an <a href="https://docs.n8n.io/code/expressions/">expression</a>.',
};

export const timeLimitField: INodeProperties = {
	displayName: 'Time Limit (Seconds)',
	name: 'timeLimit',
	type: 'number',
	typeOptions: { minValue: 0 },
	default: 0,
	description: "With 0, a retry keeps its limit, and a new run has the agent's own or else 300 seconds",
};
