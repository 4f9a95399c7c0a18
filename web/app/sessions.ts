// The server's list of conversations.
import type { Chat } from 'turnkeep';
import type { ListedSession } from 'turnkeep/lineage';
import { call } from '../wire/index.ts';
import { createStore, useStore } from './hooks.ts';

export interface SessionSummary extends ListedSession {
  session_id: string;
  title: string;
  last_message_at: number;
  is_streaming: boolean;
  read_only: boolean;
  /** Set while an approval or a question waits. */
  attention?: object | null;
}

interface SessionList {
  sessions: SessionSummary[];
  sidebar_reference_sessions?: SessionSummary[];
}

const POLL_INTERVAL_MS = 5000;
const MAX_POLL_INTERVAL_MS = 60_000;

export const sessionList = createStore<SessionList>({ sessions: [] });

let isRequestPending = false;
let isRefreshNeeded = false;
let failureCount = 0;
let pollTimer: ReturnType<typeof setTimeout> | undefined;

async function fetchSessions(): Promise<void> {
  try {
    sessionList.set(await call<SessionList>('api/sessions'));
    failureCount = 0;
  } catch {
    failureCount++;
    // The last list stays, but nothing confirms any longer that its turns are running.
    const list = sessionList.get();
    sessionList.set({ ...list, sessions: list.sessions.map((row) => ({ ...row, is_streaming: false })) });
  }
}

function schedulePoll(): void {
  clearTimeout(pollTimer);
  const delayMs = Math.min(POLL_INTERVAL_MS * 2 ** failureCount, MAX_POLL_INTERVAL_MS);
  pollTimer = setTimeout(() => (document.hidden ? schedulePoll() : refreshSessions()), delayMs);
}

/** Reads the list, one request at a time, and schedules the next poll. */
export async function refreshSessions(): Promise<void> {
  isRefreshNeeded = true;
  if (isRequestPending) return;
  isRequestPending = true;
  while (isRefreshNeeded) {
    isRefreshNeeded = false;
    await fetchSessions();
  }
  isRequestPending = false;
  schedulePoll();
}

export function watchSessions(): void {
  refreshSessions();
  addEventListener('focus', refreshSessions);
}

// A compressed conversation has its new id before the list does.
const lastSummaryByChat = new WeakMap<Chat, SessionSummary>();

export function useSessionSummary(chat: Chat): SessionSummary | undefined {
  const summary = useStore(sessionList).sessions.find((row) => row.session_id === chat.id);
  if (summary) lastSummaryByChat.set(chat, summary);
  return lastSummaryByChat.get(chat);
}
