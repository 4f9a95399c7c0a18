import assert from 'node:assert/strict';
import { test } from 'node:test';
import { connect } from 'turnkeep/backend';
import { createHttpError, FakeServer } from './fake-server.mjs';
import {
  createHistory,
  getTexts,
  matchError,
  openIdleChat,
  startCore,
  startTurn,
  submitDraft,
  waitUntil,
} from './helpers.mjs';

const question = { id: 'q', text: 'Which?', choices: ['A', 'B'], data: { more: 1 } };

async function openWithQuestion(t) {
  const server = new FakeServer({ a: [] });
  const core = await startCore(t);
  connect(core, server.backend);
  const chat = core.open('a');
  await waitUntil(() => chat.view.history.loaded);
  chat.ticket('background').commit({ questions: [question] });
  return { server, chat };
}

test('an interaction is answered once, and an older list does not bring it back', async (t) => {
  const { server, chat } = await openWithQuestion(t);
  assert.deepEqual(chat.view.interactions, [{ ...question, kind: 'question', state: 'pending' }]);
  const olderRead = chat.ticket('background');
  const answering = chat.respond('q', 'A');
  assert.equal(chat.view.interactions[0].state, 'submitting');
  await assert.rejects(chat.respond('q', 'B'), matchError('spent', /has been answered/));
  await answering;
  olderRead.commit({ questions: [question] });
  await assert.rejects(chat.respond('q', 'B'), matchError('spent', /has been answered/));
  await assert.rejects(chat.respond('other', 'B'), matchError('bad-input', /no interaction with id "other"/));
  assert.deepEqual([chat.view.interactions, server.calls.respond.map((args) => args[2])], [[], ['A']]);
});

test('a failed answer is pending again, and its text outlives the question', async (t) => {
  const { server, chat } = await openWithQuestion(t);
  chat.inputs.edit('q', 'Neither');
  server.failNext('respond', createHttpError(500));
  await assert.rejects(chat.respond('q', 'Neither'), /HTTP 500/);
  assert.deepEqual(
    [chat.view.interactions[0].state, chat.view.inputs],
    ['pending', [{ target: 'q', text: 'Neither' }]],
  );
  chat.draft.edit('typing');
  chat.ticket('background').commit({ questions: [] });
  assert.deepEqual(
    [chat.view.inputs, chat.view.draft.text, getTexts(chat.view.unsent)],
    [[], 'typing', ['Neither']],
  );
});

test('the queue holds while an interaction waits', async (t) => {
  const { server, chat } = await openWithQuestion(t);
  const rewrite = chat.ticket('rewrite');
  submitDraft(chat, 'queued');
  rewrite.commit();
  await chat.export();
  assert.deepEqual([getTexts(chat.view.queue), server.prompts], [['queued'], []]);
  await chat.respond('q', 'A');
  await waitUntil(() => server.prompts.length);
});

test('Send now takes the text that is being edited', async (t) => {
  const { server, chat } = await openWithQuestion(t);
  server.startTurn('a', 'running');
  chat.load();
  await waitUntil(() => chat.view.busy);
  submitDraft(chat, 'queued');
  const [{ id }] = chat.view.queue;
  chat.inputs.edit(id, 'corrected');
  chat.outbox.sendNow(id);
  await waitUntil(() => server.prompts.length);
  assert.deepEqual([server.prompts, chat.view.inputs], [['corrected'], []]);
});

test('only a changed edit returns when its prompt is gone', async (t) => {
  const rows = createHistory(4);
  const { chat } = await openIdleChat(t, rows);
  const [first, answer, second] = chat.view.rows;
  assert.throws(() => chat.inputs.edit(answer.key, 'x'), matchError('bad-input', /no stored prompt has key/));
  assert.throws(
    () => chat.inputs.edit('nothing', 'x'),
    matchError('bad-input', /no queued message or question/),
  );
  chat.inputs.edit(first.key, first.message.content);
  chat.inputs.edit(second.key, 'reworded');
  chat.ticket().commit({ rows: [] });
  chat.ticket().commit({ rows: [] });
  assert.deepEqual([chat.view.inputs, chat.view.draft.text, chat.view.unsent], [[], 'reworded', []]);
});

test("the running turn's task list replaces the stored one, and an older read does not undo that", async (t) => {
  const { chat } = await openIdleChat(t);
  chat.ticket().commit({ todos: [{ content: 'stored' }] });
  const stream = startTurn(chat, 'plan');
  const olderRead = chat.ticket();
  stream.push({ type: 'todos', seq: 1, todos: [{ content: 'live' }] });
  stream.push({ type: 'token', seq: 2, text: 'planned' });
  stream.push({
    type: 'done',
    seq: 3,
    rows: [
      { role: 'user', content: 'plan' },
      { role: 'assistant', content: 'planned' },
    ],
  });
  olderRead.commit({ todos: [{ content: 'stored' }] });
  assert.deepEqual(chat.view.todos, [{ content: 'live' }]);
  assert.throws(() => chat.ticket().commit({ todos: 'none' }), matchError('bad-input', /must be an array/));
});
