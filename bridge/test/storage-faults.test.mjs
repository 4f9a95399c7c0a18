import assert from 'node:assert/strict';
import { test } from 'node:test';
import { deleteDB } from 'idb';
import { connect } from 'turnkeep/backend';
import { blockStore, channels, getStoredJson, getStoredKeys, page } from './fake-browser.mjs';
import { FakeServer } from './fake-server.mjs';
import { createFile, getTexts, startCore, submitDraft, waitUntil } from './helpers.mjs';
import { openTab, openTwoTabs } from './two-tabs.mjs';

const getScopes = (core) => core.reports.map((problem) => problem.scope);

/** Makes `put` throw for the values that `isRefused` selects. Returns a function that undoes this. */
function refusePuts(t, isRefused = () => true, name = 'QuotaExceededError') {
  const { put } = IDBObjectStore.prototype;
  const { mock } = t.mock.method(IDBObjectStore.prototype, 'put', function (value, key) {
    if (isRefused(value)) throw new DOMException('put was refused', name);
    return put.call(this, value, key);
  });
  return () => mock.restore();
}

/** Makes every transaction throw. Returns a function that undoes this. */
function refuseTransactions(t) {
  const { mock } = t.mock.method(IDBDatabase.prototype, 'transaction', () => {
    throw new DOMException('connection lost', 'UnknownError');
  });
  return () => mock.restore();
}

async function storeDraft(t, text, profile) {
  const core = await startCore(t, { profile });
  core.chat('a').draft.edit(text);
  await core.close();
}

test('a full disk is reported once, and the queue still drains', async (t) => {
  t.mock.method(IDBObjectStore.prototype, 'put', () => {
    throw new DOMException('full', 'QuotaExceededError');
  });
  const server = new FakeServer({ a: [] });
  const core = await startCore(t);
  connect(core, server.backend);
  const chat = core.open('a');
  submitDraft(chat, 'one');
  submitDraft(chat, 'two');
  await waitUntil(() => server.prompts.length);
  server.finishTurn('r1', 'answer');
  await waitUntil(() => server.prompts.length === 2);
  await core.close();
  assert.deepEqual(getScopes(core), ['all']);
});

test('closed connections are reopened, with no problem reported', async (t) => {
  const { mock } = t.mock.method(IDBDatabase.prototype, 'transaction');
  const { cores, chats, finishQueuedTurn } = await openTwoTabs(t);
  for (const call of mock.calls) call.this.close();
  for (const core of cores) core.setOnline(true);
  await finishQueuedTurn(...chats);
  chats[0].draft.edit('typed afterwards');
  await waitUntil(async () => (await getStoredJson()).includes('typed afterwards'));
  assert.deepEqual(cores.flatMap(getScopes), []);
});

test('a queued message survives the deletion of the database', async (t) => {
  const { cores, chats, finishQueuedTurn } = await openTwoTabs(t);
  await deleteDB('turnkeep');
  for (const core of cores) core.setOnline(true);
  await finishQueuedTurn(...chats);
});

for (const [fault, causeFault] of Object.entries({
  full: refusePuts,
  failing: refuseTransactions,
  blocked: blockStore,
})) {
  test(`with storage ${fault}, one of two tabs sends a queued message, and no later page repeats it`, async (t) => {
    const { server, cores, chats, finishQueuedTurn } = await openTwoTabs(t);
    const removeFault = await causeFault(t);
    for (const core of cores) core.setOnline(true);
    await finishQueuedTurn(...chats);
    await Promise.all(cores.map((core) => core.close()));
    await removeFault();
    const { core, chat } = await openTab(t, server, { isOnline: false });
    assert.deepEqual([chat.view.queue, chat.view.unsent, chat.view.draft.text], [[], [], '']);
    await core.close();
    assert.deepEqual([Object.keys(localStorage), (await getStoredJson()).includes('"queued"')], [[], false]);
  });
}

for (const failingIndex of [0, 1]) {
  test(`a queued message is sent once if only the storage of tab ${failingIndex} fails`, async (t) => {
    const { cores, chats, finishQueuedTurn } = await openTwoTabs(t);
    chats[failingIndex].draft.edit('reveals the tab id');
    await waitUntil(() => chats[1 - failingIndex].view.draft.text);
    const [, tabId] = /"reveals the tab id","files":\[\],"revision":"\d+:(\d+)\./.exec(await getStoredJson());
    refusePuts(t, ({ record }) => record.message?.revision.includes(`:${tabId}.`));
    const releases = channels.map((channel) => channel.holdMessages());
    const { mock } = t.mock.method(navigator.locks, 'request');
    for (const core of cores) core.setOnline(true);
    await waitUntil(() => mock.callCount() >= 2);
    for (const releaseMessages of releases) releaseMessages();
    await finishQueuedTurn(...chats);
  });
}

for (const [missing, removeApi] of Object.entries({
  'Web Locks': () => delete navigator.locks,
  localStorage: () => delete globalThis.localStorage,
})) {
  test(`without ${missing}, a stored queued message waits until storage works again`, async (t) => {
    removeApi();
    const { server, cores, chats, finishQueuedTurn } = await openTwoTabs(t);
    const removeFault = refuseTransactions(t);
    for (const core of cores) core.setOnline(true);
    await waitUntil(() => cores.some((core) => core.problems.length));
    assert.deepEqual([server.calls.upload, getTexts(chats[0].view.queue)], [[], ['queued']]);
    removeFault();
    await finishQueuedTurn(...chats);
  });
}

test('a waiting write is not decided again for each unrelated one', async (t) => {
  navigator.locks = undefined;
  const { cores, chats, finishQueuedTurn } = await openTwoTabs(t);
  const removeFault = refuseTransactions(t);
  for (const core of cores) core.setOnline(true);
  await waitUntil(() => cores.every((core) => core.problems.length));
  // Each decision on a message reads the journal's keys.
  const keys = t.mock.method(Object, 'keys');
  const editCount = 40;
  for (let i = 0; i < editCount; i++) {
    cores[0].chat('b').draft.edit(`version ${i}`);
    page.dispatchEvent(new Event('pagehide'));
  }
  await new Promise(setImmediate);
  const readCount = keys.mock.calls.filter((call) => call.arguments[0] === localStorage).length;
  keys.mock.restore();
  assert.ok(readCount < editCount / 2, `the journal was read ${readCount} times`);
  removeFault();
  await finishQueuedTurn(...chats);
});

test('without Web Locks, a message that was never stored does not wait for storage', async (t) => {
  navigator.locks = undefined;
  const server = new FakeServer({ a: [] });
  const [{ chat }] = [await openTab(t, server), await openTab(t, server)];
  await blockStore(t);
  submitDraft(chat, 'one');
  await waitUntil(() => server.prompts.length);
  submitDraft(chat, 'two');
  server.finishTurn('r1', 'answer');
  await waitUntil(() => server.prompts.length > 1);
  assert.deepEqual(server.prompts, ['one', 'two']);
});

test('with the store blocked at load, chat works, and stored and typed drafts are merged later', async (t) => {
  await storeDraft(t, 'stored');
  await storeDraft(t, 'stored at work', 'work');
  const unblockStore = await blockStore(t);
  const server = new FakeServer({ a: [] });
  const { core, chat } = await openTab(t, server);
  assert.deepEqual(
    core.reports.map(({ scope, error }) => [scope, error.name]),
    [['all', 'TimeoutError']],
  );
  submitDraft(chat, 'q');
  await waitUntil(() => chat.view.live);
  await core.switchProfile('work');
  chat.draft.edit('typed at work');
  await core.switchProfile('default');
  chat.draft.edit('typed');
  await unblockStore();
  await waitUntil(async () => /"(stored\\n\\ntyped|typed\\n\\nstored)"/.test(await getStoredJson()));
  await core.switchProfile('work');
  assert.deepEqual(chat.view.draft.text.split('\n\n').sort(), ['stored at work', 'typed at work']);
  assert.deepEqual([server.prompts, getScopes(core)], [['q'], ['all']]);
});

test('writes that failed are stored once storage works again', async (t) => {
  const core = await startCore(t);
  const removeFault = refusePuts(t);
  core.chat('a').draft.attach(createFile());
  core.chat('b').hold({ text: 'queued' }).submit();
  await waitUntil(() => core.problems.length);
  removeFault();
  await waitUntil(async () => (await getStoredKeys()).length === 3);
  const reloaded = await startCore(t);
  assert.equal(await reloaded.chat('a').view.draft.files[0].text(), 'bytes of a.txt');
  assert.deepEqual(getTexts(reloaded.chat('b').view.queue), ['queued']);
});

test('a conversation can be deleted while storage is full', async (t) => {
  await storeDraft(t, 'private');
  const core = await startCore(t);
  refusePuts(t);
  core.chat('b').draft.edit('does not fit');
  core.chat('a').delete();
  await waitUntil(async () => !(await getStoredKeys()).length);
});

test('a sign-out that failed is completed once storage works again', async (t) => {
  await storeDraft(t, 'private');
  const core = await startCore(t);
  const removeFault = refuseTransactions(t);
  await core.signOut();
  await waitUntil(() => core.problems.length);
  removeFault();
  await waitUntil(async () => !(await getStoredKeys()).length);
});

test('an unreadable file fails only its own record, and is named', async (t) => {
  refusePuts(t, ({ file }) => file?.name === 'changed.txt', 'DataError');
  const core = await startCore(t);
  const { draft } = core.chat('a');
  draft.edit('text');
  draft.attach(createFile('changed.txt'));
  draft.attach(createFile('intact.txt'));
  await core.close();
  assert.deepEqual(
    core.reports.map(({ scope, fileName }) => [scope, fileName]),
    [['file', 'changed.txt']],
  );
  const { text, files, missing } = (await startCore(t)).chat('a').view.draft;
  assert.deepEqual([text, await files[0].text(), missing], ['text', 'bytes of intact.txt', ['changed.txt']]);
});

test('a full disk leaves the stored draft in place', async (t) => {
  await storeDraft(t, 'stored');
  const core = await startCore(t);
  refusePuts(t);
  core.open('a').draft.edit('typed');
  await waitUntil(() => getScopes(core).length);
  assert.match(await getStoredJson(), /"stored"/);
});
