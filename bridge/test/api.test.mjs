import assert from 'node:assert/strict';
import { test } from 'node:test';
import { createCore } from 'turnkeep';
import {
  createAssistantRow,
  createFile,
  createFileWriteRow,
  createHistory,
  createUserRow,
  getRowTexts,
  openChat,
  startTurn,
} from './helpers.mjs';

test('the first example works with no options', async () => {
  const painted = [];
  const paint = (view) => painted.push(view);
  const loadHistory = async () => ({
    messages: [createUserRow('go'), createFileWriteRow('/w/app/a.md')],
    offset: 8,
    total: 10,
  });
  const [file, streamId, startedAt] = [createFile(), 'r1', 1000];

  const core = await createCore();
  const chat = core.open('a1');
  chat.subscribe(paint);

  const ticket = chat.ticket();
  const page = await loadHistory('a1');
  const { verdict, visible } = ticket.commit({
    rows: page.messages,
    offset: page.offset,
    total: page.total,
    workspace: '/w/app',
  });

  chat.draft.edit('read this');
  chat.draft.attach(file);
  const send = chat.send();
  send.accepted({ streamId, startedAt });
  chat.stream(streamId).push({ type: 'token', seq: 1, text: 'Hi' });

  assert.deepEqual([verdict, visible], ['applied', true]);
  assert.deepEqual(
    chat.view.rows.map(({ status, message }) => [status, message.content]),
    [
      ['stored', 'go'],
      ['stored', ''],
      ['pending', 'read this'],
      ['live', 'Hi'],
    ],
  );
  assert.equal(chat.view.live.text, 'Hi');
  assert.equal(chat.view.live.segments.length, 1);
  assert.deepEqual(chat.view.draft, { text: '', files: [], missing: [] });
  assert.deepEqual(
    chat.view.artifacts.items.map((item) => item.path),
    ['a.md'],
  );
  assert.equal(chat.view.artifacts.complete, false);
  assert.equal(painted.at(-1), chat.view);
});

test('a late result is applied to its own conversation', async (t) => {
  const { core, chat } = await openChat(t);
  const ticket = chat.ticket();
  const other = core.open('b');
  other.subscribe(() => assert.fail('b was painted'));
  assert.deepEqual(ticket.commit({ rows: createHistory(2) }), {
    verdict: 'applied',
    visible: false,
    current: false,
  });
  assert.deepEqual([getRowTexts(chat), getRowTexts(other)], [['row 0', 'row 1'], []]);
});

test('stored rows are the objects that were given', async (t) => {
  const rows = [createUserRow('a', { mine: new Map() }), createAssistantRow('b')];
  const { chat } = await openChat(t, rows);
  for (const [i, row] of chat.view.rows.entries()) assert.equal(row.message, rows[i]);
  assert.equal((await chat.export())[0], rows[0]);
  const note = { role: 'system', content: 'n' };
  chat.note(note);
  assert.equal(chat.view.rows[2].message, note);
});

test('a failed send restores the same File, off screen too', async (t) => {
  const { core, chat } = await openChat(t);
  const file = createFile();
  chat.draft.edit(' text\n');
  chat.draft.attach(file);
  const send = chat.send();
  assert.equal(send.files[0], file);
  const other = core.open('b');
  send.failed(new Error('refused'));
  assert.equal(chat.view.draft.text, ' text\n');
  assert.equal(chat.view.draft.files[0], file);
  assert.deepEqual([getRowTexts(chat), other.view.draft.text], [[], '']);
});

test('a row keeps its key and the fields that the page added when it is confirmed', async (t) => {
  const { chat } = await openChat(t);
  const stream = startTurn(chat, 'q');
  stream.push({ type: 'token', text: 'a' });
  const before = chat.view.rows;
  for (const row of before) row.message.pinned = row.key;
  stream.push({ type: 'token', text: 'b' });
  stream.push({ type: 'done', rows: [createUserRow('q', { id: 1 }), createAssistantRow('ab', { id: 2 })] });
  assert.deepEqual(
    chat.view.rows.map(({ key, status, message }) => [key, status, message.pinned, message.id]),
    before.map(({ key }, i) => [key, 'stored', key, i + 1]),
  );
});

const SAMPLES = [
  '\ufeffstart',
  'half \ud83d',
  '\ude00 half',
  '\0 \r\n\t',
  '語😀\ufffd',
  `${'x'.repeat(70_000)}\ud83d語`,
];

test('text comes back exactly, by every path', async (t) => {
  for (const text of SAMPLES) {
    const { core, chat } = await openChat(t);
    chat.hold({ text }).submit();
    assert.equal(chat.view.queue[0].text, text);
    chat.outbox.restore(chat.view.queue[0].id);
    assert.equal(chat.view.draft.text, text);
    chat.send().accepted({ streamId: text });
    chat.stream(text).push({ type: 'token', text });
    chat.stream(text).push({ type: 'tool', name: text });
    assert.deepEqual(getRowTexts(chat), [text, text]);
    assert.deepEqual([chat.view.live.streamId, chat.view.live.segments[1].name], [text, text]);
    chat.rename(text);
    assert.equal(core.chat(text), chat);
  }
});

test('a pair that two tokens split is whole, and matches the stored copy', async (t) => {
  const { chat } = await openChat(t);
  const stream = startTurn(chat, 'q');
  for (const text of ['\ufeff', 'a\ud83d', '\ude00b']) stream.push({ type: 'token', text });
  stream.push({ type: 'done' });
  assert.deepEqual(getRowTexts(chat), ['q', '\ufeffa😀b']);
  chat.ticket().commit({ rows: [createUserRow('q'), createAssistantRow('\ufeffa😀b')] });
  assert.deepEqual(getRowTexts(chat), ['q', '\ufeffa😀b']);
});

test('a handle follows its conversation through new ids, and after it has been evicted', async (t) => {
  const { core, chat } = await openChat(t, createHistory(2));
  chat.rename('b');
  chat.rename('c');
  assert.deepEqual([chat.id, core.chat('a'), core.chat('b')], ['c', chat, chat]);
  for (let i = 0; i < 40; i++)
    core
      .open(`other ${i}`)
      .ticket()
      .commit({ rows: createHistory(2) });
  assert.deepEqual(getRowTexts(chat), []);
  core.open('c').draft.edit('again');
  assert.deepEqual([chat.view.draft.text, core.chat('a').view.draft.text], ['again', 'again']);
});
