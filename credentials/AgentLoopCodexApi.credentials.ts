import type {
	IAuthenticateGeneric,
	ICredentialTestRequest,
	ICredentialType,
	Icon,
	INodeProperties,
} from 'n8n-workflow';

export class AgentLoopCodexApi implements ICredentialType {
	name = 'agentLoopCodexApi';

	displayName = 'Agent Loop Codex API';

	icon: Icon = { light: 'file:../nodes/icons/agent.svg', dark: 'file:../nodes/icons/agent.dark.svg' };

	documentationUrl = 'https://developers.openai.com/codex/auth';

	properties: INodeProperties[] = [
		{
			displayName: 'API Key',
			name: 'apiKey',
			type: 'string',
			typeOptions: { password: true },
			required: true,
			default: '',
		},
		{
			displayName: 'Base URL',
			name: 'baseUrl',
			type: 'string',
			default: '',
			placeholder: 'https://api.openai.com/v1',
			hint: 'Only for a gateway or a proxy. Give it with /v1.',
		},
	];

	authenticate: IAuthenticateGeneric = {
		type: 'generic',
		properties: { headers: { Authorization: '=Bearer {{$credentials.apiKey}}' } },
	};

	// Listing the models costs nothing.
	test: ICredentialTestRequest = {
		request: { baseURL: '={{$credentials.baseUrl || "https://api.openai.com/v1"}}', url: '/models' },
	};
}
