// What backends other than Hermes need: message ids, parts, continuations, cursors and stream errors.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { openAiResponsesFormat } from 'turnkeep/formats';
import { trace } from 'turnkeep/inspect';
import {
  createAssistantRow,
  createHistory,
  createUserRow,
  getArtifactPaths,
  getRowTexts,
  matchError,
  openChat,
  openConnectedChat,
  openIdleChat,
  startCore,
  startTurn,
  submitDraft,
  waitUntil,
} from './helpers.mjs';

/** Opens conversation `a` on a backend that serves `server.rows`, and collects the links that the core follows. */
async function openConnected(t, overrides = {}, options = {}) {
  const server = { rows: [], links: [] };
  const backend = {
    read: async () => ({ rows: server.rows }),
    start: async () => ({ streamId: 'r1' }),
    follow: (_id, link) => new Promise(() => server.links.push(link)),
    cancel: async () => {},
    ...overrides,
  };
  return { server, ...(await openConnectedChat(t, backend, options)) };
}

const getKeys = (chat) => chat.view.rows.map((row) => row.key);

test("the client's and the stream's ids name the local rows, and match stored rows with other text", async (t) => {
  const start = t.mock.fn(async () => ({ streamId: 'r1' }));
  const format = openAiResponsesFormat;
  const { chat, server } = await openConnected(t, { start, createMessageId: () => 'p1' }, { format });
  submitDraft(chat, 'hi');
  assert.notEqual(chat.view.rows[0].message.id, '');
  await waitUntil(() => server.links.length);
  assert.equal(start.mock.calls[0].arguments[1].promptId, 'p1');
  server.links[0].push({ type: 'token', text: 'A' });
  assert.match(chat.view.rows[1].message.id, /^turnkeep-/);
  server.links[0].push({ type: 'other', messageId: 'a1' });
  assert.deepEqual(
    chat.view.rows.map((row) => row.message.id),
    ['p1', 'a1'],
  );

  const keys = getKeys(chat);
  server.rows = [createUserRow('Translated', { id: 'p1' }), createAssistantRow('Moderated', { id: 'a1' })];
  server.links[0].push({ type: 'done' });
  await waitUntil(() => chat.view.history.total);
  assert.deepEqual(getRowTexts(chat), ['Translated', 'Moderated']);
  assert.deepEqual(getKeys(chat), keys);
});

test('parts keep their order, and a token extends the segment that it names', async (t) => {
  const { chat } = await openChat(t);
  const stream = startTurn(chat, 'hi');
  for (const event of [
    { type: 'token', id: 't1', text: 'A' },
    { type: 'part', name: 'data-weather', id: 'w', args: { state: 'loading' } },
    { type: 'token', id: 't2', text: 'x' },
    { type: 'token', id: 't2', text: 'y' },
    { type: 'token', id: 't1', text: 'B' },
    { type: 'token', id: 't1', text: 'C' },
    { type: 'part', name: 'data-weather', id: 'w', args: { state: 'sunny' } },
    { type: 'tool', id: 'c', name: 'ls', meta: { provider: 1 } },
    { type: 'toolInput', id: 'c', text: '{"path"' },
    { type: 'toolInput', id: 'c', text: ':' },
  ]) {
    assert.equal(stream.push(event), 'applied');
  }
  assert.equal(chat.view.live.text, 'ABCxy');
  assert.deepEqual(
    chat.view.live.segments.map(({ kind, text, args, partial, meta }) => [kind, text || args, partial, meta]),
    [
      ['text', 'ABC', false, ''],
      ['part', '{"state":"sunny"}', false, ''],
      ['text', 'xy', false, ''],
      ['tool', '{"path":', true, '{"provider":1}'],
    ],
  );
  stream.push({ type: 'snapshot', segments: [{ kind: 'text', text: 'New' }] });
  assert.deepEqual([chat.view.live.text, chat.view.live.segments.length], ['New', 1]);
});

test('a turn that continues after its approvals shows its answer', async (t) => {
  const respond = async (_id, { id }) => (id === 'first' ? { deferred: true } : { streamId: 'r2' });
  const { chat, server } = await openConnected(t, { respond });
  submitDraft(chat, 'hi');
  await waitUntil(() => server.links.length);
  server.links[0].push({ type: 'token', text: 'May I?' });
  server.rows = [createUserRow('hi'), createAssistantRow('May I?')];
  server.links[0].push({ type: 'done', approvals: [{ id: 'first' }, { id: 'second' }] });
  await waitUntil(() => chat.view.history.total);

  await chat.respond('first', { approved: true });
  assert.deepEqual(
    chat.view.interactions.map(({ state, answer }) => [state, answer]),
    [
      ['answered', { approved: true }],
      ['pending', undefined],
    ],
  );
  await chat.respond('second', { approved: true });
  server.links[1].push({ type: 'token', text: 'Done' });
  assert.deepEqual(getRowTexts(chat), ['hi', 'May I?', 'Done']);
  assert.deepEqual(chat.view.interactions, []);

  server.rows = [...server.rows, createAssistantRow('Done')];
  server.links[1].push({ type: 'done' });
  await waitUntil(() => chat.view.history.total === 3);
  assert.deepEqual(getRowTexts(chat), ['hi', 'May I?', 'Done']);
});

const CURSOR_ROWS = createHistory(100).map((row, index) => ({ ...row, id: `m${index}` }));

async function readByCursor(_id, { cursor }) {
  const end = cursor ? Number(cursor) : CURSOR_ROWS.length;
  const start = Math.max(end - 40, 0);
  return { rows: CURSOR_ROWS.slice(start, end), olderCursor: start ? `${start}` : null };
}

test('pages that are read by cursor join in order, also after a restart of the machine', async (t) => {
  const { core, chat } = await openConnected(t, { read: readByCursor });
  const lastKey = getKeys(chat).at(-1);
  chat.load('older');
  await waitUntil(() => chat.view.history.olderCursor === '20');
  assert.equal(getKeys(chat).at(-1), lastKey);
  assert.equal(chat.view.history.complete, false);

  trace(core, () => {});
  assert.equal(chat.view.history.olderCursor, '20');
  chat.load('start');
  await waitUntil(() => chat.view.history.complete);
  assert.deepEqual(
    chat.view.rows.map(({ index, message }) => [index, message]),
    [...CURSOR_ROWS.entries()],
  );
});

test('a newest page that shares no id with the loaded rows replaces them', async (t) => {
  const { chat } = await openIdleChat(t);
  chat.ticket().commit({ rows: CURSOR_ROWS.slice(0, 4), olderCursor: null });
  chat.ticket().commit({ rows: CURSOR_ROWS.slice(-2), olderCursor: '98' });
  assert.deepEqual(getRowTexts(chat), ['row 98', 'row 99']);
});

test('a page with a cursor is refused without a backend', async (t) => {
  const { chat } = await openChat(t);
  const commit = () => chat.ticket().commit({ rows: CURSOR_ROWS, olderCursor: null });
  assert.throws(commit, matchError('bad-input', /olderCursor needs a backend/));
});

test('a rewrite under cursor paging names its row by index and by id', async (t) => {
  const rewrite = t.mock.fn(async () => 'copy');
  const { chat } = await openConnected(t, { read: readByCursor, rewrite });
  await chat.fork(getKeys(chat).at(-3));
  const { keepCount, messageId } = rewrite.mock.calls[0].arguments[1];
  assert.deepEqual([keepCount, messageId], [98, 'm97']);
});

test('an event with a seq of 0 is applied once', async (t) => {
  for (const first of [
    { type: 'token', text: 'A' },
    { type: 'interim', text: 'A' },
  ]) {
    const { chat } = await openChat(t);
    const stream = startTurn(chat, 'hi');
    const events = [{ ...first, seq: 0 }, ...[1, 2].map((seq) => ({ type: 'token', seq, text: 'B' }))];
    assert.deepEqual(
      [...events, ...events].map((event) => stream.push(event)),
      ['applied', 'applied', 'applied', 'stale', 'stale', 'stale'],
    );
    assert.equal(chat.view.live.text, 'ABB');
  }
});

test('an error from follow is reported, shows on the live answer, and ends the turn if it is permanent', async (t) => {
  const errors = [new Error('Connection reset'), Object.assign(new Error('Forbidden'), { status: 403 })];
  let attemptCount = 0;
  const { core, chat } = await openConnected(t, { follow: () => Promise.reject(errors[attemptCount++]) });
  const liveErrors = new Set();
  chat.subscribe((view) => liveErrors.add(view.live?.error));
  submitDraft(chat, 'hi');
  await waitUntil(() => core.reports.length === 2);
  assert.deepEqual(
    core.reports,
    errors.map((error) => ({ code: 'stream', error, conversationId: 'a' })),
  );
  assert.ok(liveErrors.has('Connection reset'));
  assert.deepEqual([chat.view.busy, chat.view.rows[1].error], [false, 'Forbidden']);
});

test('declared file tools are evidence, and a bad declaration is refused', async (t) => {
  const fileTools = [{ name: 'save_note', pathArgument: 'title' }];
  const { chat } = await openChat(t, [], { fileTools });
  startTurn(chat, 'hi').push({ type: 'toolDone', id: 'c', name: 'notes.save_note', args: { title: 'a.md' } });
  assert.deepEqual(getArtifactPaths(chat), ['a.md']);
  await assert.rejects(startCore(t, { fileTools: [{}] }), matchError('bad-input', /fileTools\[0\]: name/));
});

test('a backend learns of a deletion, a change of profile and a sign-out', async (t) => {
  const calls = [];
  const recordCall = (argument) => calls.push(argument);
  const { core, chat } = await openConnected(t, { onDelete: recordCall, onReset: recordCall });
  chat.delete();
  await core.switchProfile('other');
  await core.signOut();
  assert.deepEqual(calls, ['a', 'switchProfile', 'signOut']);
});
