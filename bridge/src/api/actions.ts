// The public types of rewrites, interactions and text boxes.
import type {
  ArtifactListing,
  EffectInteractionKind,
  EffectInteractionState,
  EffectRewriteOutcome,
  EffectRewriteState,
  EventRewriteKind,
} from '../module/schema.js';

export type RewriteKind = EventRewriteKind;
export type WorkspaceListing = ArtifactListing;

export interface PendingRewrite {
  readonly kind: RewriteKind;
  /** The key of the row that it is aimed at. */
  readonly key: number;
  readonly state: Exclude<EffectRewriteState, ''>;
}

export interface RewriteResult {
  readonly outcome: EffectRewriteOutcome;
  /** How many stored rows were removed. */
  readonly removedCount: number;
  /** Why the outcome is `failed` or `unknown`. */
  readonly error: string;
  /** The id of a fork. */
  readonly id?: string | undefined;
}

/** An approval or a question, as a read describes it. */
export interface InteractionRequest {
  readonly id: string;
  /** The question, or what is to be approved. */
  readonly text?: string | undefined;
  readonly choices?: readonly string[] | undefined;
  /** The server's own description. It must be JSON. */
  readonly data?: unknown;
}

export interface Interaction extends InteractionRequest {
  readonly kind: EffectInteractionKind;
  readonly state: EffectInteractionState;
  /** In the state `answered`, the answer that the backend holds back. */
  readonly answer?: unknown;
}

/** A stored prompt's key, or the id of a queued message or a question. */
export type InputTarget = number | string;

export interface Input {
  readonly target: InputTarget;
  readonly text: string;
}

/** One item of the agent's task list, as the server sent it. */
export interface Todo {
  readonly content?: string;
  readonly status?: string;
  readonly [field: string]: unknown;
}
