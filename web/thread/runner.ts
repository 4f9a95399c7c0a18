// The life cycle of a thread's runs in the tab that holds their connection: request, acceptance, events, ending.
import { HttpError } from '../wire/http.ts';
import { DONE, NOT_RUNNING, readRun, STOPPED, waitForAbort } from './connection.ts';
import { requireSuccess } from './http.ts';
import { createLogWriter } from './log-writer.ts';
import type { Ending, ThreadMessage, Transcript } from './protocol.ts';
import { createId, type RunRecord, type ThreadRecord } from './record.ts';
import type { RunLog } from './run-log.ts';
import { loadPage, mergeNewestPage } from './server-history.ts';
import type { Thread } from './thread.ts';

const HEADERS_TIMEOUT_MS = 300_000;
/** How long a read waits to learn whether the tab that made an unanswered request has closed. */
const OWNER_CHECK_TIMEOUT_MS = 250;

type RunPlan<M, State> = Pick<RunRecord<M, State>, 'kind' | 'options'> & { proposed: Transcript<M, State> };

export const createBusyError = (): HttpError =>
  new HttpError('Another turn of this conversation is running', 409, '', false, true);

function countUnchanged<M>(before: M[], after: M[]): number {
  const index = before.findIndex((message, i) => message !== after[i]);
  return index < 0 ? before.length : index;
}

export class Runner<M extends ThreadMessage, State> {
  readonly #thread: Thread<M, State>;
  /** The connection that this tab holds. */
  #active: { runId: string; controller: AbortController } | undefined;
  /** `adopted` resolves once this tab has tried to take the run over from its closed `owner`. */
  #watch: { owner: string; closed: Promise<void>; adopted: Promise<void> } | undefined;

  constructor(thread: Thread<M, State>) {
    this.#thread = thread;
  }

  createRun(plan: RunPlan<M, State>): RunRecord<M, State> {
    return { ...plan, id: createId(), owner: this.#thread.context.scope.tabId };
  }

  /** Aborts a connection that the record no longer allows, and watches the tab that holds another. */
  handleRecordChange(): void {
    const { scope } = this.#thread.context;
    const { run } = this.#thread.record.value;
    const isOwnRun = run?.owner === scope.tabId;
    if (!isOwnRun || run.id !== this.#active?.runId || run.isStopping) this.#active?.controller.abort();
    if (!run || isOwnRun || run.owner === this.#watch?.owner) return;
    const { owner } = run;
    const closed = scope.watchTab(owner);
    const watch = { owner, closed, adopted: closed.then(() => this.#adoptRun(owner)).catch(() => {}) };
    this.#watch = watch;
    // A tab that was only suspended may start another run.
    watch.adopted.then(() => {
      if (this.#watch === watch) this.#watch = undefined;
    });
  }

  /** A request that a closed tab left unanswered may yet be resumed, so a read must not report it as absent. */
  async waitForAdoption(): Promise<void> {
    const watch = this.#watch;
    if (!watch || !this.#thread.record.value.run?.proposed) return;
    const timeout = waitForAbort(this.#thread.context.scope.signal, OWNER_CHECK_TIMEOUT_MS);
    if (await Promise.race([watch.closed.then(() => true), timeout])) await watch.adopted;
  }

  /** Makes the request of a run that the record has reserved for this tab. If that fails, the run is removed. */
  async postRun(run: RunRecord<M, State>, replacedId?: string): Promise<void> {
    const { id: threadId, context } = this.#thread;
    const { id: runId, kind, options } = run;
    const transcript = run.proposed ?? this.#thread.record.value.transcript;
    const controller = this.#openConnection(runId);
    const { signal } = controller;
    const timer = setTimeout(() => {
      controller.abort(new DOMException(`No response within ${HEADERS_TIMEOUT_MS} ms`, 'TimeoutError'));
    }, HEADERS_TIMEOUT_MS);
    try {
      const request = { threadId, runId, kind, transcript, replacedId, options, signal };
      const response = await requireSuccess(await context.protocol.postRun(request));
      await this.#acceptRun(runId, controller, response);
    } catch (error) {
      if (run.proposed) await this.#removeRun(runId);
      throw error;
    } finally {
      clearTimeout(timer);
    }
  }

  /** Resumes the run that the record has reserved for this tab, or removes it if the server is not running it. */
  async resumeReservedRun(runId: string): Promise<void> {
    const { id, context } = this.#thread;
    const controller = this.#openConnection(runId);
    const response = await context.protocol.resumeRun?.(id, runId, controller.signal).catch(() => undefined);
    if (response?.ok && response.status !== 204) await this.#acceptRun(runId, controller, response);
    else await this.#removeRun(runId);
  }

  async stopRun(runId: string): Promise<void> {
    // The answer stops growing at once, even if storage is slow.
    if (this.#active?.runId === runId) this.#active.controller.abort();
    else await this.#updateRun(runId, (record, run) => ({ ...record, run: { ...run, isStopping: true } }));
  }

  #openConnection(runId: string): AbortController {
    const { scope } = this.#thread.context;
    const controller = new AbortController();
    this.#active?.controller.abort();
    this.#active = { runId, controller };
    scope.signal.addEventListener('abort', () => controller.abort(), { signal: controller.signal });
    if (scope.signal.aborted || this.#thread.record.value.run?.isStopping) controller.abort();
    return controller;
  }

  #updateRun(
    runId: string,
    change: (record: ThreadRecord<M, State>, run: RunRecord<M, State>) => ThreadRecord<M, State> | undefined,
  ): Promise<ThreadRecord<M, State>> {
    return this.#thread.record.update((record) =>
      record.run?.id === runId ? change(record, record.run) : undefined,
    );
  }

  async #removeRun(runId: string): Promise<void> {
    await this.#thread.record.update(
      (record) => (record.run?.id === runId ? { ...record, run: undefined } : undefined),
      { isSilent: true },
    );
  }

  async #acceptRun(runId: string, controller: AbortController, response: Response): Promise<void> {
    await this.#updateRun(runId, (record, { proposed, ...run }) => {
      if (!proposed) return undefined;
      const { server, transcript } = record;
      // A regeneration answers the prompt that a failed run has left without an answer.
      const { [proposed.messages.at(-1)?.id ?? '']: _answered, ...endings } = record.endings;
      // A continuation changes the last message in place, so only a regeneration lowers the count.
      const syncedCount = Math.min(
        server?.syncedCount ?? 0,
        transcript.messages.length,
        proposed.messages.length,
      );
      return {
        ...record,
        run,
        transcript: proposed,
        endings,
        replacedId: undefined,
        server: server && { ...server, syncedCount },
      };
    });
    const { log } = this.#thread;
    if (log?.runId !== runId) throw new Error('The conversation was deleted before the server answered');
    this.#finishRun(log, controller, response);
  }

  async #adoptRun(closedOwner: string): Promise<void> {
    const { record, context } = this.#thread;
    const owner = context.scope.tabId;
    let isAdopted = false;
    const { run } = await record.update((current) => {
      isAdopted = current.run?.owner === closedOwner;
      return current.run && isAdopted ? { ...current, run: { ...current.run, owner } } : undefined;
    });
    if (!run || !isAdopted) return;
    const { log } = this.#thread;
    if (!log) {
      await this.resumeReservedRun(run.id);
      return context.requestRead(this.#thread.id);
    }
    const controller = this.#openConnection(run.id);
    await this.#thread.appendStoredLog(log).catch((error) => context.scope.handleStorageFailure(error));
    this.#thread.publishEvents();
    this.#finishRun(log, controller);
  }

  /** Reads an accepted run to its end, and stores the outcome. It never rejects. */
  async #finishRun(log: RunLog<M, State>, controller: AbortController, response?: Response): Promise<void> {
    const thread = this.#thread;
    const { protocol, scope } = thread.context;
    const { signal } = controller;
    const writer = createLogWriter(scope, thread.id, log);
    const onProgress = (): void => {
      thread.publishEvents();
      writer.scheduleWrite();
    };
    const onDisconnect = (): void => thread.closeFollowers();
    try {
      let ending = await readRun(
        { threadId: thread.id, protocol, log, signal, onProgress, onDisconnect },
        response,
      );
      writer.close();
      const streamed = log.getTranscript();
      let transcript = streamed;
      // After an adoption the closed tab may already have run the tools, so their calls are left to the user.
      if (ending.type === 'done' && (response || log.entryCount > writer.initialCount)) {
        const outputs = await Promise.race([
          protocol.runClientTools(thread.id, streamed),
          waitForAbort(signal),
        ]);
        for (const [id, output] of outputs ?? []) transcript = protocol.applyAnswer(transcript, id, output);
        if (signal.aborted) ending = STOPPED;
      }
      await this.#endRun(log.runId, transcript, ending, transcript !== streamed);
    } catch (error) {
      if (!scope.signal.aborted) thread.context.reportSendFailure(thread.id, error);
    } finally {
      controller.abort();
    }
  }

  /** Returns the record with the server's copy of a run that ended while no tab was connected, if there is one. */
  async #loadFinishedTurn(): Promise<
    ((record: ThreadRecord<M, State>) => ThreadRecord<M, State>) | undefined
  > {
    const { id, context, record } = this.#thread;
    const { protocol } = context;
    const page = await loadPage(context, id).catch(() => undefined);
    const merged = page && mergeNewestPage(record.value, page, protocol);
    const last = merged?.transcript.messages.at(-1);
    if (!last || last !== page?.messages.at(-1) || last.role === 'user' || protocol.isPartial?.(last))
      return undefined;
    return (current) => mergeNewestPage(current, page, protocol) ?? current;
  }

  /** With `hasToolResults`, the run's successor is reserved in the same update unless the user must still answer. */
  async #endRun(
    runId: string,
    transcript: Transcript<M, State>,
    ending: Ending,
    hasToolResults: boolean,
  ): Promise<void> {
    const { id, context } = this.#thread;
    const { protocol, options, scope } = context;
    const mergeFinishedTurn =
      ending === NOT_RUNNING && options.loadHistory ? await this.#loadFinishedTurn() : undefined;
    const { approvals, questions } = protocol.listInteractions(transcript);
    const shouldContinue = hasToolResults && ending.type === 'done' && !approvals.length && !questions.length;
    let successor: RunRecord<M, State> | undefined;
    const { lastRun } = await this.#updateRun(runId, (record, run) => {
      const unchangedCount = countUnchanged(record.transcript.messages, transcript.messages);
      const lastRun = { id: runId, ending, unchangedCount, options: run.options };
      if (mergeFinishedTurn) {
        return mergeFinishedTurn({ ...record, run: undefined, lastRun: { ...lastRun, ending: DONE } });
      }
      // The successor is shown at once, so that the turn does not appear to have ended.
      if (shouldContinue)
        successor = { id: createId(), owner: scope.tabId, kind: 'continue', options: run.options };
      const lastId = transcript.messages.at(-1)?.id ?? '';
      const { [lastId]: _replaced, ...endings } = record.endings;
      return {
        ...record,
        transcript,
        endings: ending.type === 'done' ? endings : { ...endings, [lastId]: ending },
        run: successor,
        lastRun,
      };
    });
    // The conversation was deleted, and a log write may have overlapped the deletion.
    if (lastRun?.id !== runId) await scope.database?.deleteLog(id, runId);
    if (options.loadHistory) context.requestRead(id);
    if (successor) await this.#postSuccessor(successor);
  }

  async #postSuccessor(run: RunRecord<M, State>): Promise<void> {
    try {
      await this.postRun(run);
    } catch (error) {
      const { name, message } = Object(error);
      const ending: Ending =
        name === 'AbortError' ? STOPPED : { type: 'failed', text: `${message ?? error}` };
      await this.#endRun(run.id, this.#thread.record.value.transcript, ending, false);
    }
  }
}
