import {
	type IExecuteFunctions,
	type INodeType,
	type INodeTypeDescription,
	NodeConnectionTypes,
} from 'n8n-workflow';
import { agentCredentials } from '../shared/credentials';
import { loadOptions } from '../shared/drop-downs';
import { operationFields, runOperation } from '../shared/operation';
import { add } from './add.operation';
import { addFromIssue } from './add-issue.operation';
import { answer } from './answer.operation';
import { approve } from './approve-plan.operation';
import { approveCard } from './approve.operation';
import { cancel } from './cancel.operation';
import { claim } from './claim.operation';
import { claimByHand } from './claim-by-hand.operation';
import { grant } from './grant.operation';
import { list } from './list.operation';
import { plan } from './plan.operation';
import { complete } from './plan-completion.operation';
import { reject } from './reject-plan.operation';
import { rejectCard } from './reject.operation';
import { release } from './release.operation';
import { retry } from './retry.operation';
import { revert } from './revert.operation';
import { show } from './show.operation';
import { supersede } from './supersede.operation';

const operations = [
	list,
	add,
	addFromIssue,
	plan,
	complete,
	approve,
	reject,
	claim,
	claimByHand,
	retry,
	show,
	answer,
	approveCard,
	rejectCard,
	cancel,
	grant,
	release,
	revert,
	supersede,
];

export class AgentLoopTask implements INodeType {
	description: INodeTypeDescription = {
		displayName: 'Agent Loop Task',
		name: 'agentLoopTask',
		icon: { light: 'file:../icons/task.svg', dark: 'file:../icons/task.dark.svg' },
		group: ['transform'],
		version: 1,
		subtitle: '={{"Task: " + $parameter["operation"]}}',
		description: "Add, read, claim and steer the task cards on a repository's board",
		defaults: { name: 'Agent Loop Task' },
		usableAsTool: true,
		inputs: [NodeConnectionTypes.Main],
		outputs: [NodeConnectionTypes.Main],
		credentials: agentCredentials(operations),
		properties: operationFields(operations),
	};

	methods = { loadOptions };

	async execute(this: IExecuteFunctions) {
		return await runOperation(this, operations);
	}
}
