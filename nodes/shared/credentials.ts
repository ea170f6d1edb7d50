import type { IExecuteFunctions, INodeCredentialDescription } from 'n8n-workflow';
import type { AgentCredentials } from '../../core/agents/request';

const CLAUDE_CODE = 'agentLoopClaudeCodeApi';
const CODEX = 'agentLoopCodexApi';

/** Offers both credentials on the operations that use agents. Without one, that CLI's own login is used. */
export function agentCredentials(
	operations: { value: string; usesAgents?: true }[],
): INodeCredentialDescription[] {
	const operation = operations.filter(({ usesAgents }) => usesAgents).map(({ value }) => value);
	const optional = { required: false, displayOptions: { show: { operation } } };
	return [
		{ name: CLAUDE_CODE, displayName: 'Claude Code Login (Optional)', ...optional },
		{ name: CODEX, displayName: 'Codex Login (Optional)', ...optional },
	];
}

export async function readCredentials(node: IExecuteFunctions, index: number): Promise<AgentCredentials> {
	// Reading an optional credential throws when it is not set.
	const read = async (type: string) =>
		node.getNode().credentials?.[type] && (await node.getCredentials<Record<string, string>>(type, index));
	const claudeCode = await read(CLAUDE_CODE);
	const codex = await read(CODEX);
	return {
		claudeCode: claudeCode && {
			// The form keeps the secret of the method that is no longer chosen.
			...(claudeCode.method === 'oauthToken'
				? { oauthToken: claudeCode.oauthToken }
				: { apiKey: claudeCode.apiKey }),
			baseUrl: claudeCode.baseUrl || undefined,
		},
		codex: codex && { apiKey: codex.apiKey, baseUrl: codex.baseUrl || undefined },
	};
}
