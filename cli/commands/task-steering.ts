import type { Command } from 'commander';
import { answerTask } from '../../core/loop/answer-task';
import { grantPaths } from '../../core/loop/grant';
import { action, defineCommand } from '../command';

export function registerSteering(task: Command): void {
	defineCommand(
		task,
		'grant <id> [path...]',
		'let a card change more files (default: those it asked for)',
	).action(
		action(async ({ repo, args: [id, ...paths] }) => {
			const reply = await grantPaths(repo, id, paths);
			return {
				json: reply,
				text: `${reply.card.id} may now change ${reply.granted.join(', ')}, and goes on.`,
			};
		}),
	);
	defineCommand(task, 'answer <id> <text>', "answer a card's question, or guide an escalated card").action(
		action(async ({ repo, args: [id, text] }) => {
			const reply = await answerTask(repo, id, text);
			return { json: reply, text: `${reply.card.id} has its answer, and goes on.` };
		}),
	);
}
