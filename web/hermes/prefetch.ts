// Reads a conversation before the user opens it: the first few of the sidebar, and the one under the pointer.
import type { WebuiBackend } from '../wire/backend.ts';
import type { Adapter } from './adapter.ts';
import { getPatcher } from './page.ts';
import { setUnscopedTimeout } from './scope.ts';
import { WINDOW_ROWS } from './visits.ts';

const IDLE_PREFETCH_COUNT = 3;
const IDLE_DELAY_MS = 300;
/** A pointer that only passes over a row stays for less. */
const HOVER_DELAY_MS = 60;
const MAX_CONCURRENT_READS = 3;
const ROW_SELECTOR = '#sessionList .session-item[data-sid]';

/** A read of a session that has any of these can repair its turn, follow it, or import the session. */
const EXCLUDING_FIELDS = [
  'active_stream_id',
  'has_pending_user_message',
  'is_streaming',
  'is_cli_session',
  'read_only',
  'pre_compression_snapshot',
  'raw_source',
];

type ListedSession = Record<string, unknown>;

class Prefetcher {
  readonly #adapter: Adapter;
  readonly #backend: WebuiBackend;
  /** The profile and the sidebar's state of each conversation at its last prefetch. A failed one is not repeated. */
  readonly #prefetchedStates = new Map<string, string>();
  readonly #loadingIds = new Set<string>();

  constructor(adapter: Adapter, backend: WebuiBackend) {
    this.#backend = backend;
    this.#adapter = adapter;
  }

  prefetchRow(row: Element | null | undefined): void {
    const adapter = this.#adapter;
    const id = row?.getAttribute('data-sid') ?? '';
    const session = (_allSessions as ListedSession[]).find((each) => each.session_id === id);
    if (!session || !this.#canPrefetch(session) || adapter.isIdOf(id, adapter.pane)) return;
    const pane = adapter.getPane(id);
    const { history, busy, queue } = pane.chat.view;
    const state = JSON.stringify([adapter.profile, session.message_count, session.last_message_at]);
    const isCurrent = this.#prefetchedStates.get(id) === state && (history.loaded || !!pane.readError);
    // A read would send a message that waits in the queue.
    const isActive = busy || queue.length > 0 || this.#loadingIds.has(id);
    if (isCurrent || isActive || this.#loadingIds.size >= MAX_CONCURRENT_READS) return;
    this.#prefetchedStates.set(id, state);
    this.#loadingIds.add(id);
    const ticket = pane.chat.ticket();
    this.#backend
      .read(id, { limit: WINDOW_ROWS, before: 0 })
      .then(ticket.commit)
      .catch(ticket.fail)
      .finally(() => this.#loadingIds.delete(id));
  }

  prefetchFirstRows(): void {
    if (document.hidden || _loadingSessionId) return;
    const rows = document.querySelectorAll(`${ROW_SELECTOR}:not(.active)`);
    for (const row of [...rows].slice(0, IDLE_PREFETCH_COUNT)) this.prefetchRow(row);
  }

  #canPrefetch(session: ListedSession): boolean {
    const { connection } = navigator as { connection?: { saveData?: boolean } };
    return (
      !connection?.saveData &&
      (session.profile ?? 'default') === this.#adapter.profile &&
      !EXCLUDING_FIELDS.some((field) => session[field] && session[field] !== 'webui')
    );
  }
}

export function patchPrefetch(adapter: Adapter, backend: WebuiBackend): void {
  const prefetcher = new Prefetcher(adapter, backend);
  let idleTimer: number | undefined;
  let hoverTimer: number | undefined;
  getPatcher('transcript').wrap('renderSessionListFromCache', (original) => () => {
    clearTimeout(idleTimer);
    idleTimer = setUnscopedTimeout(() => prefetcher.prefetchFirstRows(), IDLE_DELAY_MS);
    original();
  });
  const findRow = ({ target }: Event): Element | null => (target as Element).closest?.(ROW_SELECTOR);
  addEventListener('pointerover', (event) => {
    const row = findRow(event);
    clearTimeout(hoverTimer);
    if (row) hoverTimer = setUnscopedTimeout(() => prefetcher.prefetchRow(row), HOVER_DELAY_MS);
  });
}
