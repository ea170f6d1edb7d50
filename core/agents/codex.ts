import { type Adapter, brief, check } from './adapter';
import { describeCodexEvent, LOGIN_ADVICE, readCodexStream, SANDBOX_ADVICE } from './codex-stream';
import type { Access } from './request';
import type { AgentSpec } from './spec';

const NEEDED_OPTIONS = ['--output-schema', '--ignore-rules'];
const INSTALL_ADVICE = 'Run `npm install -g @openai/codex` where n8n runs.';
const NO_SANDBOX = 'danger-full-access';

function sandboxMode(agent: AgentSpec, access: Access): string {
	if (access === 'read') return 'read-only';
	return agent.permissionMode ?? (access === 'shell' ? NO_SANDBOX : 'workspace-write');
}

const setting = (key: string, value?: string) => (value ? ['-c', `${key}=${JSON.stringify(value)}`] : []);

export const codex: Adapter = {
	variables: ['OPENAI_*', 'CODEX_*'],
	installAdvice: INSTALL_ADVICE,
	events: {
		opens: '^\\{"type":"item.started","item":\\{"id":"([^"]+)","type":"command_execution"',
		closes: '^\\{"type":"item.completed","item":\\{"id":"([^"]+)"',
	},

	credentialVariables: ({ codex: { apiKey } = {} }) =>
		apiKey ? { CODEX_API_KEY: apiKey, OPENAI_API_KEY: apiKey } : undefined,

	args({ agent, access, model, effort, resume, credentials }, schemaFile) {
		const chosenModel = model || agent.model;
		return [
			...['exec', '--json', '--skip-git-repo-check', '--output-schema', schemaFile],
			...['--sandbox', sandboxMode(agent, access)],
			// A rule can let a command out of the sandbox.
			...(access === 'read' ? ['--ignore-rules'] : []),
			...(chosenModel ? [`--model=${chosenModel}`] : []),
			...setting('model_reasoning_effort', effort || agent.effort),
			...setting('openai_base_url', credentials?.codex?.baseUrl),
			...(agent.args ?? []),
			...(resume ? ['resume', '--', resume.sessionId] : []),
			'-',
		];
	},

	read: readCodexStream,
	describe: describeCodexEvent,

	async probe({ agent, access, env, run }) {
		const isSandboxed = sandboxMode(agent, access) !== NO_SANDBOX;
		const [help, login, sandbox] = await Promise.all([
			run(['exec', '--help']),
			run(['login', 'status']),
			isSandboxed ? run(['sandbox', '--', '/bin/sh', '-c', ':']) : undefined,
		]);
		return [
			check(
				'version',
				NEEDED_OPTIONS.every((name) => help.stdout.includes(name)),
				`This Codex is too old or does not start. ${INSTALL_ADVICE}`,
			),
			check('login', login.code === 0 || Boolean(env.CODEX_API_KEY), LOGIN_ADVICE),
			...(sandbox
				? [check('sandbox', sandbox.code === 0, `${SANDBOX_ADVICE} It said: ${brief(sandbox.stderr)}`)]
				: []),
		];
	},
};
