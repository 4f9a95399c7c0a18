import assert from 'node:assert/strict';
import { test } from 'node:test';
import { reportChange } from 'turnkeep/backend';
import { statusOf } from 'turnkeep/inspect';
import './fake-browser.mjs';
import { FakeProxy } from './fake-proxy.mjs';
import { createHttpError, FakeServer } from './fake-server.mjs';
import {
  createAssistantRow,
  createFile,
  createHistory,
  createUserRow,
  getRowTexts,
  getTexts,
  matchError,
  openChat,
  openConnectedChat,
  submitDraft,
  waitUntil,
} from './helpers.mjs';

const createNetworkError = () => new TypeError('Failed to fetch');

const openTab = (t, proxy, functions = {}) => openConnectedChat(t, { ...proxy.backend, ...functions });

async function openBehindProxy(t, rows = [], functions = {}) {
  const server = new FakeServer({ a: rows, b: [] });
  const proxy = new FakeProxy(server);
  return { server, proxy, ...(await openTab(t, proxy, functions)) };
}

for (const loss of ['request', 'reply']) {
  test(`a keyed send whose ${loss} is lost is repeated unchanged, and runs once`, async (t) => {
    let interceptCount = 0;
    const intercept = () => !++interceptCount;
    const { server, proxy, core, chat } = await openBehindProxy(t, [], { intercept });
    const statuses = new Set();
    chat.subscribe(({ waitReason, rows }) => statuses.add(`${waitReason} ${rows[0]?.status}`));
    const releaseRead = server.holdNext('read');
    proxy.loseNext(loss);
    submitDraft(chat, 'hello', createFile());
    await waitUntil(() => chat.view.live);
    releaseRead();
    assert.ok(statuses.has('retrying sending'));
    const expected = ['a', { text: 'hello', uploads: ['/up/a.txt'], options: null, key: 'scope1.1' }];
    assert.deepEqual(proxy.attempts, [expected, expected]);
    assert.deepEqual(
      [server.prompts, interceptCount, core.problems, chat.view.unsent, chat.view.waitReason],
      [['hello'], 1, [], [], ''],
    );
  });
}

test('a read accepts a send whose every reply is lost', async (t) => {
  const server = new FakeServer({ a: [] });
  const proxy = new FakeProxy(server);
  const start = (...args) => proxy.backend.start(...args).then(() => Promise.reject(createNetworkError()));
  const { chat } = await openTab(t, proxy, { start });
  submitDraft(chat, 'hello');
  await waitUntil(() => chat.view.live);
  assert.deepEqual([server.prompts, getRowTexts(chat)], [['hello'], ['hello']]);
});

test('a retry waits while offline, and the next page makes it', async (t) => {
  const { server, proxy, core, chat } = await openBehindProxy(t);
  proxy.loseNext('request');
  proxy.beforeNext(() => core.setOnline(false));
  submitDraft(chat, 'hello');
  await waitUntil(() => proxy.attempts.length);
  await core.close();
  const next = await openTab(t, proxy);
  await waitUntil(() => next.chat.view.live);
  assert.deepEqual(proxy.attempts[1], proxy.attempts[0]);
  assert.deepEqual([server.prompts, getRowTexts(next.chat)], [['hello'], ['hello']]);
});

test('the core repeats a keyed message that the page has posted', async (t) => {
  const { server, proxy, chat } = await openBehindProxy(t);
  const message = { key: proxy.backend.createKey(), text: 'wire', uploads: [], options: { model: 'm' } };
  const send = chat.hold({ text: 'typed' });
  await send.post('wire', message);
  assert.equal(send.failed(createNetworkError()), 'retrying');
  await waitUntil(() => chat.view.live);
  assert.deepEqual([proxy.attempts, server.prompts], [[['a', message]], ['wire']]);
});

test('a key is refused without a backend to repeat its request', async (t) => {
  const { chat } = await openChat(t);
  const send = chat.hold({ text: 'typed' });
  await assert.rejects(send.post('typed', { key: 'k' }), matchError('bad-input', /connected backend/));
  send.discard();
});

test('an expired first attempt is made again under a new key', async (t) => {
  const { server, proxy, core, chat } = await openBehindProxy(t);
  proxy.restart();
  submitDraft(chat, 'hello');
  await waitUntil(() => chat.view.live);
  assert.deepEqual(
    [proxy.attempts.map(([, { key }]) => key), server.prompts, core.problems],
    [['scope1.1', 'scope2.2'], ['hello'], []],
  );
});

test('a send whose every key is refused returns to its draft', async (t) => {
  const { server, proxy, core, chat } = await openBehindProxy(t, [], { createKey: () => 'foreign' });
  submitDraft(chat, 'hello');
  await waitUntil(() => core.problems.length);
  assert.deepEqual([chat.view.draft.text, proxy.attempts.length, server.prompts], ['hello', 3, []]);
});

test('an expired retry is never sent under a new key', async (t) => {
  const { server, proxy, chat } = await openBehindProxy(t);
  proxy.loseNext('request');
  proxy.beforeNext(() => proxy.restart());
  submitDraft(chat, 'hello');
  await waitUntil(() => chat.view.unsent.length);
  assert.deepEqual([getTexts(chat.view.unsent), server.prompts], [['hello'], []]);
});

test("a read accepts a listed key, and another device's turn with the same text is not the send", async (t) => {
  const { server, proxy, chat } = await openBehindProxy(t);
  const message = { key: proxy.backend.createKey(), text: 'go on', uploads: [], options: null };
  const send = chat.hold({ text: 'go on' });
  await send.post('go on', message);
  server.startTurn('a', 'go on');
  server.finishTurn('r1', 'first');
  chat.load();
  await waitUntil(() => chat.view.history.total);
  assert.deepEqual(getRowTexts(chat), ['go on', 'first', 'go on']);
  await proxy.backend.start('a', message);
  chat.load();
  await waitUntil(() => chat.view.live?.streamId === 'r2');
  assert.equal(chat.view.rows[2].status, 'pending');
  assert.equal(send.failed(createNetworkError()), 'retrying');
  assert.deepEqual([proxy.attempts.length, chat.view.waitReason], [1, '']);
});

test('an undo that a turn overtakes removes nothing', async (t) => {
  const { server, proxy, chat } = await openBehindProxy(t, createHistory(2));
  proxy.beforeNext(() => server.rows.a.push(createUserRow('unseen'), createAssistantRow('answer')));
  const { outcome } = await chat.undo(chat.view.rows[0].key);
  assert.deepEqual(
    [outcome, getRowTexts(chat), server.calls.rewrite],
    ['changed', ['row 0', 'row 1', 'unseen', 'answer'], []],
  );
});

test('a fork whose reply is lost happens once, and has its id', async (t) => {
  const { server, proxy, chat } = await openBehindProxy(t, createHistory(2));
  proxy.loseNext('reply');
  const { outcome, id } = await chat.fork(chat.view.rows[1].key);
  assert.deepEqual([outcome, id, server.calls.rewrite.length], ['done', 'a-fork', 1]);
  assert.deepEqual(proxy.attempts[1], proxy.attempts[0]);
});

test('an honoured refusal is conclusive after a lost reply', async (t) => {
  const { server, proxy, chat } = await openBehindProxy(t);
  server.failNext('start', createHttpError(400));
  proxy.loseNext('reply');
  submitDraft(chat, 'hello');
  await waitUntil(() => chat.view.draft.text === 'hello');
  assert.deepEqual([proxy.attempts.length, server.calls.start.length, chat.view.unsent], [2, 1, []]);
});

test('reportChange reads only a conversation that is in use, even during a read', async (t) => {
  const { server, core } = await openBehindProxy(t);
  const chat = core.open('b');
  await waitUntil(() => chat.view.history.loaded);
  server.calls.read.length = 0;
  const release = server.holdNext('read');
  chat.load();
  server.rows.b = createHistory(2);
  for (const id of ['a', 'b', 'unknown']) reportChange(core, id);
  await waitUntil(() => chat.view.history.total === 2);
  release();
  assert.deepEqual([server.calls.read.map(([id]) => id), statusOf(core).conversations], [['b', 'b'], 2]);
});
