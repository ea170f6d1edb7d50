import { quoted } from '../records/markdown';
import { type AnyState, isByHand, troubleIn } from './state';
import { bullets, wordsIn } from './words';

function sentence(state: AnyState): [english: string, chinese: string] {
	const { id, owner, asked, turns, rework, verified, verdict, config } = state;
	if (owner === null)
		return ['The card is in the backlog, for anyone to claim.', '任务卡在 backlog 中，等待领取。'];
	if (asked) {
		const command = `\`/${asked.step}-ws ${id}\``;
		return [
			`${asked.label}: run ${command} in ${asked.folder}, and add your row to this file.`,
			`${asked.label}：在 ${asked.folder} 执行 ${command}，并在本文件追加一行记录。`,
		];
	}
	if (isByHand(state) && !state.isHandedIn)
		return [`${owner} hands in a receipt.`, `等待 ${owner} 提交回执。`];
	if (rework)
		return [`The implementer mends this (\`/fix-ws ${id}\`).`, `实现者修复以下问题（\`/fix-ws ${id}\`）。`];
	if (!turns.some(({ result }) => result === 'done' || result === 'fixed'))
		return [
			`The implementer does the card (\`/develop-ws ${id}\`).`,
			`实现者开发（\`/develop-ws ${id}\`）。`,
		];
	if (!verified) return ['Agent Loop checks the branch.', 'Agent Loop 复验分支。'];
	if (config.reviewer !== 'none' && !(verdict?.passed && verdict.commit === verified.commit))
		return [
			`The reviewer judges the branch (\`/review-ws ${id}\`).`,
			`审查者审查分支（\`/review-ws ${id}\`）。`,
		];
	return [
		`Agent Loop merges the branch into ${config.target}.`,
		`Agent Loop 将分支合并到 ${config.target}。`,
	];
}

/** The "Next" section of a workspace's STATUS.md. */
export function whatIsNext(state: AnyState): string {
	const { waiting, rework, closed, config } = state;
	if (closed) return closed === 'completed' ? wordsIn(config.language)('none') : `The card was ${closed}.`;
	if (waiting?.kind === 'approval' || waiting?.kind === 'pull-request') return quoted(waiting.message);
	if (waiting?.kind === 'files') return quoted(`In the way of the merge:\n\n${bullets(waiting.obstacles)}`);
	const forPerson = troubleIn(state);
	if (forPerson) return quoted(`${forPerson.message}\n\n${forPerson.advice}`.trim());
	const next = sentence(state)[config.language === 'zh' ? 1 : 0];
	return rework ? `${next}\n\n${quoted(rework.details)}` : next;
}
