import {
	type IExecuteFunctions,
	type INodeType,
	type INodeTypeDescription,
	NodeConnectionTypes,
} from 'n8n-workflow';
import { agentCredentials } from '../shared/credentials';
import { loadOptions } from '../shared/drop-downs';
import { operationFields, runOperation } from '../shared/operation';
import { archive } from './archive.operation';
import { checkDone } from './check-done.operation';
import { create } from './create.operation';
import { doctor } from './doctor.operation';
import { dryRun } from './dry-run.operation';
import { escalate } from './escalate.operation';
import { init } from './init.operation';
import { listRequests } from './list-pull-requests.operation';
import { logs } from './logs.operation';
import { merge } from './merge.operation';
import { notify } from './notify.operation';
import { pause } from './pause.operation';
import { report } from './report.operation';
import { reportRequest } from './report-pull-request.operation';
import { resume } from './resume.operation';
import { status } from './status.operation';
import { stop } from './stop.operation';
import { stopAll } from './stop-all.operation';
import { verify } from './verify.operation';

const operations = [
	status,
	archive,
	checkDone,
	create,
	doctor,
	dryRun,
	escalate,
	init,
	merge,
	verify,
	logs,
	notify,
	pause,
	report,
	listRequests,
	reportRequest,
	resume,
	stop,
	stopAll,
];

export class AgentLoopWorkspace implements INodeType {
	description: INodeTypeDescription = {
		displayName: 'Agent Loop Workspace',
		name: 'agentLoopWorkspace',
		icon: { light: 'file:../icons/workspace.svg', dark: 'file:../icons/workspace.dark.svg' },
		group: ['transform'],
		version: 1,
		subtitle: '={{"Workspace: " + $parameter["operation"]}}',
		description: 'Verify, merge, archive or escalate the work on a card, and watch or stop the board',
		defaults: { name: 'Agent Loop Workspace' },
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
