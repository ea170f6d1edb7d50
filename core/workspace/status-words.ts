import { stripVTControlCharacters } from 'node:util';
import { vocabulary } from '../records/names';

const stateNamed = vocabulary({
	pending: 'pending, todo, not started, queued, waiting, backlog, 待办, 待处理, 待开始, 未开始, 等待, 等待中',
	created: 'created, new, 已创建, 新建',
	'in-progress': 'in progress, doing, active, running, wip, ongoing, 进行中, 执行中, 开发中, 处理中',
	completed: 'completed, complete, done, finished, 完成, 已完成',
	escalated: 'escalated, 已升级, 升级, 已上报, 上报, 已上抛, 上抛',
});

/** One of the five states where the text names it, else the text. */
export function stateOf(text: string): string | null {
	const written = text.trim();
	if (!/[\p{L}\p{N}]/u.test(written) || /^<.*>$/.test(written)) return null;
	// "pending → in-progress → completed" has reached the last; "pending / completed" has chosen none.
	const last = written
		.replace(/[(（].{0,200}|~~[^~]{1,200}~~/g, '')
		.split(/→|->/)
		.at(-1)!;
	const choices = new Set(last.split(/[/|]/).map(stateNamed).filter(Boolean));
	return choices.size > 1 ? written : (stateNamed(last) ?? written);
}

const VERDICT =
	/^[^\p{L}\p{N}~]{0,8}(?:review[\s_‐-―−-]{0,3}|审查|评审)(?:(pass(?:ed)?|通过)|fail(?:ed)?|[不未]通过|失败)(?![a-z])(.*)$/isu;
const IN_DOUBT =
	/^[\s*`_(:-]*(?:\?|\/|or\b|not yet|pending|if\b|once\b|when\b|after\b|expected|吗|前|后|待定|尚未)/i;

/** The verdict that a cell starts with. "Not REVIEW-PASS yet" and "REVIEW-PASS?" give none. */
export function verdictOf(cell: string): 'REVIEW-PASS' | 'REVIEW-FAIL' | undefined {
	const match = VERDICT.exec(stripVTControlCharacters(cell).normalize('NFKC'));
	if (!match) return undefined;
	if (!match[1]) return 'REVIEW-FAIL';
	return IN_DOUBT.test(match[2]) ? undefined : 'REVIEW-PASS';
}
