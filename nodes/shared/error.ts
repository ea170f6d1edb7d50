import { type INode, NodeOperationError } from 'n8n-workflow';
import { explain } from '../../core/files/error';
import { maskSecrets } from '../../core/process/secrets';

/** n8n shows the cause as the headline and the advice below it. */
export function nodeError(node: INode, error: unknown, itemIndex?: number): NodeOperationError {
	if (error instanceof NodeOperationError) return error;
	const { message, advice } = explain(error);
	// n8n's own errors, such as a broken expression, bring better advice than ours for the unexpected.
	const description = (error as { description?: string } | undefined)?.description ?? advice;
	return new NodeOperationError(node, maskSecrets(message), {
		description: maskSecrets(description),
		itemIndex,
	});
}
