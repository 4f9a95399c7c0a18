// The page has one set of state for the conversation on screen. A pane is that state for one conversation.
import type { Chat, Message, Row, Ticket } from 'turnkeep';
import type { Frame } from '../wire/frames.ts';
import type { Session } from '../wire/session.ts';

export class Pane {
  session: Session | null = null;
  /** The page's own reasons to be busy, such as compression. The core tracks turns. */
  isPageBusy = false;
  /** `S.busy` reads false for the duration of one render. */
  isRenderingAsIdle = false;
  toolCalls: unknown = [];
  /** Events to replay with the live answer, each with the number of segments that preceded it. */
  logEvents: { frame: Frame; streamId: string; segmentCount: number }[] = [];
  /** Session-level tool records, by the index of their row. */
  readonly toolRecords = new Map<number, Message[]>();
  /** The array that the page reads as `S.messages`, and may mutate. */
  messages: Message[] = [];
  /** The content of `messages` when it was last derived. */
  projectedMessages: Message[] = [];
  /** The row behind each entry of `projectedMessages`. */
  rows: Row[] = [];
  /** Overrides `messages` while a reader of the page needs the whole transcript. */
  substituteMessages: Message[] | undefined;
  /** Keeps the identity of the messages that stand for answers which are not stored. */
  readonly partialMessages = new WeakMap<Row, Message>();
  /** The keys of rows that `/clear` hid, until the next visit, rewrite or end of a turn. */
  clearedKeys: Set<number> | undefined;
  /** The keys of notes that are hidden while the page handles a turn's ending. */
  trailingNoteKeys: Set<number> | undefined;
  /** The page's loader has finished in this visit. */
  isShown = false;
  readError: unknown;
  /** When the page last changed the title, workspace or another setting on the server. */
  changedAtMs = 0;
  /** The row count that the server last reported, in any reply. */
  serverRowCount: number | undefined;
  /** Settles when the last draft write has ended. */
  draftWrite: Promise<unknown> | undefined;
  /** Open from a compression's start until its final status. */
  compressionTicket: Ticket | undefined;
  /** Called when `session` or `readError` is set, which can happen with no change in the view. */
  readonly readListeners = new Set<() => void>();

  constructor(readonly chat: Chat) {}

  /** Resolves when the core can show the conversation, which for a visited one is at once. */
  waitUntilLoaded(): Promise<void> {
    return new Promise((resolve, reject) => {
      const checkLoaded = (): void => {
        const { history } = this.chat.view;
        if (history.loaded && this.session) resolve();
        else if (history.error && this.readError) reject(this.readError);
        else return;
        unsubscribe();
        this.readListeners.delete(checkLoaded);
      };
      const unsubscribe = this.chat.subscribe(checkLoaded);
      this.readListeners.add(checkLoaded);
      checkLoaded();
    });
  }
}
