// One conversation in one tab: its record, the log of its run, and the core's links to that run.
import type { Link, Result } from 'turnkeep';
import { callListener, waitForAbort } from './connection.ts';
import type { Protocol, ThreadMessage, ThreadOptions } from './protocol.ts';
import type { EndedRun, ThreadRecord } from './record.ts';
import { createResult } from './result.ts';
import { RunLog } from './run-log.ts';
import type { Scope } from './scope.ts';
import { StoredRecord } from './stored-record.ts';

export interface ThreadContext<M extends ThreadMessage, State> {
  scope: Scope;
  protocol: Protocol<M, State>;
  options: ThreadOptions<M>;
  /** Runs `calls`, and notifies the core's subscribers once. */
  runBatch(calls: () => void): void;
  /** Has the core read the conversation again. */
  requestRead(id: string): void;
  commitResult(id: string, result: Result): void;
  reportSendFailure(id: string, error: unknown): void;
  onRecordChange(thread: Thread<M, State>): void;
}

interface Follower {
  link: Link;
  /** The sequence number of the last event pushed. */
  cursor: number;
  close(): void;
  /** What the core threw for an event. It ends only this link, and never the run. */
  error?: unknown;
}

export class Thread<M extends ThreadMessage, State> {
  readonly record: StoredRecord<M, State>;
  /** Present while the record has a run that the server has accepted. */
  log: RunLog<M, State> | undefined;
  /** The id was made in this tab, and the server has not seen it. */
  isNew = false;
  readonly #followers = new Set<Follower>();
  #publishedState: unknown;
  #lastLogRead: Promise<void> = Promise.resolve();

  constructor(
    readonly id: string,
    readonly context: ThreadContext<M, State>,
    initialRecord?: ThreadRecord<M, State>,
  ) {
    this.record = new StoredRecord(id, context.scope, () => this.#handleRecordChange(), initialRecord);
  }

  /** Pushes a run's events as they are logged, and then its ending. Resolves when it has ended or disconnected. */
  async followRun(link: Link): Promise<void> {
    const controller = new AbortController();
    const follower: Follower = { link, cursor: link.after, close: () => controller.abort() };
    link.signal.addEventListener('abort', follower.close);
    this.#followers.add(follower);
    try {
      await this.record.update();
      await this.readLog();
      this.#endFollowers();
      await waitForAbort(controller.signal);
      if (follower.error) throw follower.error;
    } finally {
      this.#followers.delete(follower);
    }
  }

  /** Applies what the tab that holds the connection has stored since the last call. */
  readLog(): Promise<void> {
    const { scope } = this.context;
    this.#lastLogRead = this.#lastLogRead
      .then(async () => {
        const { log } = this;
        if (!log) return;
        if (this.record.value.run?.owner !== scope.tabId) await this.appendStoredLog(log);
        this.publishEvents();
      })
      .catch((error) => scope.handleStorageFailure(error));
    return this.#lastLogRead;
  }

  async appendStoredLog(log: RunLog<M, State>): Promise<void> {
    const startIndex = log.entryCount;
    const entries = await this.context.scope.database?.readLog(this.id, log.runId, startIndex);
    // Another call may have applied some of these entries meanwhile.
    log.appendStoredEntries(entries?.slice(log.entryCount - startIndex) ?? []);
  }

  publishEvents(): void {
    const { log } = this;
    if (!log) return;
    this.#publishState();
    for (const follower of this.#followers) {
      const pendingCount = log.events.length - follower.cursor;
      if (follower.link.streamId !== log.runId || pendingCount <= 0) continue;
      try {
        if (pendingCount === 1) this.#pushEvents(follower, log);
        else this.context.runBatch(() => this.#pushEvents(follower, log));
      } catch (error) {
        follower.error = error;
        follower.close();
      }
    }
  }

  /** Makes the core show that the turn is reconnecting. It then follows the run again. */
  closeFollowers(): void {
    for (const follower of this.#followers) follower.close();
  }

  #publishState(): void {
    const { sharedState } = this.context.protocol;
    if (!sharedState) return;
    const value = sharedState.get(this.log?.decoder.state ?? this.record.value.transcript.state);
    if (value === this.#publishedState) return;
    this.#publishedState = value;
    callListener(sharedState.onChange, value, this.id);
  }

  #pushEvents(follower: Follower, { events }: RunLog<M, State>): void {
    for (let event = events[follower.cursor]; event; event = events[follower.cursor]) {
      follower.cursor++;
      follower.link.push(event);
    }
  }

  #pushEnding(link: Link, { ending, unchangedCount }: EndedRun): void {
    const { protocol, runBatch, commitResult } = this.context;
    const record = this.record.value;
    // The rows overlap the core's by one, so that it need not read again.
    const startIndex = Math.max(Math.min(unchangedCount, record.transcript.messages.length) - 1, 0);
    const { running, ...result } = createResult(record, protocol, startIndex);
    // The core would show a reason in a row of its own, besides the row that already has it.
    const text = result.endings?.at(-1) ? '' : ending.text;
    runBatch(() => {
      // The rows are the whole outcome, so no streamed segment may outlive them. One stays to pass on the row's key.
      link.push({ type: 'snapshot', segments: [{ kind: 'text' }] });
      link.push({ ...result, type: ending.type, text });
      // The core dates an ending's result before the ending, so a successor needs a result of its own.
      if (running) commitResult(this.id, { running });
    });
  }

  /** Closes the followers of every run but the current one. */
  #endFollowers(): void {
    const { run, lastRun } = this.record.value;
    for (const follower of [...this.#followers]) {
      const { streamId } = follower.link;
      if (streamId === run?.id) continue;
      this.#followers.delete(follower);
      try {
        if (streamId === lastRun?.id) this.#pushEnding(follower.link, lastRun);
        else this.context.requestRead(this.id);
      } catch (error) {
        follower.error = error;
      }
      follower.close();
    }
  }

  #handleRecordChange(): void {
    const { protocol } = this.context;
    const { run, transcript } = this.record.value;
    const acceptedId = run?.proposed ? undefined : run?.id;
    if (this.log?.runId !== acceptedId) {
      this.log = acceptedId === undefined ? undefined : new RunLog(acceptedId, protocol, transcript);
    }
    if (acceptedId) this.isNew = false;
    this.context.onRecordChange(this);
    this.#publishState();
    this.#endFollowers();
  }
}
