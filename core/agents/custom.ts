import { type Adapter, parseObject } from './adapter';

const TEXT_LENGTH = 4000;

/** Any program: the prompt on stdin, and the answer as the last line of stdout. */
export const custom: Adapter = {
	variables: [],
	installAdvice: "Install it where n8n runs, or correct `command` in the agent's file.",
	args: ({ agent }) => agent.args ?? [],
	read({ lines, ending: { lastLine } }) {
		const answer = parseObject(lastLine);
		const prose = answer ? lines.filter((line) => line.trimEnd() !== lastLine) : lines;
		return { answer, text: prose.join('\n').trim().slice(-TEXT_LENGTH), denials: [], finished: true };
	},
};
