// The public types of what a server returns: read results and stream events.
import type { EventStreamKind, RecordFile, TicketVerdict } from '../module/schema.js';
import type { InteractionRequest, Todo } from './actions.js';
import type { Row, Segment } from './view.js';

export type Verdict = TicketVerdict;

/** The result of a read. An omitted field leaves the core's value unchanged. */
export interface Result {
  rows?: readonly unknown[] | undefined;
  /** Without an offset and a total, the rows are the whole transcript. */
  offset?: number | undefined;
  total?: number | undefined;
  /** For a server that pages by cursor, in place of those two: the cursor of the page above, or null at the start. */
  olderCursor?: string | null | undefined;
  /** The cursor that this page was requested with. The newest page has none. */
  cursor?: string | undefined;
  /** Tool calls that the server keeps separate from their rows, by each row's index in `rows`. */
  toolCalls?: readonly (readonly unknown[] | undefined)[] | undefined;
  /** How the answers that did not complete have ended, by each row's index in `rows`. */
  endings?: readonly (Pick<Row, 'ending' | 'error'> | undefined)[] | undefined;
  workspace?: string | undefined;
  /** The server's current turn, or null if it is idle. */
  running?: RunningTurn | null | undefined;
  /** The agent's task list. */
  todos?: readonly Todo[] | undefined;
  /** Each is all of its kind that waits for the user. */
  approvals?: readonly InteractionRequest[] | undefined;
  questions?: readonly InteractionRequest[] | undefined;
  draft?: { text?: string; files?: readonly Partial<FileInfo>[] } | undefined;
  /** Identifies the end of the transcript and the running turn, for a conditional rewrite. */
  revision?: string | undefined;
  /** The prefix of the idempotency keys that `acceptedSends` covers. */
  keyScope?: string | undefined;
  /** The latest keyed sends that started a turn. It must have each one in the scope that this result can show. */
  acceptedSends?: readonly ({ key: string } & Started)[] | undefined;
}

export interface RunningTurn {
  streamId: string;
  prompt?: string;
  attachments?: string[];
  startedAt?: number;
  byAgent?: boolean;
  /** The message ids of its prompt and its answer. */
  promptId?: string;
  answerId?: string;
  /** It continues the last turn, after an approval for instance, and has no prompt of its own. */
  continues?: boolean;
}

export type FileInfo = Pick<RecordFile, 'name' | 'type' | 'size' | 'lastModified'>;

export interface Judgement {
  readonly verdict: Verdict;
  /** The result's conversation is on screen. */
  readonly visible: boolean;
  /** No other visit has begun since the ticket was taken. */
  readonly current: boolean;
}

export interface Ticket {
  commit(result?: Result): Judgement;
  fail(error?: unknown): Judgement;
}

export interface StreamEvent extends Result {
  type: EventStreamKind;
  /** Counts from 0 or 1. An event without one is always applied. */
  seq?: number | undefined;
  text?: string | undefined;
  /** The id, name and arguments of a tool call or a part. On a token, `id` names the segment that it extends. */
  id?: string | undefined;
  name?: string | undefined;
  args?: unknown;
  failed?: boolean | undefined;
  /** Any JSON value, which the segment keeps as JSON text. */
  meta?: unknown;
  /** The message id of the answer. A token cannot carry it. */
  messageId?: string | undefined;
  /** On a `snapshot`: all segments of the answer. */
  segments?: readonly Partial<Segment>[] | undefined;
  /** On an ending: the turn's own rows, without its prompt. `rows` is the whole transcript. */
  messages?: readonly unknown[] | undefined;
  /** The conversation's id from this event on. */
  renamed?: string | undefined;
}

export interface Stream {
  push(event: StreamEvent): Verdict;
}

export interface Started {
  streamId: string;
  startedAt?: number | undefined;
  turnId?: string | undefined;
  /** The server's message id of the prompt. */
  promptId?: string | undefined;
}

/** What `Backend.start` posts. With a `key` it is stored, so it must be JSON. */
export interface StartMessage<Receipt = unknown> {
  text: string;
  uploads: Receipt[];
  options: unknown;
  /** The client's message id of the prompt. */
  promptId?: string | undefined;
  key?: string | undefined;
}
