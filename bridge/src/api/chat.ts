// The public types of a conversation's handles.
import type { EffectDisposition, OutcomeRecord, OutcomeWindow } from '../module/schema.js';
import type { InputTarget, RewriteResult } from './actions.js';
import type { Started, StartMessage, Stream, Ticket } from './result.js';
import type { Content, Message, Outcome, RowKind, View } from './view.js';

/** What the core decided to do with a failed send. */
export type Disposition = Exclude<EffectDisposition, ''>;

/** One conversation. The handle follows it when it gets its first id or a new one. */
export interface Chat<HostMessage = Message> {
  /** Empty until the server has assigned an id. */
  readonly id: string;
  readonly view: View<HostMessage>;
  subscribe(listener: (view: View<HostMessage>) => void): () => void;

  /** Take it before the `await`. A `background` read leaves the window alone; a `rewrite` changes stored rows. */
  ticket(kind?: 'page' | 'background' | 'rewrite'): Ticket;
  /** Has the backend read the newest rows, the page before the window, or back to the start. */
  load(what?: 'newest' | 'older' | 'start'): void;
  /** The whole transcript. Calls share one promise until it settles. */
  export(): Promise<HostMessage[]>;
  /** While the list is shown, the core reads the history that it lacks. */
  showArtifacts(shown: boolean): void;

  readonly draft: {
    /** With `base`, the text was made from that earlier draft, and anything typed since is kept too. */
    edit(text: string, base?: string): void;
    attach(file: File): void;
    detach(file: File): void;
  };
  /** Takes custody of the draft, or of other content, and shows nothing yet. */
  hold(content?: Partial<Content>): Send;
  /** Takes custody of the draft, clears the composer and shows the row. The page posts it. */
  send(): Send;
  stop(): void;
  stream(streamId: string): Stream;

  /** Acts on the items of `view.queue` and `view.unsent`. */
  readonly outbox: {
    edit(id: string, text: string): void;
    move(id: string, index: number): void;
    /** Replaces queued messages by one that has `text` and all their files, in the position of the first. */
    combine(ids: readonly string[], text: string): void;
    sendNow(id: string): void;
    restore(id: string): void;
    discard(id: string): void;
    resume(): void;
  };

  /** Removes the last turn. `key` is that of its prompt. */
  undo(key: number): Promise<RewriteResult>;
  /** Removes the last turn, and sends its prompt again with its files. `options` is as in `Send.submit`. */
  retry(key: number, options?: unknown): Promise<RewriteResult>;
  /** Removes a prompt and all that follows it, and sends `text` with that prompt's files. */
  editPrompt(key: number, text: string, options?: unknown): Promise<RewriteResult>;
  /** Has the server answer the last prompt again. `key` is that of any row of its turn. */
  regenerate(key: number, options?: unknown): Promise<RewriteResult>;
  /** Copies the conversation up to and including a row. */
  fork(key: number, options?: unknown): Promise<RewriteResult>;
  /** Removes every row. `key` is that of any row of the last turn. */
  clear(key: number): Promise<RewriteResult>;

  /** Answers an item of `view.interactions`. If the request fails, it rejects and the item is pending again. */
  respond(id: string, answer: unknown): Promise<void>;
  /** Keeps the text of the text boxes other than the composer. */
  readonly inputs: {
    edit(target: InputTarget, text: string): void;
    close(target: InputTarget): void;
  };

  /** Adds a client-only row and returns its id. With `command`, the row has an outcome. */
  note(message: HostMessage, command?: string, kind?: Exclude<RowKind, 'agent-turn'>): string;
  /** Removes one note, or all of them. */
  removeNote(id?: string): void;
  answered(id: string, outcome: Outcome): void;
  /** Evidence for commands whose results show only in an agent's transcript. */
  observe(evidence: {
    agent?: string;
    session?: string;
    restarted?: boolean;
    window?: OutcomeWindow;
    records?: OutcomeRecord[];
  }): void;

  rename(id: string): void;
  /** Removes the conversation from the core, and deletes its stored records. */
  delete(): void;
}

/** A message in custody. It must end in exactly one of `accepted`, `failed`, `submit` and `discard`. */
export interface Send extends Content {
  /** For a message that the core dispatches, what `submit` was given. Otherwise null. */
  readonly options: unknown;
  /** Shows the row, uploads each file that has not arrived, and returns every file's receipt. */
  upload<Receipt>(each: (file: File) => Promise<Receipt>): Promise<Receipt[]>;
  /**
   * Shows the row. Make the request only after the promise resolves: no other tab can then send it.
   * If `message` has a key, the core repeats a request whose reply is lost by giving it to `Backend.start`.
   */
  post(wireText?: string, message?: StartMessage | Pick<StartMessage, 'promptId' | 'key'>): Promise<void>;
  accepted(started: Started): void;
  failed(error?: unknown): Disposition;
  /** Has the backend send it now, or queues it until it can be sent. */
  submit(options?: unknown): void;
  /** The page has used the text, as a command for instance. */
  discard(): void;
}
