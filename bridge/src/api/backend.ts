// The public types of a backend.
import type { Interaction, RewriteKind, WorkspaceListing } from './actions.js';
import type { Send } from './chat.js';
import type { Format } from './format.js';
import type { FileInfo, Result, Started, StartMessage, Stream } from './result.js';
import type { Message } from './view.js';

/** The requests that the core makes by itself once connected. Errors may have the fields of `RequestError`. */
export interface Backend<Receipt = unknown, HostMessage = Message> {
  /** The format of the backend's messages. `connect` refuses a core that was created without a format. */
  readonly format?: Format<HostMessage>;
  /** The last `limit` rows before index `before`. Zero means all rows, and the end. A `cursor` replaces `before`. */
  read(id: string, range: { limit: number; before: number; cursor?: string }): Promise<Result>;
  /** Creates a conversation for the first message of a new one, and returns its id. */
  create?(): Promise<string>;
  saveDraft?(id: string, draft: { text: string; files: FileInfo[] }): Promise<unknown>;
  upload?(id: string, file: File): Promise<Receipt>;
  /** The text to post, if files change it. */
  wireText?(text: string, uploads: Receipt[]): string;
  /** Called before each message is sent. If it returns true, the page must give `send` its outcome. */
  intercept?(id: string, send: Send): boolean;
  /** Returns the idempotency key of a send or a rewrite that is about to be made, or undefined for none. */
  createKey?(): string | undefined;
  /** Returns the `promptId` of a message that is about to be sent for the first time. */
  createMessageId?(): string;
  /** Must not retry. The core repeats a message that has a `key`, with the same arguments. */
  start(id: string, message: StartMessage<Receipt>): Promise<Started>;
  /** Pushes the events after a cursor, and settles when the connection ends. */
  follow(id: string, link: Link): Promise<unknown>;
  cancel(id: string, streamId: string): Promise<unknown>;
  /** Keeps the first `keepCount` rows. `fork` does so in a copy and returns its id; `regenerate` starts a turn. */
  rewrite?(id: string, request: RewriteRequest): Promise<string | undefined>;
  /** What the user sent as a stored prompt: the inverse of `wireText`. By default its text, with no files. */
  readPrompt?(message: HostMessage): { text: string; uploads: { name: string; receipt: Receipt }[] };
  /** May resolve to a `ResponseResult`. */
  respond?(id: string, interaction: Interaction, answer: unknown): Promise<unknown>;
  /** Called after a turn that used a tool, to find the files that a shell command changed. */
  listWorkspace?(id: string): Promise<WorkspaceListing>;
  /** Called by `core.close()`, to end the backend's own timers. */
  onCoreClose?(): void;
  /** Called at a change of profile, and at a sign-out in any tab, to drop what the backend holds in memory. */
  onReset?(reason: 'signOut' | 'switchProfile'): void;
  /** Called by `chat.delete()`, to delete what the backend keeps on this device. */
  onDelete?(id: string): void;
}

export interface ResponseResult {
  /** The stream in which the turn continues, if it had ended to wait for the answer. */
  streamId?: string | undefined;
  startedAt?: number | undefined;
  /** The backend holds the answer back until the turn's other interactions have theirs. */
  deferred?: boolean | undefined;
}

export interface RewriteRequest {
  kind: RewriteKind;
  keepCount: number;
  /** The id of the first message that is removed or, for `fork`, of the last that is kept, if it has one. */
  messageId?: string | undefined;
  options: unknown;
  /** The core repeats a request that has a key, with the same arguments. */
  key?: string | undefined;
  /** If the transcript has another revision, the server must change nothing and answer 412. */
  revision?: string | undefined;
}

/** The fields by which the core classifies a failed request. */
export interface RequestError {
  status?: number | undefined;
  /** The request certainly did not reach the server. */
  unsent?: boolean | undefined;
  /** False marks a 409 whose cause is not a running turn. */
  busy?: boolean | undefined;
  /** `honoured`: this is the key's first response. `expired`: the key was refused, and this attempt not forwarded. */
  keyStatus?: 'honoured' | 'expired' | undefined;
}

export interface Link extends Stream {
  streamId: string;
  after: number;
  signal: AbortSignal;
}
