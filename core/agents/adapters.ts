import { LoopError } from '../files/error';
import { childEnvironment } from '../process/environment';
import type { Adapter } from './adapter';
import { claudeCode } from './claude-code';
import { codex } from './codex';
import { credentialEnvironment } from './credential';
import { custom } from './custom';
import type { AgentRequest } from './request';
import type { AgentSpec } from './spec';

const KEY_VARIABLES: Record<string, string> = { 'claude-code': 'ANTHROPIC_API_KEY', codex: 'CODEX_API_KEY' };

/** A type that we have no driver for is held to the custom contract. */
export function adapterFor(type: string): Adapter {
	if (type === 'claude-code') return claudeCode;
	return type === 'codex' ? codex : custom;
}

export function commandOf(agent: AgentSpec): string[] {
	if (agent.command) return agent.command;
	throw new LoopError(
		'no-command',
		`The agent ${agent.id} (adapter_type: ${agent.adapter}) has no command to run`,
		`Add a line such as \`command: [my-agent, --headless]\` to ${agent.file ?? 'its file'}.`,
	);
}

export function agentEnvironment(
	agent: AgentSpec,
	{ credentials = {}, passEnv = [] }: Pick<AgentRequest, 'credentials' | 'passEnv'>,
): NodeJS.ProcessEnv {
	const adapter = adapterFor(agent.adapter);
	const inherited = childEnvironment({ pass: [...adapter.variables, ...(agent.env ?? []), ...passEnv] });
	const own = agent.credential && credentialEnvironment(agent.credential, KEY_VARIABLES[agent.adapter]);
	return { ...inherited, ...own, ...adapter.credentialVariables?.(credentials) };
}
