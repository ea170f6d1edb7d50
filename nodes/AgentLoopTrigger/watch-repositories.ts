import type { ITriggerFunctions } from 'n8n-workflow';
import { allowedRepo, listedFolders } from '../../core/config/allowed-repos';
import { explain } from '../../core/files/error';
import { nodeError } from '../shared/error';

export function chosenFolders(trigger: ITriggerFunctions): string[] {
	const chosen = String(trigger.getNodeParameter('repository', '') ?? '');
	return chosen ? [chosen] : listedFolders();
}

/** Shows a problem as a failed execution. A trigger that throws instead is soon given up for good. */
export function report(trigger: ITriggerFunctions, error: unknown): void {
	trigger.saveFailedExecution(nodeError(trigger.getNode(), error));
}

function watchable(folder: string): string {
	try {
		return allowedRepo(folder).root;
	} catch (error) {
		// It is listed but not there yet, as before a mount. The watcher says so, and keeps looking.
		if (explain(error).code === 'no-repo') return folder;
		throw explain(error);
	}
}

/** Starts a watcher on each chosen repository, and returns what closes them all. It never throws. */
export function watchRepositories(
	trigger: ITriggerFunctions,
	watch: (folder: string) => { close(): Promise<void> },
): () => Promise<void> {
	function reporting<Result>(attempt: () => Result[]): Result[] {
		try {
			return attempt();
		} catch (error) {
			report(trigger, error);
			return [];
		}
	}
	const watchers = reporting(() => chosenFolders(trigger)).flatMap((folder) =>
		reporting(() => [watch(watchable(folder))]),
	);
	return async () => {
		await Promise.all(watchers.map((watcher) => watcher.close()));
	};
}
