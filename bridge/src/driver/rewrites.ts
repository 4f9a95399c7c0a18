// Begins the rewrites that the page asks for, and makes the requests that the core then decides on.
import type { RewriteKind, RewriteResult } from '../api/actions.js';
import type { Backend, RewriteRequest } from '../api/backend.js';
import type { Chat } from '../api/chat.js';
import type { Message } from '../api/view.js';
import type { Effect } from '../engine/dispatcher.js';
import type { CoreInternals } from '../handles/internals.js';
import { getErrorMessage, marshalFailure } from '../marshal/failure.js';
import { createReceiptFile } from '../marshal/receipt.js';

interface RewriteCall {
  kind: RewriteKind;
  key: number;
  options: unknown;
  /** The new text of an edit. */
  text?: string;
}

interface PendingCall extends RewriteCall {
  chat: Chat;
  resolvers: ((result: RewriteResult) => void)[];
  forkId?: string | undefined;
  /** The arguments of the last `Backend.rewrite`. */
  lastRequest?: [id: string, request: RewriteRequest];
}

export class RewriteDriver {
  readonly #internals: CoreInternals;
  readonly #pendingCalls = new Set<PendingCall>();

  constructor(internals: CoreInternals) {
    this.#internals = internals;
  }

  beginRewrite(backend: Backend, chat: Chat, call: RewriteCall): Promise<RewriteResult> {
    const { engine, validateInput, validateDraftSize, registerFiles } = this.#internals;
    const { kind, key, options } = call;
    validateInput(!!backend.rewrite, `${kind}: the backend has no rewrite function`);
    validateInput(Number.isSafeInteger(key), `${kind}: key must be a row's key`);
    validateInput(kind !== 'editPrompt' || typeof call.text === 'string', 'A prompt must be a string');
    validateDraftSize(call.text);
    const message = kind === 'retry' || kind === 'editPrompt' ? this.#findMessage(chat, key) : undefined;
    const prompt =
      message &&
      (backend.readPrompt?.(message) ?? {
        text: engine.format.readMessage(message)?.text ?? '',
        uploads: [],
      });
    // The core starts nothing for a repeat of the pending rewrite, and refuses any other.
    const [repeated] = this.#findCalls(chat.id);
    const uploads = repeated ? [] : (prompt?.uploads ?? []);
    const files = uploads.map(({ name, receipt }) => createReceiptFile(name, receipt));
    const pending = repeated ?? { ...call, chat, resolvers: [] };
    registerFiles(engine, files, (descriptors) => {
      const content = { text: call.text ?? prompt?.text, files: descriptors };
      engine.step({
        type: 'rewrite',
        conversation: chat.id,
        kind,
        key,
        content,
        options: JSON.stringify(options),
      });
      // No view shows custody, so only a record can restore it after a trap.
      engine.step({ type: 'flush' });
      return this.#pendingCalls.add(pending);
    });
    return new Promise((resolve) => pending.resolvers.push(resolve));
  }

  async requestRewrite(backend: Backend, effect: Effect<'requestRewrite'>): Promise<void> {
    const { conversation: id, kind, keepCount, revision, repeat } = effect;
    const [pending] = this.#findCalls(id) as [PendingCall];
    const reportReply = this.#internals.engine.bindToMachine((fields: object) => ({
      type: 'rewriteReplied',
      conversation: pending.chat.id,
      ...fields,
    }));
    try {
      if (!repeat || !pending.lastRequest) {
        const key = backend.createKey?.();
        const { options } = pending;
        const messageId = this.#findMessageId(id, kind === 'fork' ? keepCount - 1 : keepCount);
        pending.lastRequest = [
          id,
          {
            kind,
            keepCount,
            options,
            ...(messageId && { messageId }),
            ...(key && { key }),
            ...(revision && { revision }),
          },
        ];
      }
      pending.forkId = await backend.rewrite?.(...pending.lastRequest);
    } catch (error) {
      reportReply({
        failure: marshalFailure(error),
        error: getErrorMessage(error),
        keyed: !!pending.lastRequest?.[1].key,
      });
      return;
    }
    reportReply({});
  }

  endRewrite({ conversation, outcome, removedCount, error }: Effect<'rewriteEnded'>): void {
    for (const pending of this.#findCalls(conversation))
      this.#endCall(pending, { outcome, removedCount, error, id: pending.forkId });
  }

  /** Ends every pending call, because the machine that would have ended it is gone. */
  abandonCalls(): void {
    for (const pending of this.#pendingCalls)
      this.#endCall(pending, { outcome: 'unknown', removedCount: 0, error: 'the core was restarted' });
  }

  #endCall(pending: PendingCall, result: RewriteResult): void {
    this.#pendingCalls.delete(pending);
    for (const resolve of pending.resolvers) resolve(result);
  }

  #findCalls(conversationId: string): PendingCall[] {
    return [...this.#pendingCalls].filter(({ chat }) => chat.id === conversationId);
  }

  #findMessageId(conversationId: string, index: number): string | undefined {
    const { mirrors, format } = this.#internals.engine;
    const row = mirrors.getOrCreateMirror(conversationId).stored.rows[index];
    return row && format.readMessage(row.message)?.id;
  }

  /** Looks among the stored rows first, because building `view.rows` takes time in proportion to the window. */
  #findMessage(chat: Chat, key: number): Message | undefined {
    const storedRows = this.#internals.engine.mirrors.getOrCreateMirror(chat.id).stored.rows;
    return (storedRows.findLast((row) => row?.key === key) ?? chat.view.rows.find((row) => row.key === key))
      ?.message;
  }
}
