import type { INodeProperties } from 'n8n-workflow';

export const repositoryField: INodeProperties = {
	displayName: 'Repository Name or ID',
	name: 'repository',
	type: 'options',
	typeOptions: { loadOptionsMethod: 'repositories' },
	default: '',
	description:
		'The path of a repository that AGENT_LOOP_REPOS lists where n8n runs. Choose from the list, or specify an ID using an <a href="https://docs.n8n.io/code/expressions/">expression</a>.',
};

export const cardField: INodeProperties = {
	displayName: 'Card Name or ID',
	name: 'card',
	type: 'options',
	typeOptions: { loadOptionsMethod: 'cardsOrInput', loadOptionsDependsOn: ['repository'] },
	default: '',
	description:
		'A card on the board, such as T-001. Choose from the list, or specify an ID using an <a href="https://docs.n8n.io/code/expressions/">expression</a>.',
};

export const planField: INodeProperties = {
	displayName: 'Plan ID',
	name: 'plan',
	type: 'string',
	default: '',
	placeholder: 'P-001',
	description: 'Leave empty for the only plan that waits',
};
