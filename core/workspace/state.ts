import type { Config } from '../config/keys';
import type { CheckReport } from './checks';

/** The name under which the loop claims. Any other owner works by hand. */
export const LOOP = 'agent-loop';

export type AgentStep = 'develop' | 'fix' | 'review' | 'arbitrate';

export interface Spend {
	costUsd: number | null;
	inputTokens: number;
	outputTokens: number;
}

/** One row of `STATUS.md`. */
export interface Turn {
	author: string;
	result: 'done' | 'fixed' | 'question' | 'unchanged' | 'pass' | 'fail' | 'ruling';
	details: string;
	commit: string;
	at: string;
	runId?: string;
	deviations?: string[];
	decisions?: string[];
	denials?: string[];
	findings?: string[];
}

/** Why the implementer owes another turn, and the head that it must improve on. */
export interface Rework {
	cause: 'verify' | 'review' | 'conflict' | 'target' | 'hook' | 'answer';
	details: string;
	tree: string;
	/** Folders that were recorded as repositories of their own, and are looked at anew. */
	nested?: string[];
}

/** What a person must look at. */
export interface Trouble {
	code: string;
	message: string;
	advice: string;
	/** Files beyond the whitelist that the agent asks for. */
	paths?: string[];
}

export type Waiting =
	| ({ kind: 'escalated' } & Trouble)
	| { kind: 'approval'; commit: string; waitpoint: string; message: string }
	| { kind: 'pull-request'; commit: string; message: string }
	| { kind: 'files'; obstacles: string[]; from: string; to: string };

/** What has gone upstream, in pull-request mode. */
export interface PullRequest {
	/** Every head that was pushed, the latest last, and where that one leaves the target. */
	pushes: string[];
	from: string;
	/** The reviews and failed checks that have had their round. */
	heard: string[];
	number?: number;
	url?: string;
	isClosed?: boolean;
}

/** An agent call in flight. It is saved before the agent starts, so that a restart rejoins it. */
export interface Call {
	runId: string;
	step: AgentStep;
	agent: string;
	/** The branch head, its files and the target when it began. For an agent that only reads, the files on disk. */
	commit: string;
	tree: string;
	target: string;
	isCounted?: boolean;
}

/** A command sent to a manual agent. Only while this is set does a new row in `STATUS.md` count. */
export interface Asked extends Pick<Call, 'agent' | 'commit' | 'tree' | 'target'> {
	step: 'develop' | 'fix' | 'review';
	label: string;
	/** The authors whose row is an answer. */
	names: string[];
	folder: string;
	at: string;
	/** A key for each row that was there already. */
	rows: string[];
	messageId?: string;
}

/** As much of the board's card as a workspace needs. */
interface Assignment {
	id: string;
	title: string;
	goal: string;
	whitelist: string[];
	forbidden: string[];
	points: string[];
}

/** `state.json`. */
export interface WorkspaceState<Card extends Assignment> {
	version: 1;
	id: string;
	/** Goes up with each save. */
	revision: number;
	openedAt: string;
	/** When the card last took a slot. */
	activeSince: string;
	/** Null while the card is back in the backlog with its work kept. */
	owner: string | null;

	/** The card and the config as first claimed. The gates use these, whatever the files say now. */
	card: Card;
	cardText: string;
	stem: string;
	config: Config & { target: string };

	/** Who was chosen at the claim, for a card that asks for a capability. */
	capableAgent?: string;

	branch: string;
	worktree: string;
	/** From before we make the worktree until we have removed it. Otherwise, what is at that path is someone else's. */
	isWorktreeOurs?: boolean;
	isCheckedOut?: boolean;
	/** The manifests and commands for which `setup` last ran. */
	setupKey?: string;
	provided: string[];

	turns: Turn[];
	call?: Call;
	asked?: Asked;
	/** A conversation that was cut off, for the same agent's next run to continue. */
	resume?: { agent: string; step: AgentStep; sessionId: string; usage: Spend };
	/** Who implements the card since a handoff, and what each of its prompts says about that. */
	handoff?: { agent: string; briefing: string };
	rework?: Rework;
	reworks: number;
	verified?: { commit: string; at: string };
	verdict?: { commit: string; reviewer: string; passed: boolean; fallback?: string; arbiter?: string };
	approved?: { commit: string; by: string; at: string };
	/** How the head fared on top of the cards ahead of it in the merge queue, and the situations in which that holds. */
	checkedAhead?: {
		head: string;
		keys: string[];
		passed: boolean;
		failure?: { tree: string; report: CheckReport };
	};
	/** How the card's own commands fare on the target alone. */
	baseline?: Array<{ command: string; passed: boolean; withTests?: boolean }>;
	/** The commit that is to land, saved before the target moves, or that git has shown on the remote's. */
	landing?: { commit: string; head: string; isUpstream?: boolean };
	pullRequest?: PullRequest;
	archivePage?: string;
	closed?: 'completed' | 'released' | 'cancelled' | 'superseded';

	/** A hand worker's receipt as we last saw it, and whether it has been accepted for verifying. */
	receiptSeen?: string;
	isHandedIn?: boolean;

	/** These count from when a person last acted. Tokens count only where no price is reported. */
	failedRounds: number;
	hasRuling?: boolean;
	mishaps: number;
	spent: { usd: number; tokens: number };
	/** One run cost more than a run may. */
	hasOverrun?: boolean;

	trouble?: Trouble;
	waiting?: Waiting;
}

export type AnyState = WorkspaceState<Assignment>;

export const isByHand = (state: AnyState): boolean => state.owner !== null && state.owner !== LOOP;

/** What a person must look at, whether or not the escalate step has told them yet. */
export const troubleIn = ({ waiting, trouble }: AnyState): Trouble | undefined =>
	waiting?.kind === 'escalated' ? waiting : trouble;

export function stateWord(
	state: AnyState,
): 'pending' | 'created' | 'in-progress' | 'completed' | 'escalated' {
	if (state.closed === 'completed') return 'completed';
	if (state.waiting?.kind === 'escalated' && !state.closed) return 'escalated';
	if (state.closed || state.owner === null) return 'pending';
	return state.turns.length > 0 || state.call || state.asked ? 'in-progress' : 'created';
}
