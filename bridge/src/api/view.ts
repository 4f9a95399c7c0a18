// The public types of a conversation's view.
import type {
  ArtifactItem,
  EffectRowStatus,
  EffectWaitReason,
  OutcomeState,
  RecordEnding,
  RecordRowKind,
  RecordSegment,
} from '../module/schema.js';
import type { Input, Interaction, PendingRewrite, Todo } from './actions.js';

export type Artifact = ArtifactItem;
export type Segment = RecordSegment;
export type Outcome = OutcomeState;
export type RowKind = Exclude<RecordRowKind, ''>;
export type WaitReason = EffectWaitReason;

/** A message of the default format. Turnkeep reads a few fields and keeps all of them. */
export interface Message {
  role?: string;
  content?: unknown;
  [field: string]: unknown;
}

export interface Row<HostMessage = Message> {
  /** The same from the optimistic echo to the stored copy. */
  readonly key: number;
  /** A `gap` stands for stored rows that have not loaded, and its message is empty. */
  readonly status: 'stored' | 'gap' | EffectRowStatus;
  /** The object that the server gave, or one that the format has made. */
  readonly message: HostMessage;
  /** The text, reasoning, tool calls and parts of an answer that is not stored, in order. */
  readonly segments?: readonly Segment[] | undefined;
  /** A stored row's index in the whole transcript: what an edit or a branch sends. */
  readonly index?: number;
  /** The message id of a prompt or an answer that is not stored, or empty. */
  readonly messageId?: string;
  /** A note's id. */
  readonly id?: string;
  /** Set on a row that is not part of an ordinary turn. */
  readonly kind?: RowKind | undefined;
  readonly outcome?: Outcome | undefined;
  readonly ending?: RecordEnding | undefined;
  readonly error?: string | undefined;
}

export interface Answer {
  readonly text: string;
  readonly segments: readonly Segment[];
}

export interface Live extends Answer {
  readonly streamId: string;
  readonly startedAt: number;
  /** The stream has failed, and has delivered no event since. */
  readonly reconnecting: boolean;
  /** While `reconnecting`, the message of the backend's last error, or empty. */
  readonly error: string;
}

export interface Content {
  readonly text: string;
  readonly files: readonly File[];
}

export interface Draft extends Content {
  /** Names of attached files whose bytes are not on this device. */
  readonly missing: readonly string[];
}

export interface Waiting extends Draft {
  readonly id: string;
  readonly paused: boolean;
  readonly options: unknown;
}

export interface View<HostMessage = Message> {
  readonly rows: readonly Row<HostMessage>[];
  readonly live: Live | null;
  readonly draft: Draft;
  readonly artifacts: { readonly items: readonly Artifact[]; readonly complete: boolean };
  readonly queue: readonly Waiting[];
  readonly unsent: readonly Waiting[];
  /** The approvals and questions that wait for the user. */
  readonly interactions: readonly Interaction[];
  readonly inputs: readonly Input[];
  readonly todos: readonly Todo[];
  readonly rewrite: PendingRewrite | null;
  /** A turn is starting or running. */
  readonly busy: boolean;
  /** Why a message submitted now would be queued even if no turn were running, or empty. */
  readonly waitReason: WaitReason;
  readonly history: {
    /** The index of the first stored row shown. */
    readonly offset: number;
    readonly total: number;
    readonly loaded: boolean;
    /** Older rows or an export are being read. */
    readonly loading: boolean;
    readonly complete: boolean;
    /** Why the last read failed and is not retried, or empty. */
    readonly error: string;
    readonly workspace: string;
    /** With cursor paging, the cursor of the page above the loaded rows, if there is one. */
    readonly olderCursor?: string;
  };
}
