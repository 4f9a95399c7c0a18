import assert from 'node:assert/strict';
import { test } from 'node:test';
import { sharedRead } from 'turnkeep/backend';
import { statusOf } from 'turnkeep/inspect';
import {
  createAssistantRow,
  createFileWriteRow,
  createHistory,
  createUserRow,
  getArtifactPaths,
  getRowTexts,
  matchError,
  openChat,
  startCore,
  startTurn,
  waitUntil,
} from './helpers.mjs';

const createLargeHistory = () => [
  createFileWriteRow('first.md'),
  ...createHistory(9998),
  createFileWriteRow('last.md'),
];
const getContents = (rows) => rows.map((row) => row.content);

/** A chat that has taken the first slice of a large read. */
async function commitFirstSlice(t) {
  const core = await startCore(t);
  const chat = core.open('a');
  chat.ticket().commit({ rows: createLargeHistory() });
  return { core, chat, waitForSlices: () => waitUntil(() => !statusOf(core).tickets) };
}

test('a large history shows at once, and is partial until it is indexed', async (t) => {
  const { chat, waitForSlices } = await commitFirstSlice(t);
  assert.deepEqual(getRowTexts(chat), getContents(createLargeHistory()));
  assert.deepEqual([getArtifactPaths(chat), chat.view.artifacts.complete], [['last.md'], false]);
  await waitForSlices();
  assert.deepEqual([getArtifactPaths(chat), chat.view.artifacts.complete], [['first.md', 'last.md'], true]);
});

test('a rewrite between slices wins', async (t) => {
  const { chat, waitForSlices } = await commitFirstSlice(t);
  chat.ticket('rewrite').commit({ rows: [createUserRow('summary'), createFileWriteRow('new.md')] });
  await waitForSlices();
  assert.deepEqual(
    [getRowTexts(chat), getArtifactPaths(chat), chat.view.history.complete],
    [['summary', ''], ['new.md'], true],
  );
});

test('a newer read between slices adds its rows', async (t) => {
  const { chat, waitForSlices } = await commitFirstSlice(t);
  const grown = [...createLargeHistory(), createUserRow('more'), createFileWriteRow('new.md')];
  chat.ticket().commit({ rows: grown.slice(-30), offset: grown.length - 30, total: grown.length });
  await waitForSlices();
  assert.deepEqual(getRowTexts(chat), getContents(grown));
  assert.deepEqual(
    [getArtifactPaths(chat), chat.view.history.complete],
    [['first.md', 'last.md', 'new.md'], true],
  );
});

test('a newer, different history between slices replaces it', async (t) => {
  const { chat, waitForSlices } = await commitFirstSlice(t);
  const other = [createFileWriteRow('other.md'), ...createHistory(5000, 'other')];
  chat.ticket().commit({ rows: other });
  await waitForSlices();
  assert.deepEqual(getRowTexts(chat), getContents(other));
  assert.deepEqual([getArtifactPaths(chat), chat.view.history.complete], [['other.md'], true]);
});

test('a turn and a switch between slices lose nothing', async (t) => {
  const { core, chat, waitForSlices } = await commitFirstSlice(t);
  startTurn(chat, 'q').push({ type: 'token', text: 'a' });
  const other = core.open('b');
  await waitForSlices();
  assert.deepEqual(getRowTexts(chat), [...getContents(createLargeHistory()), 'q', 'a']);
  assert.deepEqual([getRowTexts(other), chat.view.history.complete], [[], true]);
});

test('a deletion between slices ends them', async (t) => {
  const { core, chat, waitForSlices } = await commitFirstSlice(t);
  chat.delete();
  await waitForSlices();
  assert.deepEqual([getRowTexts(chat), statusOf(core).rows], [[], 0]);
});

test('a read asked for between slices gets an answer of its own', async (t) => {
  const { core, chat } = await openChat(t);
  await sharedRead(core, chat, 'all', async () => ({ rows: createLargeHistory() }));
  await sharedRead(core, chat, 'all', async () => ({
    rows: [...createLargeHistory(), createUserRow('more')],
  }));
  await waitUntil(() => !statusOf(core).tickets);
  assert.deepEqual([getRowTexts(chat).at(-1), chat.view.history.complete], ['more', true]);
});

test('identical reads share a request, unless a write came between them', async (t) => {
  const { core, chat } = await openChat(t);
  const load = t.mock.fn(async () => ({ rows: createHistory(2) }));
  const [first, second] = [sharedRead(core, chat, 'tail', load), sharedRead(core, chat, 'tail', load)];
  assert.equal(load.mock.callCount(), 1);
  sharedRead(core, chat, 'other', load);
  startTurn(chat, 'q');
  const third = sharedRead(core, chat, 'tail', load);
  assert.equal(load.mock.callCount(), 3);
  assert.equal(await first, await second);
  assert.equal((await first).verdict, 'rebased');
  assert.notEqual(await third, await first);
});

test('a failed read fails for all who share it, and is no answer', async (t) => {
  const { core, chat } = await openChat(t, createHistory(2));
  const rejectRead = () => Promise.reject(new Error('down'));
  await Promise.all([1, 2].map(() => assert.rejects(sharedRead(core, chat, 'tail', rejectRead), /down/)));
  assert.deepEqual([getRowTexts(chat).length, statusOf(core).tickets], [2, 0]);
  assert.equal(
    (await sharedRead(core, chat, 'tail', async () => ({ rows: createHistory(4) }))).verdict,
    'applied',
  );
});

test('with no backend, a partial history is never exported', async (t) => {
  const { chat } = await openChat(t);
  chat.ticket().commit({ rows: createHistory(2), offset: 4, total: 6 });
  await assert.rejects(chat.export(), matchError('export', /partial/));
});

test('100,000 rows work', async (t) => {
  const rows = [createFileWriteRow('first.md'), ...createHistory(99_999)];
  const { chat } = await openChat(t, rows);
  await waitUntil(() => chat.view.history.complete);
  startTurn(chat, 'q').push({ type: 'token', text: 'a' });
  assert.deepEqual([chat.view.rows.length, getArtifactPaths(chat)], [100_002, ['first.md']]);
  assert.equal((await chat.export())[50_000], rows[50_000]);
});

test('a row of 20 MB works, stored or streamed', async (t) => {
  const text = '語 text '.repeat(2_300_000);
  const { chat } = await openChat(t, [createUserRow('q'), createAssistantRow(text)]);
  await waitUntil(() => chat.view.history.complete);
  const stream = startTurn(chat, 'again');
  stream.push({ type: 'token', text });
  assert.ok(chat.view.live.text === text);
  stream.push({
    type: 'done',
    rows: [createUserRow('q'), createAssistantRow(text), createUserRow('again'), createAssistantRow(text)],
  });
  await waitUntil(() => chat.view.rows.every((row) => row.status === 'stored'));
  assert.deepEqual(
    getRowTexts(chat).map((shown) => shown.length),
    [1, text.length, 5, text.length],
  );
});

const createImageRow = (url) =>
  createUserRow([
    { type: 'text', text: 'see' },
    { type: 'image_url', image_url: { url } },
  ]);
const createCallRow = (args) =>
  createAssistantRow('', { tool_calls: [{ id: 'c', function: { name: 'f', arguments: args } }] });

for (const [change, before, after] of [
  ['a nested value', createImageRow('old.png'), createImageRow('new.png')],
  ["a tool call's arguments", createCallRow('{}'), createCallRow('{"a":1}')],
  [
    'a removed element',
    createUserRow('q', { attachments: ['a', 'b'] }),
    createUserRow('q', { attachments: ['a'] }),
  ],
  ['an object replaced by null', createUserRow('q', { meta: { a: 1 } }), createUserRow('q', { meta: null })],
]) {
  test(`a reread shows ${change} under the same key, and an equal copy changes nothing`, async (t) => {
    const { chat } = await openChat(t, [before]);
    const { view } = chat;
    chat.ticket().commit({ rows: [structuredClone(before)] });
    assert.equal(chat.view, view);
    chat.ticket().commit({ rows: [after] });
    assert.deepEqual([chat.view.rows[0].key, chat.view.rows[0].message], [view.rows[0].key, after]);
  });
}

test('a reread of a row with a circular field ends', async (t) => {
  const createCircularRow = () => {
    const row = createUserRow('q');
    return Object.assign(row, { parent: row });
  };
  const { chat } = await openChat(t, [createCircularRow()]);
  assert.equal(chat.ticket().commit({ rows: [createCircularRow()] }).verdict, 'applied');
});

const createOversizeRow = () => createAssistantRow('x'.repeat(2 ** 28 + 1));

for (const index of [0, 1500]) {
  test(`an oversize row at index ${index} of a sliced history sets history.error`, async (t) => {
    const { core, chat } = await openChat(t);
    chat.ticket().commit({ rows: createHistory(3000).with(index, createOversizeRow()) });
    await waitUntil(() => !statusOf(core).tickets);
    assert.match(chat.view.history.error, /256 MB/);
    assert.deepEqual([chat.view.history.complete, chat.view.history.loading], [false, false]);
    await assert.rejects(chat.export(), matchError('export', /./));
  });
}

test("an oversize row in an ending's transcript sets history.error, and the turn ends", async (t) => {
  const { core, chat } = await openChat(t);
  assert.equal(
    startTurn(chat, 'q').push({ type: 'done', rows: [createUserRow('q'), createOversizeRow()] }),
    'applied',
  );
  assert.match(chat.view.history.error, /256 MB/);
  assert.deepEqual([chat.view.busy, statusOf(core).tickets], [false, 0]);
});

for (const earlierRowCount of [0, 3000]) {
  test(`a turn larger than a slice shows once, after ${earlierRowCount} earlier rows`, async (t) => {
    const { chat } = await openChat(t, createHistory(earlierRowCount));
    await waitUntil(() => chat.view.history.complete);
    const stream = startTurn(chat, 'q');
    stream.push({ type: 'token', text: 'answer' });
    const results = [1, 2, 3].map((id) => ({
      role: 'tool',
      tool_call_id: `${id}`,
      content: 'x'.repeat(400_000),
    }));
    const rows = [
      ...createHistory(earlierRowCount),
      createUserRow('q'),
      ...results,
      createAssistantRow('answer'),
    ];
    stream.push({ type: 'done', rows });
    assert.deepEqual(
      getRowTexts(chat).filter((text) => /^(q|answer)$/.test(text)),
      ['q', 'answer'],
    );
  });
}

test('a large first read with a running turn is still sliced', async (t) => {
  const chat = (await startCore(t)).open('a');
  chat.ticket().commit({ rows: createLargeHistory(), running: { streamId: 'r1', prompt: 'q' } });
  assert.deepEqual(getArtifactPaths(chat), ['last.md']);
});
