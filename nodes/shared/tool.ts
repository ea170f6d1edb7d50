import type { INode } from 'n8n-workflow';
import { LoopError } from '../../core/files/error';

/**
 * What a model may do: read, propose, take notes and hold work back. An operation that is not named here is
 * refused, so a new one lifts no gate by oversight.
 */
const OPEN_TO_TOOLS: Record<string, string[] | undefined> = {
	agentLoopTaskTool: ['list', 'show', 'add', 'supersede', 'plan', 'planCompletion', 'claimByHand', 'cancel'],
	agentLoopWorkspaceTool: [
		...['status', 'report', 'logs', 'checkDone', 'dryRun', 'doctor'],
		...['create', 'notify', 'pause', 'stop', 'stopAll'],
	],
	agentLoopMemoryTool: [
		'recall',
		'list',
		'import',
		'distill',
		'forget',
		'listRecords',
		'getRecord',
		'addRecord',
	],
	agentLoopAgentTool: ['discover', 'runs', 'invoke', 'retry', 'heartbeat', 'checkOut'],
};

/** The type tells, since `isToolExecution()` is false under the AI Agent, whose tools run as ordinary nodes. */
export const isTool = ({ type }: INode): boolean => type.endsWith('Tool');

export function refuseUnlessOpen(node: INode, operation: { name: string; value: string }): void {
	if (!isTool(node) || OPEN_TO_TOOLS[node.type.split('.').at(-1) ?? '']?.includes(operation.value)) return;
	throw new LoopError(
		'not-for-tools',
		`${operation.name} cannot be used as a tool, since only a person or the loop may let work go on`,
		'Ask a person to do it, with the agent-loop command or an ordinary node.',
	);
}
