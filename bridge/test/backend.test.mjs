import assert from 'node:assert/strict';
import { test } from 'node:test';
import { connect } from 'turnkeep/backend';
import { statusOf } from 'turnkeep/inspect';
import { createHttpError, FakeServer } from './fake-server.mjs';
import {
  createFile,
  createFileWriteRow,
  createHistory,
  getArtifactPaths,
  getRowTexts,
  getTexts,
  matchError,
  startCore,
  submitDraft,
  waitUntil,
} from './helpers.mjs';

async function openConnectedChat(t, rows = []) {
  const server = new FakeServer({ a: rows, b: [] });
  const core = await startCore(t);
  connect(core, server.backend);
  const chat = core.open('a');
  await waitUntil(() => chat.view.history.loaded);
  const finishTurn = async (streamId, answer) => {
    await waitUntil(() => server.turns.has(streamId));
    server.finishTurn(streamId, answer);
    await waitUntil(() =>
      chat.view.rows.some((row) => row.status === 'stored' && row.message.content === answer),
    );
  };
  return { server, core, chat, finishTurn };
}

test('pages back from the newest rows', async (t) => {
  const { chat } = await openConnectedChat(t, createHistory(100));
  assert.equal(chat.view.history.offset, 70);
  chat.load('older');
  await waitUntil(() => !chat.view.history.loading);
  assert.equal(chat.view.history.offset, 40);
  chat.load('start');
  await waitUntil(() => !chat.view.history.offset);
  assert.deepEqual(
    chat.view.rows.map((row) => row.message),
    createHistory(100),
  );
});

test('one read serves export and artifacts, and leaves the window alone', async (t) => {
  const rows = [createFileWriteRow('old.md'), ...createHistory(4000)];
  const { server, chat } = await openConnectedChat(t, rows);
  chat.showArtifacts(true);
  const exporting = chat.export();
  assert.equal(chat.export(), exporting);
  assert.deepEqual(await exporting, rows);
  assert.deepEqual(
    [getArtifactPaths(chat), chat.view.rows.length, server.calls.read.length],
    [['old.md'], 30, 2],
  );
});

for (const [cause, runAction, message] of [
  ['a switch', ({ core }) => core.open('b'), /was left/],
  ['a deletion', ({ chat }) => chat.delete(), /deleted/],
  ['closing', ({ core }) => core.close(), /restarted/],
]) {
  test(`an export fails on ${cause}, and is never short`, async (t) => {
    const setup = await openConnectedChat(t, createHistory(100));
    setup.server.holdNext('read');
    const exporting = setup.chat.export();
    runAction(setup);
    await assert.rejects(exporting, matchError('export', message));
  });
}

test('a failed read is tried again, and a refused one is shown', async (t) => {
  const { server, core } = await openConnectedChat(t);
  server.failNext('read', createHttpError(503));
  const chat = core.open('b');
  await waitUntil(() => chat.view.history.loaded);
  const missing = core.open('none');
  await waitUntil(() => missing.view.history.error);
  assert.deepEqual([missing.view.history.error, missing.view.history.loaded], ['HTTP 404', false]);
});

test('the queue runs one turn at a time, as edited, and leaves the composer alone', async (t) => {
  const { server, chat, finishTurn } = await openConnectedChat(t);
  for (const text of ['one', 'two', 'three', 'four']) submitDraft(chat, text);
  const [two, three, four] = chat.view.queue.map((item) => item.id);
  chat.outbox.edit(two, 'second');
  chat.outbox.move(three, 0);
  chat.outbox.discard(four);
  chat.draft.edit('typing');
  for (const n of [1, 2, 3]) await finishTurn(`r${n}`, `answer ${n}`);
  assert.deepEqual(getRowTexts(chat), ['one', 'answer 1', 'three', 'answer 2', 'second', 'answer 3']);
  assert.deepEqual([server.prompts.length, chat.view.draft.text], [3, 'typing']);
});

test('Stop keeps the partial answer and pauses the queue', async (t) => {
  const { server, chat } = await openConnectedChat(t);
  submitDraft(chat, 'one');
  submitDraft(chat, 'two');
  await waitUntil(() => server.calls.follow.length);
  server.emitEvent('r1', { type: 'token', text: 'half' });
  chat.stop();
  await waitUntil(() => !chat.view.busy);
  assert.deepEqual([getRowTexts(chat), chat.view.queue[0].paused], [['one', 'half'], true]);
  chat.outbox.resume();
  await waitUntil(() => server.prompts.length === 2);
});

test('a message written offline waits, and goes once', async (t) => {
  const { server, core, chat, finishTurn } = await openConnectedChat(t);
  core.setOnline(false);
  chat.hold({ text: 'later', files: [createFile()] }).submit({ model: 'm' });
  assert.deepEqual([getTexts(chat.view.queue), server.prompts], [['later'], []]);
  core.setOnline(true);
  await finishTurn('r1', 'answer');
  assert.deepEqual(server.calls.start, [
    ['a', { text: 'later', uploads: ['/up/a.txt'], options: { model: 'm' } }],
  ]);
});

test('a 409 queues the message with its file, behind the turn that runs', async (t) => {
  const { server, core, chat, finishTurn } = await openConnectedChat(t);
  server.startTurn('a', 'from elsewhere');
  const attached = createFile();
  submitDraft(chat, 'mine', attached);
  await waitUntil(() => chat.view.queue.length);
  assert.equal(chat.view.queue[0].files[0], attached);
  await finishTurn('r1', 'theirs');
  await finishTurn('r2', 'ours');
  assert.deepEqual(getRowTexts(chat), ['from elsewhere', 'theirs', 'mine', 'ours']);
  assert.deepEqual([server.calls.upload.length, core.problems], [1, []]);
});

test('a send whose reply was lost is found on the server, and not sent again', async (t) => {
  const { server, chat, finishTurn } = await openConnectedChat(t);
  server.interceptNext('start', (run) => run() && Promise.reject(new TypeError('fetch failed')));
  submitDraft(chat, 'q');
  await waitUntil(() => chat.view.live);
  await finishTurn('r1', 'answer');
  assert.deepEqual([getRowTexts(chat), server.prompts, chat.view.unsent], [['q', 'answer'], ['q'], []]);
});

test('a lost send that the server does not show is kept as unsent', async (t) => {
  const { server, chat } = await openConnectedChat(t);
  server.failNext('start', createHttpError(504));
  submitDraft(chat, 'q');
  await waitUntil(() => chat.view.unsent.length);
  chat.outbox.restore(chat.view.unsent[0].id);
  assert.deepEqual([getRowTexts(chat), chat.view.draft.text, server.prompts], [[], 'q', ['q']]);
});

test('a failed upload is a failed send, and the retry uploads only what did not arrive', async (t) => {
  const { server, core, chat, finishTurn } = await openConnectedChat(t);
  server.interceptNext('upload', (run) => run());
  server.failNext('upload', createHttpError(413));
  submitDraft(chat, 'q', createFile('1'), createFile('2'));
  await waitUntil(() => chat.view.draft.text);
  assert.deepEqual([server.prompts, chat.view.draft.files.length, core.problems], [[], 2, ['send']]);
  chat.hold().submit();
  await finishTurn('r1', 'answer');
  assert.deepEqual(
    server.calls.upload.map(([, { name }]) => name),
    ['1', '2', '2'],
  );
  assert.deepEqual(server.calls.start[0][1].uploads, ['/up/1', '/up/2']);
});

test('a new conversation gets its id, and keeps what was typed meanwhile', async (t) => {
  const { server, core } = await openConnectedChat(t);
  const release = server.holdNext('create');
  const chat = core.open();
  submitDraft(chat, 'first');
  submitDraft(chat, 'second');
  chat.draft.edit('third');
  release();
  await waitUntil(() => chat.view.live);
  assert.deepEqual([chat.id, core.chat('made'), core.chat().view.draft.text], ['made', chat, '']);
  server.finishTurn('r1', 'answer');
  await waitUntil(() => server.prompts.length === 2);
  assert.deepEqual(getRowTexts(chat).slice(0, 3), ['first', 'answer', 'second']);
  assert.deepEqual([chat.view.draft.text, server.calls.create.length], ['third', 1]);
});

test('the turn, the draft and the queue follow an id that rotates in mid-turn', async (t) => {
  const { server, chat, finishTurn } = await openConnectedChat(t, createHistory(4));
  submitDraft(chat, 'one');
  submitDraft(chat, 'two');
  chat.draft.edit('typing');
  await waitUntil(() => server.calls.follow.length);
  server.emitEvent('r1', { type: 'token', text: 'ans' });
  server.rows.next = createHistory(2, 'summary');
  server.turns.get('r1').id = 'next';
  server.emitEvent('r1', { type: 'other', renamed: 'next' });
  server.emitEvent('r1', { type: 'token', text: 'wer' });
  assert.deepEqual([chat.id, chat.view.live.text], ['next', 'answer']);
  await finishTurn('r1', 'answer');
  await finishTurn('r2', 'again');
  assert.deepEqual(getRowTexts(chat), ['summary 0', 'summary 1', 'one', 'answer', 'two', 'again']);
  assert.deepEqual([server.calls.start[1][0], chat.view.draft.text], ['next', 'typing']);
});

test('a stream is resumed from its cursor on a return', async (t) => {
  const { server, core, chat } = await openConnectedChat(t);
  submitDraft(chat, 'q');
  await waitUntil(() => server.calls.follow.length);
  server.emitEvent('r1', { type: 'token', text: 'a' });
  core.open('b');
  server.emitEvent('r1', { type: 'token', text: 'b' });
  core.open('a');
  await waitUntil(() => chat.view.live.text === 'ab');
  assert.deepEqual(
    server.calls.follow.map(([, link]) => link.after),
    [0, 1],
  );
});

test('a conversation deleted while its send is on the way stays deleted', async (t) => {
  const { server, core, chat } = await openConnectedChat(t);
  const release = server.holdNext('start');
  submitDraft(chat, 'q');
  await waitUntil(() => server.prompts.length);
  chat.delete();
  release();
  const other = core.open('b');
  await waitUntil(() => other.view.history.loaded);
  assert.deepEqual([getRowTexts(chat), statusOf(core).turns, core.problems], [[], 0, []]);
});

test('the draft is saved on the server without ids or bytes', async (t) => {
  const { server, core, chat } = await openConnectedChat(t);
  chat.draft.edit('text');
  chat.draft.attach(createFile());
  core.open('b');
  await waitUntil(() => server.calls.saveDraft.length);
  const files = [{ name: 'a.txt', type: 'text/plain', size: 14, lastModified: 7 }];
  assert.deepEqual(server.calls.saveDraft, [['a', { text: 'text', files }]]);
});

for (const [error, expected] of [
  [createHttpError(409), 'queued'],
  [Object.assign(createHttpError(502), { unsent: true }), 'queued'],
  [createHttpError(524), 'unconfirmed'],
  [new TypeError('fetch failed'), 'unconfirmed'],
  [Object.assign(createHttpError(409), { busy: false }), 'returned'],
  [undefined, 'returned'],
]) {
  test(`failed(${error} ${JSON.stringify(error)}) returns ${expected}`, async (t) => {
    const { chat } = await openConnectedChat(t);
    chat.draft.edit('q');
    assert.equal(chat.send().failed(error), expected);
    assert.equal(chat.view.draft.text, expected === 'returned' ? 'q' : '');
  });
}

test('a 409 with busy: false is reported, and the message returns to its draft', async (t) => {
  const { server, core, chat } = await openConnectedChat(t);
  server.failNext('start', Object.assign(createHttpError(409), { busy: false }));
  submitDraft(chat, 'q');
  await waitUntil(() => chat.view.draft.text);
  assert.deepEqual([core.problems, chat.view.queue], [['send'], []]);
});

test('waitReason names what a submitted message would wait for', async (t) => {
  const { core, chat } = await openConnectedChat(t);
  const ticket = chat.ticket('rewrite');
  assert.equal(chat.view.waitReason, 'rewrite');
  ticket.commit();
  assert.equal(chat.view.waitReason, '');
  core.setOnline(false);
  assert.equal(chat.view.waitReason, 'offline');
});

test('combine replaces queued messages by one with all their files', async (t) => {
  const { core, chat } = await openConnectedChat(t);
  core.setOnline(false);
  const files = [createFile('1'), createFile('3')];
  submitDraft(chat, 'one', files[0]);
  submitDraft(chat, 'two');
  submitDraft(chat, 'three', files[1]);
  const [one, , three] = chat.view.queue.map((item) => item.id);
  chat.outbox.combine([one, three], 'one and three');
  assert.deepEqual([getTexts(chat.view.queue), chat.view.queue[0].files], [['one and three', 'two'], files]);
});

test('a result with an oversize row is shown as an error, and is not read again', async (t) => {
  const { server, core } = await openConnectedChat(t);
  server.interceptNext('read', () => ({ rows: [{ role: 'user', content: 'x'.repeat(2 ** 28 + 1) }] }));
  const chat = core.open('b');
  await waitUntil(() => chat.view.history.error || chat.view.history.loaded);
  assert.match(chat.view.history.error, /256 MB/);
});

test("intercept sees a queued message's options", async (t) => {
  const { server, chat } = await openConnectedChat(t);
  const options = [];
  server.backend.intercept = (_id, send) => !options.push(send.options);
  chat.hold({ text: 'q' }).submit({ model: 'm' });
  assert.deepEqual(options, [{ model: 'm' }]);
});

test('backend.onCoreClose is called when the core closes, and not by a profile switch', async (t) => {
  const { server, core } = await openConnectedChat(t);
  server.backend.onCoreClose = t.mock.fn();
  await core.switchProfile('other');
  assert.equal(server.backend.onCoreClose.mock.callCount(), 0);
  await core.close();
  assert.equal(server.backend.onCoreClose.mock.callCount(), 1);
});
