// What the threads of one profile share in one tab: the database, the channel to other tabs, and the tab's id.
import { createPresence, type Presence, type PresenceMessage } from 'turnkeep/storage/presence';
import { ThreadDatabase } from './database.ts';
import { createId } from './record.ts';

/** A thread's record has changed or, with `isLogOnly`, just the log of its run. */
interface ChangeMessage extends PresenceMessage {
  partition?: string;
  threadId?: string;
  isLogOnly?: boolean;
}

export interface ScopeListener {
  onRemoteChange(threadId: string, isLogOnly: boolean): void;
  onStorageFailure(error: unknown): void;
}

export class Scope {
  readonly tabId = createId();
  /** Undefined if the core keeps everything in memory. */
  readonly database: ThreadDatabase | undefined;
  readonly #partition: string;
  readonly #listener: ScopeListener;
  readonly #controller = new AbortController();
  readonly #channel: BroadcastChannel | undefined;
  readonly #presence: Presence | undefined;
  #hasReportedFailure = false;

  constructor(partition: string, isDurable: boolean, listener: ScopeListener) {
    this.#partition = partition;
    this.#listener = listener;
    if (!isDurable) return;
    this.database = new ThreadDatabase(partition);
    this.#channel = new BroadcastChannel('turnkeep-transcripts');
    this.#presence = createPresence((message) => this.#postMessage(message));
    this.#presence.setTabId(this.tabId);
    this.#channel.onmessage = ({ data }: MessageEvent<ChangeMessage>) => {
      this.#presence?.handleMessage(data);
      if (data.partition === partition && data.threadId)
        listener.onRemoteChange(data.threadId, !!data.isLogOnly);
    };
  }

  /** Aborts when the core closes, signs out or switches profile. */
  get signal(): AbortSignal {
    return this.#controller.signal;
  }

  announceChange(threadId: string, isLogOnly = false): void {
    this.#postMessage({ partition: this.#partition, threadId, isLogOnly });
  }

  /** Resolves when the tab with this id has closed. */
  async watchTab(tabId: string): Promise<void> {
    await this.#presence?.watchTab(tabId);
  }

  handleStorageFailure(error: unknown): void {
    if (this.signal.aborted) return;
    // Safari can fail every transaction of a connection that still appears to be open.
    if (Object(error).name !== 'QuotaExceededError') this.database?.disconnect();
    if (!this.#hasReportedFailure) this.#listener.onStorageFailure(error);
    this.#hasReportedFailure = true;
  }

  close(): void {
    this.#controller.abort();
    this.database?.close();
    this.#presence?.setTabId();
    this.#channel?.close();
  }

  #postMessage(message: ChangeMessage): void {
    if (!this.signal.aborted) this.#channel?.postMessage(message);
  }
}
