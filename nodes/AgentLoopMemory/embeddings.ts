import { type IExecuteFunctions, NodeConnectionTypes } from 'n8n-workflow';
import type { Embedder } from '../../core/memory/vectors';

/** What an embeddings sub-node supplies. Providers differ in where they keep the model's name. */
type Supplied = Omit<Embedder, 'model'> & { model?: unknown; modelName?: unknown; deploymentName?: unknown };

export async function connectedEmbedder(
	node: IExecuteFunctions,
	index: number,
): Promise<Embedder | undefined> {
	// As a tool the node has no inputs, and asking for one throws.
	if (!node.getNodeInputs().some(({ type }) => type === NodeConnectionTypes.AiEmbedding)) return undefined;
	const supplied = (await node.getInputConnectionData(NodeConnectionTypes.AiEmbedding, index)) as
		| Supplied
		| undefined;
	if (!supplied) return undefined;
	const names = [supplied.constructor.name, supplied.model, supplied.modelName, supplied.deploymentName];
	return {
		model: names.filter((name) => typeof name === 'string').join(' '),
		embedQuery: (text) => supplied.embedQuery(text),
		embedDocuments: (texts) => supplied.embedDocuments(texts),
	};
}
