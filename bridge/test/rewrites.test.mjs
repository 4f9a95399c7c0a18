import assert from 'node:assert/strict';
import { test } from 'node:test';
import { createHttpError, FakeServer } from './fake-server.mjs';
import {
  connectIdleBackend,
  createAssistantRow,
  createUserRow,
  getRowTexts,
  getTexts,
  matchError,
  openChat,
  openConnectedChat,
  submitDraft,
  waitUntil,
} from './helpers.mjs';

const createTurns = (count) =>
  Array.from({ length: count }, (_, i) => [
    createUserRow(`q${i + 1}`),
    createAssistantRow(`a${i + 1}`),
  ]).flat();

const findKey = (chat, text) => chat.view.rows.find((row) => row.message.content === text).key;

async function openTurns(t, rows = createTurns(2), functions = {}) {
  const server = new FakeServer({ a: rows, b: [] });
  return { server, ...(await openConnectedChat(t, { ...server.backend, ...functions })) };
}

test('a repeat of the pending undo starts nothing, and any other rewrite is refused', async (t) => {
  const { server, chat } = await openTurns(t);
  const key = findKey(chat, 'q2');
  const results = [chat.undo(key), chat.undo(key)];
  assert.deepEqual(chat.view.rewrite, { state: 'verifying', kind: 'undo', key });
  assert.equal(chat.view.waitReason, 'rewrite');
  await assert.rejects(chat.retry(key), matchError('busy', /another change/));
  for (const result of await Promise.all(results))
    assert.deepEqual(result, { outcome: 'done', removedCount: 2, error: '', id: undefined });
  assert.deepEqual(
    [getRowTexts(chat), chat.view.rewrite, server.calls.rewrite.length],
    [['q1', 'a1'], null, 1],
  );
});

test('a repeated retry sends its prompt once, before the queue', async (t) => {
  const { server, chat } = await openTurns(t);
  const key = findKey(chat, 'q2');
  const results = [chat.retry(key, { model: 'm' }), chat.retry(key)];
  submitDraft(chat, 'later');
  await Promise.all(results);
  await waitUntil(() => server.turns.size);
  assert.deepEqual(server.calls.start, [['a', { text: 'q2', uploads: [], options: { model: 'm' } }]]);
  assert.deepEqual(getTexts(chat.view.queue), ['later']);
});

const CHANGES = {
  'a later turn': (server) => server.rows.a.push(createUserRow('q3'), createAssistantRow('a3')),
  'a running turn': (server) => server.startTurn('a', 'q3'),
  'another answer': (server) => server.rows.a.splice(3, 1, createAssistantRow('other')),
  'an undo': (server) => server.rows.a.splice(2),
};
for (const [name, changeServer] of Object.entries(CHANGES)) {
  for (const kind of ['undo', 'retry', 'editPrompt', 'regenerate', 'clear']) {
    test(`${kind} removes nothing after ${name} elsewhere`, async (t) => {
      const { server, chat } = await openTurns(t);
      changeServer(server);
      const { outcome } = await chat[kind](findKey(chat, 'q2'), 'edited');
      assert.deepEqual([outcome, server.calls.rewrite, server.calls.start], ['changed', [], []]);
      assert.deepEqual([chat.view.draft.text, chat.view.unsent], [kind === 'editPrompt' ? 'edited' : '', []]);
    });
  }
}

test('a fork copies up to its row whatever has followed, and holds no message back', async (t) => {
  const { server, chat } = await openTurns(t);
  CHANGES['a later turn'](server);
  const forking = chat.fork(findKey(chat, 'a1'));
  assert.equal(chat.view.waitReason, '');
  const { id } = await forking;
  assert.deepEqual([server.rows[id], server.rows.a.length], [createTurns(1), 6]);
});

test('a read decides a rewrite whose reply is lost', async (t) => {
  const { server, chat } = await openTurns(t);
  server.failNext('rewrite', new TypeError('Failed to fetch'));
  const undelivered = await chat.undo(findKey(chat, 'q2'));
  assert.deepEqual([undelivered.outcome, undelivered.error], ['failed', 'Failed to fetch']);

  const states = new Set();
  chat.subscribe((view) => states.add(view.rewrite?.state));
  server.interceptNext('rewrite', (run) =>
    Promise.resolve(run()).then(() => Promise.reject(createHttpError(504))),
  );
  assert.equal((await chat.undo(findKey(chat, 'q2'))).outcome, 'done');
  assert.deepEqual([...states], ['verifying', 'requested', 'unconfirmed', undefined]);
  assert.deepEqual(getRowTexts(chat), ['q1', 'a1']);
});

test('a retry that no read can decide is unknown, and its prompt is kept', async (t) => {
  const { server, chat } = await openTurns(t);
  server.interceptNext('rewrite', () => {
    server.failNext('read', createHttpError(403));
    throw new TypeError('Failed to fetch');
  });
  const { outcome } = await chat.retry(findKey(chat, 'q2'));
  assert.deepEqual([outcome, chat.view.draft.text, server.calls.start], ['unknown', 'q2', []]);
});

test('a rewrite waits for the draft write that is in flight', async (t) => {
  const { server, chat } = await openTurns(t);
  const releaseSave = server.holdNext('saveDraft');
  chat.draft.edit('typing');
  await waitUntil(() => server.calls.saveDraft.length);
  const undoing = chat.undo(findKey(chat, 'q2'));
  await chat.export();
  assert.deepEqual([chat.view.rewrite.state, server.calls.rewrite], ['verifying', []]);
  releaseSave();
  assert.equal((await undoing).outcome, 'done');
});

test("a failed edit returns with its prompt's files, which are not uploaded again", async (t) => {
  const readPrompt = ({ content }) => ({
    text: content,
    uploads: [{ name: 'a.txt', receipt: { path: '/up/a.txt' } }],
  });
  const { server, chat } = await openTurns(t, createTurns(1), { readPrompt });
  server.failNext('rewrite', createHttpError(400));
  assert.equal((await chat.editPrompt(findKey(chat, 'q1'), 'edited')).outcome, 'failed');
  assert.deepEqual([chat.view.draft.text, chat.view.draft.files[0].name], ['edited', 'a.txt']);
  chat.hold().submit();
  await waitUntil(() => server.turns.size);
  assert.deepEqual([server.calls.start[0][1].uploads, server.calls.upload], [[{ path: '/up/a.txt' }], []]);
});

test('a queued command can undo the turn that it waited for', async (t) => {
  let undoing;
  const intercept = (_id, send) => {
    undoing = chat.undo(findKey(chat, 'q2'));
    send.discard();
    return true;
  };
  const { chat } = await openTurns(t, createTurns(2), { intercept });
  submitDraft(chat, '/undo');
  assert.deepEqual([(await undoing).outcome, getRowTexts(chat)], ['done', ['q1', 'a1']]);
});

test('a rewrite goes on after a switch', async (t) => {
  const { server, core, chat } = await openTurns(t);
  const editing = chat.editPrompt(findKey(chat, 'q1'), 'edited');
  core.open('b');
  assert.equal((await editing).removedCount, 4);
  await waitUntil(() => server.turns.size);
  assert.deepEqual([server.calls.start[0][0], getRowTexts(chat)], ['a', ['edited']]);
});

test('a rewrite with a wrong key, or at a wrong time, gets an error and changes nothing', async (t) => {
  const rows = [
    ...createTurns(1),
    createUserRow('woken', { _source: 'process_wakeup' }),
    createAssistantRow('a2'),
  ];
  const { server, chat } = await openTurns(t, rows);
  const { view } = chat;
  assert.equal(view.rows[2].kind, 'agent-turn');
  await assert.rejects(chat.undo(9999), matchError('bad-input', /undo: no turn has a row with key 9999/));
  await assert.rejects(chat.fork('1'), matchError('bad-input', /key must be/));
  await assert.rejects(chat.retry(findKey(chat, 'a1')), matchError('bad-input', /is not a prompt/));
  await assert.rejects(
    chat.retry(findKey(chat, 'woken')),
    matchError('bad-input', /the agent began this turn/),
  );
  await assert.rejects(chat.editPrompt(findKey(chat, 'q1'), ''), matchError('empty', /text is empty/));
  assert.equal(chat.view, view);
  submitDraft(chat, 'next');
  await waitUntil(() => server.turns.size);
  await assert.rejects(chat.undo(findKey(chat, 'woken')), matchError('busy', /a turn is running/));
  assert.deepEqual(server.calls.rewrite, []);

  const { core, chat: earlyChat } = await openChat(t, rows);
  connectIdleBackend(core);
  const { undo } = earlyChat;
  await assert.rejects(undo(findKey(earlyChat, 'q1')), matchError('bad-input', /has no rewrite function/));
});
