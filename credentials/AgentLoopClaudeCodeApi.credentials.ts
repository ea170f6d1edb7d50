import type {
	ICredentialDataDecryptedObject,
	ICredentialTestRequest,
	ICredentialType,
	Icon,
	IHttpRequestOptions,
	INodeProperties,
} from 'n8n-workflow';

export class AgentLoopClaudeCodeApi implements ICredentialType {
	name = 'agentLoopClaudeCodeApi';

	displayName = 'Agent Loop Claude Code API';

	icon: Icon = { light: 'file:../nodes/icons/agent.svg', dark: 'file:../nodes/icons/agent.dark.svg' };

	documentationUrl = 'https://code.claude.com/docs/en/authentication';

	properties: INodeProperties[] = [
		{
			displayName: 'Sign In With',
			name: 'method',
			type: 'options',
			options: [
				{ name: 'API Key', value: 'apiKey' },
				{ name: 'Subscription Token', value: 'oauthToken' },
			],
			default: 'apiKey',
		},
		{
			displayName: 'API Key',
			name: 'apiKey',
			type: 'string',
			typeOptions: { password: true },
			required: true,
			default: '',
			displayOptions: { show: { method: ['apiKey'] } },
		},
		{
			displayName: 'Subscription Token',
			name: 'oauthToken',
			type: 'string',
			typeOptions: { password: true },
			required: true,
			default: '',
			hint: 'The OAuth token that <code>claude setup-token</code> prints',
			displayOptions: { show: { method: ['oauthToken'] } },
		},
		{
			displayName: 'Base URL',
			name: 'baseUrl',
			type: 'string',
			default: '',
			placeholder: 'https://api.anthropic.com',
			hint: 'Only for a gateway or a proxy. Give it without /v1.',
		},
	];

	async authenticate(credential: ICredentialDataDecryptedObject, request: IHttpRequestOptions) {
		const login =
			credential.method === 'oauthToken'
				? { Authorization: `Bearer ${credential.oauthToken}`, 'anthropic-beta': 'oauth-2025-04-20' }
				: { 'x-api-key': credential.apiKey };
		return { ...request, headers: { ...request.headers, ...login, 'anthropic-version': '2023-06-01' } };
	}

	// Listing the models costs nothing.
	test: ICredentialTestRequest = {
		request: { baseURL: '={{$credentials.baseUrl || "https://api.anthropic.com"}}', url: '/v1/models' },
	};
}
