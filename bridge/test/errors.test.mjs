import assert from 'node:assert/strict';
import { test } from 'node:test';
import { connect } from 'turnkeep/backend';
import { statusOf } from 'turnkeep/inspect';
import { agentEvent, rowsOf, webuiEvent } from 'turnkeep/wire';
import {
  createAssistantRow,
  createFile,
  createFileWriteRow,
  createHistory,
  createUserRow,
  getArtifactPaths,
  getRowTexts,
  matchError,
  openChat,
  startTurn,
} from './helpers.mjs';

const getCounts = (core) => ({ ...statusOf(core), memoryBytes: 0 });

test('an invalid call names its cause and changes nothing', async (t) => {
  const { core, chat } = await openChat(t, createHistory(2));
  const stream = startTurn(chat, 'q');
  const ticket = chat.ticket();
  const send = chat.hold({ text: 'held' });
  const invalidCalls = [
    [() => core.open(7), /id must be a string/],
    [() => core.open('b', { rows: 'few' }), /rows must be a number/],
    [() => connect(core, { read() {} }), /needs a start function/],
    [() => core.setOnline('yes'), /online must be a boolean/],
    [() => core.switchProfile(1), /profile must be a string/],
    [() => chat.subscribe(), /must be a function/],
    [() => chat.ticket('soon'), /kind must be one of/],
    [() => chat.draft.edit(), /must be a string/],
    [() => chat.draft.attach({ name: 'a' }), /must be a File/],
    [() => chat.draft.attach(new Blob([])), /must be a File/],
    [() => chat.hold({ text: 1, files: [createFile()] }), /text must be a string/],
    [() => chat.hold({ files: createFile() }), /must be a File/],
    [() => chat.send(), /nothing to send/, 'empty'],
    [() => chat.note('text'), /must be an object/],
    [() => chat.rename(''), /target cannot be the empty id/],
    [() => chat.stream(1), /must be a string/],
    [() => chat.outbox.discard('none'), /./, 'spent'],
    [() => ticket.commit('rows'), /must be an object/],
    [() => ticket.commit({ rows: {} }), /rows must be an array/],
    [() => ticket.commit({ rows: [], offset: 1.5 }), /offset must be a whole number/],
    [() => ticket.commit({ rows: [], offset: -1 }), /negative/],
    [() => ticket.commit({ rows: createHistory(3), offset: 0, total: 2 }), /past its total of 2/],
    [() => ticket.commit({ rows: [], offset: 0, total: 1_000_001 }), /1000000 rows/, 'limit'],
    [() => send.accepted({}), /needs its stream id/],
    [() => send.accepted({ streamId: 'r2', startedAt: 'now' }), /startedAt must be a number/],
    [() => stream.push(), /needs a type/],
    [() => stream.push({ type: 'tokn' }), /must be one of/],
    [() => stream.push({ type: 'token', text: 1 }), /text must be a string/],
    [
      () => stream.push({ type: 'token', seq: -1, text: 'a' }),
      /seq is -1; expected a number that is not negative/,
    ],
    [() => stream.push({ type: 'done', rows: 'all' }), /must be an array/],
    [() => stream.push({ type: 'done', rows: [], offset: '0' }), /offset must be a number/],
    [() => stream.push({ type: 'done', rows: [], workspace: 1 }), /workspace must be a string/],
    [() => stream.push({ type: 'done', rows: createHistory(3), offset: 0, total: 2 }), /past its total of 2/],
  ];
  const [view, status] = [chat.view, getCounts(core)];
  for (const [call, message, code = 'bad-input'] of invalidCalls) {
    assert.throws(call, matchError(code, message), `${call}`);
    assert.equal(chat.view, view, `${call}`);
    assert.deepEqual(getCounts(core), status, `${call}`);
  }
  assert.equal(ticket.commit({ rows: createHistory(2) }).visible, true);
  send.failed();
  assert.equal(chat.view.draft.text, 'held');
});

test('a ticket is spent once', async (t) => {
  const { chat } = await openChat(t);
  const outcomes = [
    (ticket) => ticket.commit({ rows: createHistory(2) }),
    (ticket) => ticket.fail(new Error('down')),
  ];
  for (const first of outcomes) {
    const ticket = chat.ticket();
    first(ticket);
    const { view } = chat;
    for (const second of outcomes)
      assert.throws(() => second(ticket), matchError('spent', /ticket is already spent/));
    assert.equal(chat.view, view);
  }
});

test('a send has one outcome', async (t) => {
  const outcomes = [
    (send) => send.accepted({ streamId: 'r1' }),
    (send) => send.failed(new Error('refused')),
    (send) => send.failed(new TypeError('lost')),
    (send) => send.submit(),
    (send) => send.discard(),
  ];
  for (const first of outcomes) {
    const { chat } = await openChat(t);
    const send = chat.hold({ text: 'q' });
    first(send);
    const { view } = chat;
    for (const second of outcomes)
      assert.throws(() => second(send), matchError('spent', /already has its outcome/));
    await assert.rejects(send.post(), matchError('spent', /outcome/));
    assert.equal(chat.view, view);
  }
});

test('work that outlives its conversation ends without an error', async (t) => {
  const { chat } = await openChat(t);
  const [ticket, send] = [chat.ticket(), chat.hold({ text: 'q' })];
  chat.delete();
  await assert.rejects(send.post(), matchError('spent', /./));
  send.failed(new Error('gone'));
  assert.equal(ticket.commit({ rows: createHistory(2) }).verdict, 'stale');
  assert.deepEqual([getRowTexts(chat), chat.view.draft.text], [[], '']);
});

test('malformed rows keep their indexes, and cost no other row its files', async (t) => {
  const createCallRow = (args) =>
    createAssistantRow(null, { tool_calls: [null, { function: { name: 'write_file', arguments: args } }] });
  const malformedRows = [
    ...[null, undefined, 7, 'text', [], {}],
    ...[7, true, {}, [null, 'a', { type: 'image' }, { text: 1 }]].map((content) => createUserRow(content)),
    ...['{"path":', '[]', 'null', '', 7, null, '['.repeat(100_000)].map(createCallRow),
    { role: 9, id: 'x', timestamp: 'noon', tool_calls: 'none', tool_call_id: {} },
    { role: 'assistant', timestamp: Infinity, tool_calls: [{ function: null }, { function: 'f' }] },
  ];
  const { chat } = await openChat(t);
  chat.ticket().commit(
    rowsOf({
      messages: [...malformedRows, createFileWriteRow('a.md')],
      tool_calls: [null, { assistant_msg_idx: 'x' }],
    }),
  );
  assert.deepEqual(
    chat.view.rows.map((row) => row.index),
    [...malformedRows.keys(), malformedRows.length],
  );
  assert.deepEqual(getArtifactPaths(chat), ['a.md']);
});

test('an event that a dialect does not know only moves the cursor', async (t) => {
  const dialects = [
    [(name, seq, data) => webuiEvent({ name, id: `r1:${seq}`, data }), 'token', 'tool'],
    [
      (name, seq, data) => agentEvent({ name, id: '', data: { ...data, seq } }),
      'assistant.delta',
      'tool.started',
    ],
  ];
  for (const [map, token, tool] of dialects) {
    const { chat } = await openChat(t);
    const stream = startTurn(chat, 'q');
    const frames = [
      ['new.thing', { text: 'no' }],
      [token, { text: 7, delta: 7 }],
      [tool, { args: '{"a' }],
      [token, { text: 'a', delta: 'a' }],
    ];
    for (const [i, [name, data]] of frames.entries())
      assert.equal(stream.push(map(name, i + 1, data)), 'applied');
    assert.equal(chat.view.live.text, 'a');
  }
});

test('input past a limit is refused, and what was there stays', async (t) => {
  const { core, chat } = await openChat(t, createHistory(2));
  chat.draft.edit('kept');
  assert.throws(
    () => chat.draft.edit('x'.repeat(2 ** 25 + 1)),
    matchError('limit', /33554432 bytes in a draft/),
  );
  const ticket = chat.ticket();
  assert.throws(() => ticket.commit({ rows: Array(1_000_001) }), matchError('limit', /1000000 rows/));
  assert.throws(
    () => ticket.commit({ rows: [createUserRow('x'.repeat(2 ** 28 + 1))] }),
    matchError('too-large', /256 MB/),
  );
  for (let i = 0; i < 1000; i++) chat.draft.attach(createFile(`${i}`));
  assert.throws(() => chat.draft.attach(createFile()), matchError('limit', /1000 files/));
  assert.deepEqual([chat.view.draft.text, getRowTexts(chat).length, statusOf(core).files], ['kept', 2, 1000]);
});

test('an oversize text is refused before the module grows for it', async (t) => {
  const { core, chat } = await openChat(t);
  chat.hold({ text: 'queued' }).submit();
  const [{ id }] = chat.view.queue;
  const { memoryBytes } = statusOf(core);
  for (const text of ['x'.repeat(200e6), '語'.repeat(12e6)]) {
    for (const call of [
      () => chat.draft.edit(text),
      () => chat.draft.edit('short', text),
      () => chat.hold({ text }),
      () => chat.outbox.edit(id, text),
      () => chat.outbox.combine([id], text),
    ]) {
      assert.throws(call, matchError('limit', /33554432 bytes in a draft/), `${call}`);
    }
  }
  assert.equal(statusOf(core).memoryBytes, memoryBytes);
});

test('a draft of exactly the limit is accepted', async (t) => {
  const { chat } = await openChat(t);
  chat.draft.edit('é'.repeat(2 ** 24));
  assert.equal(chat.view.draft.text.length, 2 ** 24);
});
