import assert from 'node:assert/strict';
import { connect } from 'turnkeep/backend';
import { FakeServer } from './fake-server.mjs';
import { createFile, getRowTexts, startCore, submitDraft, waitUntil } from './helpers.mjs';

/** Opens conversation `a` in a new tab that is connected to `server`. */
export async function openTab(t, server, { isOnline = true } = {}) {
  const core = await startCore(t);
  core.setOnline(isOnline);
  connect(core, server.backend);
  return { core, chat: core.open('a') };
}

/** Two offline tabs that both show the stored message "queued", which has a file. */
export async function openTwoTabs(t) {
  const server = new FakeServer({ a: [] });
  const tabs = [await openTab(t, server, { isOnline: false }), await openTab(t, server, { isOnline: false })];
  const cores = tabs.map((tab) => tab.core);
  const chats = tabs.map((tab) => tab.chat);
  submitDraft(chats[0], 'queued', createFile());
  await waitUntil(() => chats[1].view.queue.length);

  /** Answers the message, and asserts that it was sent once and that `openChats` show it once. */
  async function finishQueuedTurn(...openChats) {
    await waitUntil(() => server.turns.size);
    server.finishTurn('r1', 'answer');
    await waitUntil(() =>
      openChats.every(({ view }) => view.history.total === 2 && !view.busy && !view.queue.length),
    );
    for (const chat of openChats) {
      assert.deepEqual([getRowTexts(chat), chat.view.unsent], [['queued', 'answer'], []]);
    }
    assert.deepEqual(server.prompts, ['queued']);
  }
  return { server, cores, chats, finishQueuedTurn };
}
