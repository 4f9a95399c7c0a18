// The core owns the connection, the cursor and the answer. This attaches the page's stream painter to the
// live turn on screen, and forwards the frames that the core has accepted.

import type { Verdict } from 'turnkeep';
import type { Frame } from '../wire/frames.ts';
import { isInteractionFrame } from '../wire/interactions.ts';
import type { Session } from '../wire/session.ts';
import type { Adapter } from './adapter.ts';
import { Feed, isEndingEvent } from './feed.ts';
import { Interactions, recordLogEvent } from './interactions.ts';
import { callPage, doNothing, getPatcher, type PageFunction } from './page.ts';
import { removeTransientNotes, restoreClearedRows } from './page-mutations.ts';
import type { Pane } from './pane.ts';
import { hideTrailingNotes } from './projection.ts';
import { setUnscopedTimeout } from './scope.ts';
import { storeToolRecords } from './session-payload.ts';

/** The longest that the page may take to fade an answer in after its ending. */
const ENDING_TIMEOUT_MS = 3000;

const patcher = getPatcher('transcript');

export class LiveStream {
  readonly #adapter: Adapter;
  readonly #interactions = new Interactions();
  #feed: Feed | undefined;
  /** Outlives `#feed`, because a title can follow the ending. */
  #lastFeed: Feed | undefined;
  #attachPagePainter: PageFunction = doNothing;
  #isRelayingToken = false;

  constructor(adapter: Adapter) {
    this.#adapter = adapter;
  }

  /** The page is still handling an ending, and renders the result itself. */
  get isEnding(): boolean {
    return !!this.#feed?.hasEnded;
  }

  /** The view is changing by a token that the feed will paint, with the others of its batch. */
  get isRelayingToken(): boolean {
    return this.#isRelayingToken;
  }

  /** Returns the stream that the page's painter is attached to for `pane`. */
  getStreamId(pane: Pane): string | undefined {
    return this.#feed?.pane === pane ? this.#feed.streamId : undefined;
  }

  /** Records that the page has finished with the stream. Has no effect before the stream's ending. */
  releaseFeed(): void {
    if (!this.isEnding) return;
    this.#feed = undefined;
    this.#adapter.scheduleRepaint();
  }

  detachFeed(): void {
    const feed = this.#feed;
    this.#feed = undefined;
    if (!feed) return;
    feed.close();
    callPage('closeLiveStream', feed.sessionId);
    delete INFLIGHT[feed.sessionId];
  }

  /** Makes the page's painter agree with the view. `renderRows` runs while no outdated feed is attached. */
  syncFeed(pane: Pane, renderRows: () => void): void {
    const { id, view } = pane.chat;
    const feed = this.#feed;
    if (feed && feed.streamId !== view.live?.streamId && feed.sessionId === id) {
      // A read reported the turn as ended before the stream did.
      this.#endFeed(feed, 'done', {});
      feed.emitEvent('stream_end', { session_id: id });
      if (this.isEnding) return;
    }
    if (this.#feed && (this.#feed.sessionId !== id || this.#feed.isClosed)) this.detachFeed();
    this.#feed?.restoreInflightEntry();
    renderRows();
    if (!this.#feed && pane.session) this.#attachFeed(pane);
  }

  /** Gives a frame to the core through `push`, and then to the page if the core applied it. */
  relayFrame(frame: Frame, push: () => Verdict, turn: { id: string; streamId: string }): void {
    const { name, data } = frame;
    const isEnding = isEndingEvent(name);
    if (isEnding && data.session) storeToolRecords(this.#adapter.getPane(turn.id), data.session as Session);
    this.#isRelayingToken = name === 'token' && this.#feed?.streamId === turn.streamId;
    let isApplied: boolean;
    try {
      isApplied = push() === 'applied';
    } finally {
      this.#isRelayingToken = false;
    }
    if (isApplied && name !== 'token') recordLogEvent(this.#adapter.getPane(turn.id), frame);
    const feed = this.#lastFeed;
    const isOnScreen = feed?.streamId === turn.streamId && feed.pane === this.#adapter.pane && !feed.isClosed;
    if (isOnScreen && !feed.hasEnded) {
      if (isApplied) this.#forwardFrame(feed, frame);
    } else if (isApplied && /^(pending_steer_leftover|goal_continue)$/.test(name) && data.text) {
      // The page's painter would have queued these.
      callPage('queueSessionMessage', turn.id, { text: data.text });
    } else if (!isOnScreen) {
      if (isEnding) callPage('renderSessionList');
    } else if (/^(title|stream_end|metering)/.test(name)) feed.emitEvent(name, data);
  }

  installPatches(): void {
    const adapter = this.#adapter;
    this.#interactions.installPatches(adapter);
    window.EventSource = new Proxy(EventSource, {
      construct: (NativeEventSource, [url, options]) =>
        this.#feed && new URL(url, document.baseURI).searchParams.get('stream_id') === this.#feed.streamId
          ? this.#feed
          : new NativeEventSource(url, options),
    });
    patcher.wrap('attachLiveStream', (original) => {
      this.#attachPagePainter = original;
      return (id: string, streamId: string) => {
        const pane = adapter.getPane(id, adapter.writingPane);
        pane.isPageBusy = false;
        adapter.scheduleRepaint();
        if (pane.chat.view.live?.streamId === streamId) return;
        // The page knows of a turn that the core does not. A read brings its prompt.
        if (!pane.chat.view.busy) pane.chat.stream(streamId).push({ type: 'other' });
        pane.chat.load();
      };
    });
    // A session list can be older than the turn. If the list is right, a read confirms it.
    patcher.wrap('_reconcileActiveSessionIdleStateFromList', (original) => (sessions?: Session[]) => {
      const { chat } = adapter.pane;
      if (!chat.view.busy && !this.#feed) return original(sessions);
      const listed = sessions?.find?.((session) => session?.session_id === chat.id);
      if (listed && chat.view.live && listed.active_stream_id !== chat.view.live.streamId) chat.load();
      return false;
    });
    // An operation that began before the turn takes the conversation for idle, and would erase the live answer.
    for (const name of ['clearLiveToolCards', 'removeThinking'] as const) {
      patcher.wrap(name, (original) => (...args) => {
        if (!adapter.scope || !this.#feed || this.#feed.hasEnded) original(...args);
      });
    }
    patcher.wrap('renderMessages', (original) => (...args) => {
      this.#feed?.restoreInflightEntry();
      return original(...args);
    });

    // The view is the merged transcript, and the core stores what a reload needs.
    for (const name of ['saveInflightState', 'markInflight', 'snapshotLiveTurnHtmlForSession'] as const)
      patcher.replace(name, doNothing);
    for (const name of [
      '_prepareRunningLiveTail',
      '_mergePendingSessionMessage',
      'restoreLiveTurnHtmlForSession',
    ] as const)
      patcher.replace(name, () => false);
    for (const name of ['_mergeInflightTailMessages', '_dropCurrentTurnAssistantMessages'] as const)
      patcher.replace(name, () => S.messages);
    patcher.replace('loadInflightState', () => null);
  }

  #attachFeed(pane: Pane): void {
    const { id, view } = pane.chat;
    if (!view.live) return;
    const { streamId, startedAt, segments } = view.live;
    const feed = new Feed(this.#adapter, pane, id, streamId);
    this.#feed = this.#lastFeed = feed;
    // The whole answer is replayed, so any part that the page still holds would show twice.
    if (typeof _liveAnchorRegistries === 'object') _liveAnchorRegistries.delete(streamId);
    if (segments.length) document.getElementById('liveAssistantTurn')?.remove();
    delete LIVE_STREAMS[id];
    delete INFLIGHT[id];
    pane.toolCalls = [];
    this.#attachPagePainter(id, streamId, []);
    feed.inflightEntry = INFLIGHT[id];
    this.#interactions.replayLogEvents(feed, 0);
    segments.forEach((segment, index) => {
      feed.replaySegment(segment, segments[index + 1]);
      this.#interactions.replayLogEvents(feed, index + 1);
    });
    callPage('showLiveRunStatus', id, { startedAt: startedAt || Date.now() / 1000 });
    for (const name of ['startApprovalPolling', 'startClarifyPolling', 'updateSendBtn'] as const)
      callPage(name, id);
  }

  #forwardFrame(feed: Feed, frame: Frame): void {
    const { name, id, data } = frame;
    if (name === 'token') feed.emitToken(`${data.text ?? ''}`);
    else if (data.recovery_control || name === 'stream_end' || name === 'error') return;
    else if (isEndingEvent(name)) this.#endFeed(feed, name, data);
    else if (isInteractionFrame(frame)) this.#interactions.emitInteraction(feed, frame);
    else feed.emitEvent(name, data, id);
  }

  #endFeed(feed: Feed, name: string, data: Frame['data']): void {
    removeTransientNotes(feed.pane.chat);
    restoreClearedRows(feed.pane);
    hideTrailingNotes(feed.pane);
    feed.emitEnding(name, data);
    setUnscopedTimeout(() => this.#feed === feed && this.releaseFeed(), ENDING_TIMEOUT_MS);
  }
}
