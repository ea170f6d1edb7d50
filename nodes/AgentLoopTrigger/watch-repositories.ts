import type { ITriggerFunctions } from 'n8n-workflow';
import { listedFolders } from '../../core/config/allowed-repos';
import { nodeError } from '../shared/error';

export function chosenFolders(trigger: ITriggerFunctions): string[] {
	const chosen = String(trigger.getNodeParameter('repository', '') ?? '');
	return chosen ? [chosen] : listedFolders();
}

/** Shows a problem as a failed execution. A trigger that throws instead is soon given up for good. */
export function report(trigger: ITriggerFunctions, error: unknown): void {
	trigger.saveFailedExecution(nodeError(trigger.getNode(), error));
}

/** Starts a watcher on each chosen repository, and returns what closes them all. It never throws. */
export function watchRepositories(
	trigger: ITriggerFunctions,
	watch: (folder: string) => { close(): Promise<void> },
): () => Promise<void> {
	let watchers: Array<ReturnType<typeof watch>> = [];
	try {
		watchers = chosenFolders(trigger).map(watch);
	} catch (error) {
		report(trigger, error);
	}
	return async () => {
		await Promise.all(watchers.map((watcher) => watcher.close()));
	};
}
