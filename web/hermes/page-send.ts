// Runs the page's `send` for every message, typed or queued, after the core has taken custody of it.
import type { Content, Send } from 'turnkeep';
import type { Adapter } from './adapter.ts';
import type { Composer } from './composer.ts';
import { callPage, doNothing, getPatcher, type PageFunction } from './page.ts';
import type { Pane } from './pane.ts';
import { getQueueOptions, type QueueOptions } from './queue-options.ts';
import type { Scope, SendCall } from './scope.ts';

/** Creates the scope of one send. It stays with the conversation that the caller was in. */
const createSendScope = (adapter: Adapter, sendCall: SendCall): Scope => ({
  ...adapter.createScope(adapter.writingPane, true),
  ...(adapter.scope && { visit: adapter.scope.visit }),
  sendCall,
});

/** The page's `send` returns at once while an edit box is open. One that matches `selector` must not hold it up. */
function runWithEditBoxHidden(selector: string, callback: () => unknown): unknown {
  const editBox = document.querySelector(selector);
  editBox?.classList.remove('msg-edit-area');
  try {
    return callback();
  } finally {
    editBox?.classList.add('msg-edit-area');
  }
}

function applyQueueOptions({ session }: Pane, options: QueueOptions | undefined): void {
  if (!session || !options?.model) return;
  Object.assign(session, { model: options.model, model_provider: options.model_provider ?? null });
}

export class PageSender {
  readonly #adapter: Adapter;
  readonly #composer: Composer;
  #pageSend: PageFunction = doNothing;

  constructor(adapter: Adapter, composer: Composer) {
    this.#adapter = adapter;
    this.#composer = composer;
  }

  /** Sends a message that has left the queue. Only the page knows its commands and what it adds to a prompt. */
  sendQueuedMessage(id: string, send: Send): void {
    const adapter = this.#adapter;
    const pane = adapter.getPane(id);
    const scope: Scope = {
      ...adapter.createScope(pane, true),
      ...(pane !== adapter.pane && { visit: {} }),
      sendCall: { send, text: send.text, isDequeued: true },
    };
    this.#runInCustody(scope, () => {
      applyQueueOptions(pane, send.options as QueueOptions | undefined);
      return runWithEditBoxHidden('.msg-edit-area', this.#pageSend);
    }).catch(reportError);
  }

  installPatches(): void {
    const patcher = getPatcher('drafts');
    patcher.wrap('send', (original) => {
      this.#pageSend = original;
      return async (...args) => this.#sendFromComposer(args);
    });
    // The card of a compression outlasts its rewrite, and would return a dequeued message to the queue.
    patcher.wrap('isCompressionUiRunning', (original) => () => {
      const sendCall = this.#adapter.scope?.sendCall;
      return original() && !(sendCall?.isDequeued && !sendCall.isPromptShown && !sendCall.hasReturned);
    });
    // The quotes above the composer belong to the message being typed, and are in its text before custody begins.
    patcher.wrap('_flushSelectionBlocksToComposer', (original) => () => {
      if (!this.#adapter.scope?.composer) original();
    });
  }

  #sendFromComposer(args: unknown[]): Promise<void> | undefined {
    const adapter = this.#adapter;
    const { scope, writingPane: pane } = adapter;
    if (!scope) callPage('_flushSelectionBlocksToComposer');
    this.#composer.flushInput();
    // Some commands put their text in the composer only for this call to read.
    const staged = scope?.composer;
    const stagedContent: Content | undefined = staged && { text: staged.text, files: staged.files ?? [] };
    const { text, files } = stagedContent ?? pane.chat.view.draft;
    const sendCall: SendCall = { text };
    const sendScope = createSendScope(adapter, sendCall);
    if (text.trim() || files.length) sendCall.send = pane.chat.hold(stagedContent);
    if (staged) Object.assign(staged, { text: staged.base, files: staged.files && [] });
    const mustWait = pane.chat.view.waitReason || (pane.chat.id && !pane.session);
    // The page decides whether a leading slash is a command. If it is not, the upload gate queues the message.
    if (!sendCall.send || !mustWait || text.trimStart().startsWith('/'))
      return this.#runInCustody(sendScope, () =>
        runWithEditBoxHidden('.msg-edit-area[data-restored]', () => this.#pageSend(...args)),
      );
    sendCall.send.submit(getQueueOptions(adapter, pane));
    return undefined;
  }

  /** Calls `send` with a substitute composer that holds the message of `scope`. */
  async #runInCustody(scope: Scope, send: () => unknown): Promise<void> {
    const { scopes } = this.#adapter;
    const sendCall = scope.sendCall as SendCall;
    const { pane } = scope;
    scope.composer = { text: sendCall.send?.text ?? '', base: '', files: [...(sendCall.send?.files ?? [])] };
    // The page awaits the skill that `/use` is loading, and would resume in that command's scope.
    const forcedSkill = _forcedSkillDirectivePending;
    try {
      const loading = pane.chat.id && !pane.session ? pane.waitUntilLoaded() : undefined;
      await scopes.settleInScope(Promise.all([loading, forcedSkill?.promise]), scope);
      // Custody prevents a second send. The page's lock would give the message to another conversation.
      _sendInProgress = false;
      await send();
      // A queued `/use` stays in custody until its skill has loaded, so that its row precedes the next prompt.
      if (sendCall.isDequeued) await scopes.settleInScope(_forcedSkillDirectivePending?.promise, scope);
    } finally {
      // The prompt did not start, so the skill that it consumed applies to its next attempt.
      if (scope.isVoid && !sendCall.isRetrying) _forcedSkillDirectivePending ??= forcedSkill;
      // What the page left in its composer returns to the draft when the scope ends.
      sendCall.send?.discard();
      sendCall.send = undefined;
      sendCall.hasReturned = true;
      if (scopes.current !== scope) await scopes.settleInScope(undefined, scope);
    }
  }
}

/** Gives each send a scope where the page keeps its own drafts. */
export function scopeSends(adapter: Adapter): void {
  getPatcher('transcript').wrap('send', (original) => (...args) => {
    const text = (document.getElementById('msg') as HTMLTextAreaElement).value;
    const sendCall: SendCall = { text, isRestoredByPage: true };
    return adapter.scopes
      .settleInScope(undefined, createSendScope(adapter, sendCall))
      .then(() => original(...args))
      .finally(() => sendCall.send?.discard());
  });
}
