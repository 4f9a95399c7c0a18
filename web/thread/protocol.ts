// What a protocol supplies to the thread store. In these protocols a request carries the history, and its response
// is the event stream.
import type { Format, InteractionRequest, StreamEvent } from 'turnkeep';

export interface ThreadMessage {
  id: string;
  role: string;
}

/** `state` is the protocol's own, and must be JSON. Neither field is mutated once it is in a transcript. */
export interface Transcript<M, State> {
  messages: M[];
  state?: State | undefined;
}

export interface Ending {
  type: 'done' | 'stopped' | 'failed';
  text?: string | undefined;
}

// biome-ignore lint/suspicious/noExplicitAny: each event type has fields of its own.
export type ProtocolEvent = { type: string } & Record<string, any>;

/** Folds one response's events into a transcript. The same events must emit the same sequence in every tab. */
export interface Decoder<M, State> {
  /** Throws if `event` violates the protocol. */
  applyEvent(event: ProtocolEvent): void;
  /** Set by a terminal event. */
  readonly ending: Ending | undefined;
  /** Whether the response is complete if it closes now, although it has had no terminal event. */
  readonly canEndWithoutEvent: boolean;
  readonly state?: State;
  /** No later event of the response counts. */
  readonly isClosed: boolean;
  getTranscript(): Transcript<M, State>;
}

/** The receipt of an uploaded file. `url` is a data URL unless the page has an `upload` function. */
export interface UploadedFile {
  url: string;
  mediaType: string;
  filename?: string | undefined;
}

export interface Prompt {
  id: string;
  text: string;
  files: UploadedFile[];
  options: unknown;
}

export interface RunRequest<M, State> {
  threadId: string;
  runId: string;
  kind: 'prompt' | 'continue' | 'regenerate';
  transcript: Transcript<M, State>;
  /** The first message that an edit, a retry or a regeneration has removed. */
  replacedId?: string | undefined;
  options: unknown;
  signal: AbortSignal;
}

export interface Interactions {
  approvals: InteractionRequest[];
  questions: InteractionRequest[];
}

export interface Protocol<M, State> {
  format: Format<M>;
  createDecoder(
    base: Transcript<M, State>,
    runId: string,
    emit: (event: StreamEvent) => void,
  ): Decoder<M, State>;
  appendPrompt(transcript: Transcript<M, State>, prompt: Prompt): Transcript<M, State>;
  readPrompt(message: M): { text: string; files: UploadedFile[] };
  /** Whether a message from the server's history is visibly incomplete. */
  isPartial?(message: M): boolean;
  /** Returns `state` without all that refers to the last turn, which has been removed. */
  discardTurnState?(state: State): State;
  postRun(request: RunRequest<M, State>): Promise<Response>;
  /** Requests the running response again. Status 204 means that there is none. */
  resumeRun?: ((threadId: string, runId: string, signal: AbortSignal) => Promise<Response>) | undefined;
  /** Whether a resumed response that begins with `event` repeats the run from its start. */
  isReplayStart(event: ProtocolEvent): boolean;
  listInteractions(transcript: Transcript<M, State>): Interactions;
  /** Throws if `answer` is not valid for that interaction. */
  applyAnswer(transcript: Transcript<M, State>, id: string, answer: unknown): Transcript<M, State>;
  /** Runs the page's own tools, and returns their outputs by interaction id. */
  runClientTools(threadId: string, transcript: Transcript<M, State>): Promise<Map<string, unknown>>;
  /** Called once for each event, in the tab that holds the connection. */
  onEvent?: ((event: ProtocolEvent, threadId: string) => void) | undefined;
  /** The part of the state that the page sees. Every tab that has the thread loaded calls `onChange`. */
  sharedState?:
    | { get(state: State | undefined): unknown; onChange(value: unknown, threadId: string): void }
    | undefined;
}

export interface HistoryPage<M> {
  /** Oldest first. */
  messages: M[];
  /** The cursor of the page before this one. Null or absent at the start of the transcript. */
  cursor?: string | null | undefined;
}

/** The options that both backends have. */
export interface ThreadOptions<M> {
  /**
   * Reads the server's transcript: all of it, or the page at `cursor`, which is undefined for the newest page.
   * Without this function the transcript is kept in the browser.
   */
  loadHistory?(
    id: string,
    range: { cursor: string | undefined },
  ): Promise<M[] | HistoryPage<M> | null | undefined>;
  /**
   * With `loadHistory`: makes the server keep only the first `keepCount` messages. For a fork it does so in a copy,
   * and returns the copy's id.
   */
  rewriteHistory?(id: string, request: HistoryRewrite): Promise<unknown>;
  /** False posts only the newest page of a paged history. By default the older pages are read first. */
  postsOlderPages?: boolean | undefined;
  /** Stores a file and returns its URL. By default a file is sent as a data URL. */
  upload?(file: File, id: string): Promise<string>;
  /** Called on Stop, for a server whose run outlives its connection. */
  onStop?(id: string): unknown;
}

export interface HistoryRewrite {
  kind: 'undo' | 'retry' | 'editPrompt' | 'regenerate' | 'clear' | 'fork';
  keepCount: number;
  /** The id of the last message to keep, if any. */
  lastKeptId: string | undefined;
}
