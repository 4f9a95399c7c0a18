// Substitutes for the page's EventSource on one turn, so that its stream painter never sees a replay, a gap
// or a dropped link.
import type { Segment } from 'turnkeep';
import type { Frame } from '../wire/frames.ts';
import type { Adapter } from './adapter.ts';
import type { Pane } from './pane.ts';
import { createToolRecord } from './projection.ts';
import { copyStoredRows } from './row-copies.ts';
import { setUnscopedTimeout } from './scope.ts';
import { createSessionPayload } from './session-payload.ts';

/**
 * The page reprocesses the whole answer for each token event. It paints at every fifth frame, so with this delay
 * a token still shows within 100 ms.
 */
const TOKEN_BATCH_MS = 15;

export const isEndingEvent = (name: string): boolean => /^(done|cancel|apperror)$/.test(name);

export class Feed extends EventTarget {
  readyState: number = EventSource.OPEN;
  hasEnded = false;
  /** The page's `INFLIGHT` entry for this turn. */
  inflightEntry: object | undefined;
  #bufferedText = '';
  #isBatching = false;

  constructor(
    readonly adapter: Adapter,
    readonly pane: Pane,
    readonly sessionId: string,
    readonly streamId: string,
  ) {
    super();
  }

  get isClosed(): boolean {
    return this.readyState === EventSource.CLOSED;
  }

  close(): void {
    this.readyState = EventSource.CLOSED;
  }

  /** The page keeps a live answer across a render only while it has this entry, which a stale list can remove. */
  restoreInflightEntry(): void {
    if (this.inflightEntry && !this.hasEnded) INFLIGHT[this.sessionId] ??= this.inflightEntry;
  }

  emitToken(text: string): void {
    this.#bufferedText += text;
    if (!this.#isBatching) this.#startBatch();
  }

  emitEvent(name: string, data: object, lastEventId = ''): void {
    this.#flushTokens();
    if (this.isClosed) return;
    this.restoreInflightEntry();
    const isEnding = isEndingEvent(name);
    this.hasEnded ||= isEnding;
    const event = new MessageEvent(name, { data: JSON.stringify(data), lastEventId });
    // The page may finish an ending in a timer, which then belongs to this conversation.
    const scope = isEnding ? { ...this.adapter.createScope(this.pane, true), isTurnEnding: true } : undefined;
    this.adapter.scopes.runInScope(scope, () => this.dispatchEvent(event));
  }

  emitEnding(name: string, data: Frame['data']): void {
    const { adapter, pane, sessionId } = this;
    const session = createSessionPayload(adapter, pane, { ...pane.session, ...data.session }, false);
    if (name !== 'done' && data.session) session.messages = copyStoredRows(pane);
    adapter.sidebar.deferRenders();
    this.emitEvent(name, {
      ...data,
      session_id: sessionId,
      old_session_id: sessionId,
      // After a cancel with no session the page reads one, and attaches the work log to those rows.
      session: name === 'cancel' ? data.session && { ...session, session_id: sessionId } : session,
    });
  }

  replaySegment(segment: Segment, nextSegment: Segment | undefined): void {
    const { kind, text } = segment;
    if (kind === 'tool') {
      this.emitEvent('tool', createToolRecord(segment));
      if (segment.done) this.emitEvent('tool_complete', createToolRecord(segment));
      return;
    }
    this.emitEvent(kind === 'text' ? 'token' : 'reasoning', { text });
    // The page logs reasoning at once and text at its next frame, unless the text is marked as complete.
    if (kind === 'text' && nextSegment?.kind === 'reasoning')
      this.emitEvent('interim_assistant', { text, already_streamed: true });
  }

  #startBatch(): void {
    this.#isBatching = !!this.#bufferedText;
    this.#flushTokens();
    if (this.#isBatching) setUnscopedTimeout(() => this.#startBatch(), TOKEN_BATCH_MS);
  }

  #flushTokens(): void {
    const text = this.#bufferedText;
    this.#bufferedText = '';
    if (text) this.emitEvent('token', { text });
  }
}
