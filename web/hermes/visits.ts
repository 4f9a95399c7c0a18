// Begins a visit when the user asks for a conversation, and answers the page's loader from the core.
import type { Chat, Content } from 'turnkeep';
import type { Session } from '../wire/session.ts';
import type { Adapter } from './adapter.ts';
import { waitForPaint } from './frames.ts';
import type { LiveStream } from './live-stream.ts';
import { callPage, getPatcher } from './page.ts';
import { removeTransientNotes, syncPageMutations } from './page-mutations.ts';
import type { TranscriptPainter } from './painter.ts';
import type { Pane } from './pane.ts';
import { setPagingOffsets } from './projection.ts';
import { createSessionPayload } from './session-payload.ts';

/** As many rows as the page itself loads at first. */
export const WINDOW_ROWS = 30;

/** The sidebar does not list an empty conversation, so a draft that stayed in one could not be reached again. */
function takeDraftIfUnlisted({ view, draft }: Chat): Content {
  const isUnlisted = view.history.loaded && !view.history.total && !view.busy;
  if (!isUnlisted) return { text: '', files: [] };
  draft.edit('');
  for (const file of view.draft.files) draft.detach(file);
  return view.draft;
}

function addToDraft({ draft }: Chat, { text, files }: Content): void {
  if (text) draft.edit(text, '');
  for (const file of files) draft.attach(file);
}

export class Visits {
  readonly #adapter: Adapter;
  readonly #liveStream: LiveStream;
  readonly #painter: TranscriptPainter;
  /** The visited panes, which hold rows of their own. */
  readonly #visitedPanes = new Set<Pane>();
  #unsubscribe: (() => void) | undefined;

  constructor(adapter: Adapter, liveStream: LiveStream, painter: TranscriptPainter) {
    this.#adapter = adapter;
    this.#liveStream = liveStream;
    this.#painter = painter;
  }

  /** Puts a conversation on screen. An empty `id` is a new one. */
  beginVisit(id: string): Pane {
    const adapter = this.#adapter;
    this.#flushPane();
    adapter.sidebar.deferRenders();
    adapter.pane.isShown = false;
    adapter.scopes.runInScope(undefined, () => this.#liveStream.detachFeed());
    this.#unsubscribe?.();
    const pane = adapter.getPaneOfChat(adapter.core.open(id, { rows: WINDOW_ROWS }));
    Object.assign(adapter, { pane, visit: {} });
    this.#releaseEvictedRows();
    this.#visitedPanes.add(pane);
    Object.assign(pane, { clearedKeys: undefined, readError: undefined, toolCalls: [] });
    // Only the page's loader shows a conversation in steps. Any other load is void from here.
    pane.isShown = !id || !adapter.isIdOf(_loadingSessionId, pane);
    if (pane.isShown) _loadingSessionId = null;
    delete INFLIGHT[id];
    this.#unsubscribe = pane.chat.subscribe(() => {
      if (!this.#liveStream.isRelayingToken) adapter.scheduleRepaint();
    });
    this.#moveScopeTo(pane);
    this.#painter.resetState();
    removeTransientNotes(pane.chat);
    syncPageMutations(adapter, pane);
    setPagingOffsets(pane);
    adapter.scheduleRepaint();
    return pane;
  }

  /** Puts a new conversation on screen, for the page to create. */
  beginNewConversation(): void {
    this.#flushPane();
    const draft = takeDraftIfUnlisted(this.#adapter.pane.chat);
    addToDraft(this.beginVisit('').chat, draft);
  }

  /** Begins the visit that the page's loader has named. The page itself stays in the last one until a reply. */
  beginLoaderVisit(): void {
    const { pane } = this.#adapter;
    const id = _loadingSessionId;
    const hasBegun = this.#adapter.isIdOf(id, pane) && !pane.isShown && !pane.readError;
    if (id && !hasBegun) this.beginVisit(id);
  }

  changeProfile(profile: string): void {
    const adapter = this.#adapter;
    if (profile === adapter.profile) return;
    this.#flushPane();
    const { chat } = adapter.pane;
    const draft = takeDraftIfUnlisted(chat);
    adapter.profile = profile;
    adapter.core.switchProfile(profile);
    // The page now creates a conversation in the new profile, or keeps the one that has no id.
    addToDraft(
      draft.text || draft.files.length ? this.beginVisit('').chat : adapter.core.open(chat.id),
      draft,
    );
  }

  /** Answers a session read by the page's loader. */
  async answerLoader(pane: Pane, includesRows: boolean): Promise<{ session: Session }> {
    const adapter = this.#adapter;
    if (!includesRows && pane.session && pane.chat.view.history.loaded) {
      // Cached rows are rendered at once, under their own title. The rest of the loader waits for that frame.
      adapter.sidebar.selectRow(pane.chat.id);
      this.#painter.renderRows(pane);
      await waitForPaint();
    }
    await pane.waitUntilLoaded();
    if (pane === adapter.pane) adapter.sidebar.selectRow(pane.chat.id);
    adapter.sidebar.deferRenders();
    return {
      // A getter, so that the payload is current when the loader resumes.
      get session() {
        return createSessionPayload(adapter, pane, pane.session as Session, includesRows);
      },
    };
  }

  installPatches(): void {
    const adapter = this.#adapter;
    const patcher = getPatcher('transcript');
    patcher.wrap('loadSession', (original) => async (id: string, options?: { force?: boolean }) => {
      const isOnScreen = adapter.isIdOf(id, adapter.pane);
      if (adapter.hasDeparted && !isOnScreen) return adapter.core.chat(id).load();
      if (isOnScreen && adapter.pane.isShown && options?.force) return adapter.pane.chat.load();
      // The page treats a conversation whose session it holds as loaded, even if that load failed.
      const force = options?.force || (isOnScreen && !adapter.pane.isShown);
      const scope =
        adapter.scope && !adapter.hasDeparted ? undefined : adapter.createScope(adapter.pane, false);
      const loading = adapter.scopes.runInScope(scope, () => {
        const result = original(id, { ...options, force });
        this.beginLoaderVisit();
        return result;
      });
      const { pane, visit } = adapter;
      try {
        return await loading;
      } finally {
        if (visit === adapter.visit) this.#finishLoading(pane);
      }
    });
    // The page skips the rest of its load if it has rows, and those of an earlier visit must not count.
    patcher.wrap('_ensureMessagesLoaded', (original) => (id, options) => {
      const { messages } = adapter.pane;
      adapter.pane.messages = [];
      const loading = original(id, options);
      adapter.pane.messages = messages;
      return loading;
    });
  }

  /** Empties each pane whose transcript the core has evicted. */
  #releaseEvictedRows(): void {
    for (const pane of this.#visitedPanes) {
      if (pane.chat.view.history.loaded || pane.chat.view.busy) continue;
      syncPageMutations(this.#adapter, pane);
      pane.toolRecords.clear();
      pane.toolCalls = [];
      this.#visitedPanes.delete(pane);
    }
  }

  /** Gives the core what the page has written to the pane on screen. */
  #flushPane(): void {
    const adapter = this.#adapter;
    syncPageMutations(adapter, adapter.pane);
    for (const listener of adapter.leavePaneListeners) listener(adapter.pane);
  }

  /** Moves the current operation to the conversation that it has put on screen. */
  #moveScopeTo(pane: Pane): void {
    const { scope, scopes } = this.#adapter;
    if (!scope) return;
    const { composer, sendCall } = scope;
    // The page empties the composer after a command such as `/new`, and by then has the next scope's.
    if (composer && scope.pane !== pane && sendCall?.text.trimStart().startsWith('/')) composer.text = '';
    scopes.current = {
      ...this.#adapter.createScope(pane, true),
      ...(scope.pane === pane && { composer, sendCall }),
    };
  }

  #finishLoading(pane: Pane): void {
    pane.isShown ||= pane.chat.view.history.loaded;
    // The conversation is deleted. New input belongs to a new one, and the page's error message stays.
    if (!pane.isShown && (pane.readError as { status?: number })?.status === 404) {
      const errorNodes = [...(document.getElementById('msgInner')?.childNodes ?? [])];
      this.beginVisit('');
      callPage('renderMessages');
      document.getElementById('msgInner')?.append(...errorNodes);
    }
    this.#adapter.scheduleRepaint();
  }
}
