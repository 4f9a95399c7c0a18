// Answers the core's requests about one conversation, as a server would.
import type { Result, RewriteRequest, Started } from 'turnkeep';
import { HttpError } from '../wire/http.ts';
import { prepareRequest } from './http.ts';
import type { Prompt, ThreadMessage } from './protocol.ts';
import type { RunRecord, ThreadRecord } from './record.ts';
import { createResult } from './result.ts';
import { createBusyError, Runner } from './runner.ts';
import { loadOlderMessages, loadPage, mergeNewestPage, prependMessages } from './server-history.ts';
import { Thread, type ThreadContext } from './thread.ts';

export class Conversation<M extends ThreadMessage, State> {
  readonly thread: Thread<M, State>;
  readonly runner: Runner<M, State>;
  #operationCount = 0;

  constructor(id: string, context: ThreadContext<M, State>, initialRecord?: ThreadRecord<M, State>) {
    this.thread = new Thread(id, context, initialRecord);
    this.runner = new Runner(this.thread);
  }

  /** Whether nothing would be lost if this object were dropped. */
  get isIdle(): boolean {
    const { record, isNew } = this.thread;
    return !this.#operationCount && record.isSettled && !record.value.run && !isNew;
  }

  /** The conversation is not idle while `operation` runs. */
  runOperation<Value>(operation: () => Promise<Value>): Promise<Value> {
    this.#operationCount++;
    return operation().finally(() => this.#operationCount--);
  }

  async readRows({
    limit,
    before,
    cursor,
  }: {
    limit: number;
    before: number;
    cursor?: string | undefined;
  }): Promise<Result> {
    const { id, record, context } = this.thread;
    if (cursor) {
      const page = await loadPage(context, id, cursor);
      return { rows: page.messages, olderCursor: page.cursor ?? null };
    }
    await record.update();
    await this.runner.waitForAdoption();
    if (!before && (await this.#syncNewestPage())) await this.#resumeForeignRun();
    const endIndex = Math.min(before || Infinity, record.value.transcript.messages.length);
    return createResult(record.value, context.protocol, limit ? Math.max(endIndex - limit, 0) : 0, endIndex);
  }

  async sendPrompt(prompt: Prompt): Promise<Started> {
    const { record, context } = this.thread;
    await prepareRequest(async () => {
      await record.update();
      // Posting an outdated history would make the server drop what another device has added.
      await this.#syncNewestPage();
      if (context.options.postsOlderPages !== false) await this.#loadOlderPages();
    });
    const { run, replacedId } = await record.update((current) => {
      if (current.run) throw createBusyError();
      const proposed = context.protocol.appendPrompt(current.transcript, prompt);
      return {
        ...current,
        run: this.runner.createRun({ kind: 'prompt', options: prompt.options, proposed }),
      };
    });
    return { ...(await this.#postRun(run, replacedId)), promptId: prompt.id };
  }

  /** Starts the continuation, and returns it, if this was the last answer that the turn waited for. */
  async sendAnswer(interactionId: string, answer: unknown): Promise<Started | undefined> {
    const { id, record, context } = this.thread;
    const { protocol, options } = context;
    if (options.postsOlderPages !== false) await this.#loadOlderPages();
    const listIds = (transcript: ThreadRecord<M, State>['transcript']): string[] =>
      Object.values(protocol.listInteractions(transcript)).flatMap((items) =>
        items.map((item: { id: string }) => item.id),
      );
    const { run } = await record.update((current) => {
      if (current.run || !listIds(current.transcript).includes(interactionId)) {
        throw new HttpError(
          `respond: "${interactionId}" has been answered in another tab`,
          409,
          '',
          false,
          false,
        );
      }
      const proposed = protocol.applyAnswer(current.transcript, interactionId, answer);
      if (listIds(proposed).length) return { ...current, transcript: proposed };
      return {
        ...current,
        run: this.runner.createRun({ kind: 'continue', options: current.lastRun?.options, proposed }),
      };
    });
    if (run) return this.#postRun(run);
    context.requestRead(id);
    return undefined;
  }

  /** Returns the record that a fork starts with. */
  async copyRecord(keepCount: number): Promise<ThreadRecord<M, State>> {
    const { transcript, endings, revision } = this.#truncateRecord(
      await this.thread.record.update(),
      keepCount,
    );
    return { transcript, endings, revision };
  }

  /** Returns the id of a fork that the server has made. */
  async rewriteRows({
    kind,
    keepCount,
    options: runOptions,
    revision,
  }: RewriteRequest): Promise<string | undefined> {
    const { id, record, context } = this.thread;
    const { options } = context;
    const sendsRequest = kind === 'retry' || kind === 'editPrompt' || kind === 'regenerate';
    if (options.loadHistory && !options.rewriteHistory && !sendsRequest) {
      throw new Error(`${kind}: a backend with loadHistory needs the option rewriteHistory`);
    }
    let expectedRevision = revision;
    const requireUnchanged = (current: ThreadRecord<M, State>): undefined => {
      if (kind === 'fork') return;
      if (current.run || (expectedRevision && current.revision !== expectedRevision)) {
        throw new HttpError('The conversation has changed', 412, '', false);
      }
    };
    await record.update(requireUnchanged);
    await prepareRequest(() => this.#loadOlderPages());
    expectedRevision = record.value.revision;
    const { messages } = record.value.transcript;
    if (options.loadHistory && options.rewriteHistory) {
      const forkId = await options.rewriteHistory(id, {
        kind,
        keepCount,
        lastKeptId: messages[keepCount - 1]?.id,
      });
      if (kind === 'fork') return forkId as string;
    }
    // A server that has removed the messages already could not find the replaced one.
    const replacedId = sendsRequest && !options.rewriteHistory ? messages[keepCount]?.id : undefined;
    const { run } = await record.update((current) => {
      requireUnchanged(current);
      const truncated = this.#truncateRecord(current, keepCount);
      if (kind !== 'regenerate') return { ...truncated, replacedId };
      const plan = { kind, options: runOptions ?? current.lastRun?.options, proposed: truncated.transcript };
      return { ...current, run: this.runner.createRun(plan) };
    });
    if (run) await this.runner.postRun(run, replacedId);
    return undefined;
  }

  async #postRun(run: RunRecord<M, State> | undefined, replacedId?: string): Promise<Started> {
    const reserved = run as RunRecord<M, State>;
    await this.runner.postRun(reserved, replacedId);
    return { streamId: reserved.id };
  }

  #truncateRecord(record: ThreadRecord<M, State>, keepCount: number): ThreadRecord<M, State> {
    const { transcript, server } = record;
    const { state } = transcript;
    const messages = transcript.messages.slice(0, keepCount);
    const keptIds = new Set(messages.map(({ id }) => id));
    return {
      ...record,
      transcript: {
        messages,
        state: state && (this.thread.context.protocol.discardTurnState?.(state) ?? state),
      },
      endings: Object.fromEntries(Object.entries(record.endings).filter(([id]) => keptIds.has(id))),
      lastRun: undefined,
      server: server && { ...server, syncedCount: Math.min(server.syncedCount, keepCount) },
    };
  }

  /** Returns whether the server's transcript had changed. During a run the local transcript is the newer one. */
  async #syncNewestPage(): Promise<boolean> {
    const { id, record, context, isNew } = this.thread;
    const { revision, run } = record.value;
    if (!context.options.loadHistory || isNew || run) return false;
    const page = await loadPage(context, id);
    let merged: ThreadRecord<M, State> | undefined;
    await record.update(
      (current) => {
        if (current.revision === revision) merged = mergeNewestPage(current, page, context.protocol);
        return merged;
      },
      { isSilent: true },
    );
    return !!merged;
  }

  async #loadOlderPages(): Promise<void> {
    const { id, record, context } = this.thread;
    for (let cursor = record.value.server?.olderCursor; cursor; cursor = record.value.server?.olderCursor) {
      const older = await loadOlderMessages(context, id, cursor);
      await record.update((current) =>
        current.server?.olderCursor === cursor ? prependMessages(current, older) : undefined,
      );
    }
  }

  /** An unanswered prompt in the server's history may be a turn that another device has started. */
  async #resumeForeignRun(): Promise<void> {
    const { record, context } = this.thread;
    if (!context.protocol.resumeRun) return;
    let run: RunRecord<M, State> | undefined;
    await record.update(
      (current) => {
        const last = current.transcript.messages.at(-1);
        if (current.run || last?.role !== 'user' || Object.hasOwn(current.endings, last.id)) return undefined;
        run = this.runner.createRun({ kind: 'prompt', options: undefined, proposed: current.transcript });
        return { ...current, run };
      },
      { isSilent: true },
    );
    if (run) await this.runner.resumeReservedRun(run.id);
  }
}
