// Collects the results of `/background`. The server returns each result once, and all of a conversation's to
// whoever asks first, so one poll per conversation files them all.

import type { Chat, Message } from 'turnkeep';
import { waitForDelay } from '../wire/delay.ts';
import { call, query } from '../wire/http.ts';
import { findCommands, noteResult } from './notes.ts';

export interface BackgroundResult {
  task_id: string;
  prompt: string;
  answer?: string;
}

const POLL_INTERVAL_MS = 1500;
const MAX_POLL_INTERVAL_MS = 30_000;

const findWaitingTasks = (chat: Chat): ReturnType<typeof findCommands> =>
  findCommands(chat, '/background').filter(
    ({ row }) => row.outcome !== 'result-observed' && row.outcome !== 'failed',
  );

export class BackgroundPoller {
  readonly #polledChats = new WeakSet<Chat>();
  readonly #createResultNote: (result: BackgroundResult) => Message;

  constructor(createResultNote: (result: BackgroundResult) => Message) {
    this.#createResultNote = createResultNote;
  }

  /**
   * Polls until no task of `chat` waits. A task's row needs `sessionId`, the conversation's id when the task
   * began, because the server keeps the result under that id after a compression.
   */
  async pollResults(chat: Chat): Promise<void> {
    if (this.#polledChats.has(chat)) return;
    this.#polledChats.add(chat);
    let intervalMs = POLL_INTERVAL_MS;
    for (let tasks = findWaitingTasks(chat); tasks.length; tasks = findWaitingTasks(chat)) {
      const sessionIds = new Set(tasks.map(({ row }) => `${row.message.sessionId ?? chat.id}`));
      const polls = await Promise.allSettled([...sessionIds].map((id) => this.#fetchResults(chat, id)));
      const isResultLikely =
        polls.every(({ status }) => status === 'fulfilled') &&
        tasks.some(({ row }) => row.outcome === 'accepted');
      intervalMs = isResultLikely ? POLL_INTERVAL_MS : Math.min(intervalMs * 2, MAX_POLL_INTERVAL_MS);
      await waitForDelay(intervalMs);
    }
    this.#polledChats.delete(chat);
  }

  async #fetchResults(chat: Chat, sessionId: string): Promise<void> {
    const { results = [] } = await call<{ results?: BackgroundResult[] }>(
      `api/background/status${query({ session_id: sessionId })}`,
    );
    for (const result of results) {
      const task = findWaitingTasks(chat).find(({ argument }) => argument === result.prompt.trim());
      noteResult(chat, task?.row.id, this.#createResultNote(result));
    }
  }
}
