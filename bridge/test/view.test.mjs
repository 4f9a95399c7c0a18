import assert from 'node:assert/strict';
import { test } from 'node:test';
import { statusOf } from 'turnkeep/inspect';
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

test('a view keeps its identity until something changes', async (t) => {
  const { core, chat } = await openChat(t, createHistory(4));
  const stream = startTurn(chat, 'q');
  stream.push({ type: 'token', seq: 1, text: 'a' });
  const { view } = chat;
  chat.subscribe(() => assert.fail('nothing changed'));
  chat.ticket().commit({ rows: createHistory(4) });
  stream.push({ type: 'token', seq: 1, text: 'a' });
  stream.push({ type: 'other', seq: 2 });
  chat.draft.edit('');
  core.chat('b').draft.edit('elsewhere');
  statusOf(core);
  assert.equal(chat.view, view);
  assert.equal(view.rows, view.rows);
});

test('a change replaces only the parts that it touches', async (t) => {
  const { chat } = await openChat(t, createHistory(2));
  const stream = startTurn(chat, 'q');
  stream.push({ type: 'token', text: 'a' });
  const first = chat.view;
  const { rows } = first;
  chat.draft.edit('typing');
  const typed = chat.view;
  assert.notEqual(typed, first);
  for (const part of ['rows', 'live', 'artifacts', 'queue', 'history'])
    assert.equal(typed[part], first[part], part);
  stream.push({ type: 'token', text: 'b' });
  for (const part of ['draft', 'artifacts', 'queue', 'history'])
    assert.equal(chat.view[part], typed[part], part);
  assert.deepEqual(
    chat.view.rows.map((row, i) => row === rows[i]),
    [true, true, true, false],
  );
});

test('an earlier view never changes, even if it is first read later', async (t) => {
  const serializeView = ({ rows, live, draft, artifacts, queue, history }) =>
    JSON.stringify({ rows, live, draft, artifacts, queue, history });
  const runScenario = async (listener) => {
    const { chat } = await openChat(t, createHistory(2));
    chat.subscribe(listener);
    chat.draft.attach(createFile());
    const stream = startTurn(chat, 'q');
    stream.push({ type: 'token', text: 'a' });
    stream.push({ type: 'token', text: 'b' });
    stream.push({ type: 'tool', name: 'write_file', args: { path: 'a.md' } });
    stream.push({
      type: 'done',
      rows: [...createHistory(2), createUserRow('q'), createFileWriteRow('a.md'), createAssistantRow('ab')],
    });
    chat.ticket('rewrite').commit({ rows: createHistory(1, 'other') });
  };
  const [serializedViews, retainedViews] = [[], []];
  await runScenario((view) => serializedViews.push(serializeView(view)));
  await runScenario((view) => retainedViews.push(view));
  const removeIds = (text) => text.replace(/"id":"\w+\.\d+"/g, '');
  assert.ok(retainedViews.length >= 9);
  assert.deepEqual(retainedViews.map(serializeView).map(removeIds), serializedViews.map(removeIds));
});

test('a batch notifies subscribers once, and unsubscribing ends it', async (t) => {
  const { core, chat } = await openChat(t);
  const draftTexts = [];
  const unsubscribe = chat.subscribe((view) => draftTexts.push(view.draft.text));
  core.batch(() => {
    chat.draft.edit('a');
    chat.draft.edit('ab');
  });
  chat.rename('b');
  unsubscribe();
  chat.draft.edit('abc');
  assert.deepEqual(draftTexts, ['ab', 'ab']);
});

test('a listener may call the core', async (t) => {
  const { chat } = await openChat(t);
  chat.subscribe((view) => view.draft.text === 'go' && chat.send().accepted({ streamId: 'r1' }));
  chat.draft.edit('go');
  assert.deepEqual([getRowTexts(chat)[0], chat.view.draft.text, chat.view.busy], ['go', '', true]);
});

test("a listener's error reaches neither the caller nor other listeners", async (t) => {
  const { chat } = await openChat(t);
  const microtask = t.mock.method(globalThis, 'queueMicrotask', () => {});
  const draftTexts = [];
  chat.subscribe(() => {
    throw new Error('paint failed');
  });
  chat.subscribe((view) => draftTexts.push(view.draft.text));
  chat.draft.edit('a');
  microtask.mock.restore();
  assert.deepEqual(draftTexts, ['a']);
  assert.throws(microtask.mock.calls[0].arguments[0], /paint failed/);
});
