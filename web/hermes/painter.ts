// Makes the page show the view's transcript, wherever the page's own code has not already done so.
import type { Message } from 'turnkeep';
import type { Adapter } from './adapter.ts';
import { waitForPaint } from './frames.ts';
import type { LiveStream } from './live-stream.ts';
import { callPage, getPatcher } from './page.ts';
import { syncPageMutations } from './page-mutations.ts';
import type { Pane } from './pane.ts';
import { setPagingOffsets } from './projection.ts';
import { appendPromptRow, findAddedPrompt } from './prompt-row.ts';
import { getToolRecords, getViewFields } from './session-payload.ts';

const findLiveTurnElement = (): HTMLElement | null => document.getElementById('liveAssistantTurn');

function clearLiveTurn(id: string): void {
  delete INFLIGHT[id];
  callPage('clearLiveToolCards');
  callPage('removeThinking');
  findLiveTurnElement()?.remove();
  callPage('hideLiveRunStatus', id);
  callPage('setBusy', false);
  // The sidebar's spinner follows `S.busy`.
  callPage('renderSessionListFromCache');
}

function showNewId(id: string): void {
  callPage('_setActiveSessionUrl', id);
  callPage('startSessionStream', id);
  callPage('renderSessionList');
  try {
    localStorage.setItem('hermes-webui-session', id);
  } catch {
    // The URL holds the same id.
  }
}

/**
 * Renders the rows above a running turn as the page does when it is idle. While busy, the page leaves out the
 * work logs of earlier turns, and the core causes renders in mid-turn where the page alone would have none.
 */
function renderAsIdle(pane: Pane, render: () => unknown): unknown {
  // An idle render would remove the card of an automatic compression. That of `/compress` stays.
  if ((window as { _compressionUi?: { automatic?: boolean } })._compressionUi?.automatic) return render();
  const liveToolCalls = pane.toolCalls;
  pane.toolCalls = getToolRecords(pane, pane.rows).map((record) => ({ ...record, done: true }));
  pane.isRenderingAsIdle = true;
  try {
    return render();
  } finally {
    pane.isRenderingAsIdle = false;
    pane.toolCalls = liveToolCalls;
  }
}

export class TranscriptPainter {
  readonly #adapter: Adapter;
  readonly #liveStream: LiveStream;
  #renderedMessages: Message[] | undefined;
  #wasBusy = false;
  #rowCountInTitle = 0;

  constructor(adapter: Adapter, liveStream: LiveStream) {
    this.#adapter = adapter;
    this.#liveStream = liveStream;
  }

  /** Forgets what was painted, because the screen is about to show another conversation. */
  resetState(): void {
    this.#renderedMessages = undefined;
    this.#wasBusy = false;
  }

  /** Schedules a full render, for when the page's DOM may differ from the view. */
  invalidateScreen(): void {
    this.#renderedMessages = undefined;
    this.#adapter.scopes.runInScope(undefined, () => callPage('syncTopbar'));
    this.#adapter.scheduleRepaint();
  }

  renderRows(pane: Pane, options?: object): void {
    if (!pane.chat.view.busy)
      callPage('_syncToolCallsForLoadedMessages', pane.messages, getToolRecords(pane, pane.rows));
    callPage('clearVisibleMessageRowCache');
    callPage('renderMessages', options);
  }

  installPatches(): void {
    const adapter = this.#adapter;
    getPatcher('transcript').wrap('renderMessages', (original) => (...args) => {
      const pane = adapter.activePane;
      syncPageMutations(adapter, pane);
      if (adapter.isShadowed) return undefined;
      const isRendered = this.#renderedMessages === pane.projectedMessages && pane.rows.length > 0;
      // The loader need not render again what was rendered at the start of the visit.
      if (!pane.isShown && isRendered && !pane.chat.view.busy) return undefined;
      // The loader can render a conversation's rows before it has set the title.
      if (!pane.isShown) callPage('syncTopbar');
      setPagingOffsets(pane);
      if (this.#showAddedPrompt(pane)) return undefined;
      // The page skips the render of an empty conversation while it loads, and its loading text stays.
      const isSkipped = !pane.rows.length && _loadingSessionId === pane.chat.id;
      this.#renderedMessages = isSkipped ? undefined : pane.projectedMessages;
      const result = pane.chat.view.busy ? renderAsIdle(pane, () => original(...args)) : original(...args);
      for (const listener of adapter.renderListeners) listener(pane);
      return result;
    });
    // The other painters read `pane.rows`, so this one runs first.
    adapter.painters.unshift((_view, pane) => {
      if (!this.#liveStream.isEnding) pane.trailingNoteKeys = undefined;
      syncPageMutations(adapter, pane);
      setPagingOffsets(pane);
      if (!this.#liveStream.isEnding) this.#paintTranscript(pane);
    });
  }

  /** Paints a prompt that is being sent by itself, and renders the transcript after that frame. */
  #showAddedPrompt(pane: Pane): boolean {
    const adapter = this.#adapter;
    const isSending = pane.isShown && adapter.scope?.sendCall && !findLiveTurnElement();
    const prompt = isSending && findAddedPrompt(this.#renderedMessages ?? [], pane.projectedMessages);
    if (!prompt || !appendPromptRow(prompt)) return false;
    const messages = pane.projectedMessages;
    this.#renderedMessages = messages;
    adapter.sidebar.deferRenders();
    callPage('scrollToBottom');
    waitForPaint().then(() => {
      if (this.#renderedMessages === messages) this.invalidateScreen();
    });
    return true;
  }

  #paintTranscript(pane: Pane): void {
    const { id, view } = pane.chat;
    const hasNewId = pane.session && pane.session.session_id !== id;
    if (pane.session) Object.assign(pane.session, getViewFields(this.#adapter, pane));
    if (hasNewId) showNewId(id);
    if (!pane.isShown) {
      // The page's loader failed, and a later read by the core has succeeded.
      if (view.history.loaded && pane.readError && !_loadingSessionId) callPage('loadSession', id);
      return;
    }
    const hasTurnEnded = !view.busy && (this.#wasBusy || (!pane.isPageBusy && !!findLiveTurnElement()));
    this.#liveStream.syncFeed(pane, () => {
      if (hasTurnEnded) clearLiveTurn(id);
      // A live answer hides the page's text for an empty conversation, and only a render shows it again.
      if (this.#renderedMessages !== pane.projectedMessages || (hasTurnEnded && !pane.rows.length))
        this.renderRows(pane, { preserveScroll: true });
    });
    // With no row in its count, the page would disable Clear, although `/clear` has only hidden the rows.
    const isHidden = pane.clearedKeys && !pane.rows.length;
    if (!isHidden && (hasTurnEnded || pane.rows.length !== this.#rowCountInTitle)) callPage('syncTopbar');
    this.#rowCountInTitle = pane.rows.length;
    if (view.busy && !findLiveTurnElement()) callPage('ensureLiveWorklogShell');
    if (view.busy !== this.#wasBusy) callPage('updateSendBtn');
    this.#wasBusy = view.busy;
  }
}
