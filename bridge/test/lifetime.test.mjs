import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { test } from 'node:test';
import { setImmediate as nextTask } from 'node:timers/promises';
import { setFlagsFromString } from 'node:v8';
import { runInNewContext } from 'node:vm';
import { connect } from 'turnkeep/backend';
import { statusOf } from 'turnkeep/inspect';
import { FakeServer } from './fake-server.mjs';
import {
  createAssistantRow,
  createFile,
  createFileWriteRow,
  createHistory,
  createUserRow,
  getArtifactPaths,
  getRowTexts,
  getTexts,
  matchError,
  openChat,
  startCore,
  startTurn,
  submitDraft,
  waitUntil,
} from './helpers.mjs';

setFlagsFromString('--expose-gc');
const collectGarbage = runInNewContext('gc');

/** Runs `step` `count` times, and checks that the last four fifths of them retained no memory. */
async function assertConstantMemory(core, count, step) {
  const measureMemory = async (from, to) => {
    for (let i = from; i < to; i++) await step(i);
    await nextTask();
    collectGarbage();
    const { decisions, memoryBytes, ...counts } = statusOf(core);
    return { counts, memoryBytes, heapBytes: process.memoryUsage().heapUsed };
  };
  const early = await measureMemory(0, count / 5);
  const late = await measureMemory(count / 5, count);
  assert.deepEqual(late.counts, early.counts);
  assert.ok(
    late.memoryBytes <= early.memoryBytes + 2 ** 22,
    `module: ${early.memoryBytes} to ${late.memoryBytes}`,
  );
  assert.ok(late.heapBytes <= early.heapBytes + 2 ** 20, `heap: ${early.heapBytes} to ${late.heapBytes}`);
}

test('memory is flat over 10,000 switches', async (t) => {
  const core = await startCore(t);
  connect(core, {
    ...new FakeServer().backend,
    read: async () => ({ rows: createHistory(30), running: null }),
  });
  await assertConstantMemory(core, 10_000, async (i) => {
    const chat = core.open(`conversation ${i}`);
    const unsubscribe = chat.subscribe((view) => view.rows);
    await waitUntil(() => chat.view.history.loaded);
    unsubscribe();
  });
});

test('memory is flat over 1,000 turns, and their files and rows are released', async (t) => {
  const { core, chat } = await openChat(t);
  const weakReferences = [];
  await assertConstantMemory(core, 1000, async (i) => {
    const [attached, rows] = [
      createFile(),
      [createUserRow(`q ${i}`), createAssistantRow('token '.repeat(1000))],
    ];
    chat.draft.attach(attached);
    const stream = startTurn(chat, `q ${i}`, `r${i}`);
    for (let seq = 1; seq <= 20; seq++) stream.push({ type: 'token', seq, text: 'token '.repeat(50) });
    if (i === 500)
      weakReferences.push(
        ...[attached, rows[1], chat.view.rows[1].message].map((value) => new WeakRef(value)),
      );
    stream.push({ type: 'done', rows });
    chat.ticket('rewrite').commit({ rows: [] });
    await nextTask();
  });
  assert.deepEqual(
    weakReferences.map((ref) => ref.deref()),
    [undefined, undefined, undefined],
  );
  assert.deepEqual([statusOf(core).files, statusOf(core).turns], [0, 0]);
});

/** Returns a function that overwrites the memory of the newest instance, so that its next call really traps. */
function mockInstances(t) {
  const constructorMock = t.mock.method(WebAssembly, 'Instance');
  return () => new Uint8Array(constructorMock.mock.calls.at(-1).result.exports.mem.buffer).fill(0xff);
}

test('after a trap the core restarts with nothing lost', async (t) => {
  const corruptMemory = mockInstances(t);
  const rows = [createUserRow('q'), createFileWriteRow('a.md')];
  const { core, chat } = await openChat(t, rows);
  const [queued, attached] = [createFile('queued'), createFile('attached')];
  const stream = startTurn(chat, 'running');
  stream.push({ type: 'token', seq: 1, text: 'half' });
  submitDraft(chat, 'waits', queued);
  chat.note(createUserRow('/cost'), '/cost');
  await nextTask();
  core.chat('b').draft.edit('in custody');
  core.chat('b').hold();
  chat.draft.edit('just typed');
  chat.draft.attach(attached);
  const ticket = chat.ticket();
  const views = [];
  chat.subscribe((view) => views.push(view));

  corruptMemory();
  assert.throws(() => chat.load(), matchError('trap', /module failed/));

  assert.deepEqual(core.problems, ['trap']);
  assert.deepEqual(views, [chat.view]);
  assert.deepEqual(getRowTexts(chat), ['q', '', 'running', 'half', '/cost']);
  assert.equal(chat.view.rows[0].message, rows[0]);
  assert.deepEqual(
    [getArtifactPaths(chat), getTexts(chat.view.queue), chat.view.draft.text],
    [['a.md'], ['waits'], 'just typed'],
  );
  assert.ok(chat.view.queue[0].files[0] === queued && chat.view.draft.files[0] === attached);
  assert.equal(ticket.commit({ rows: [] }).verdict, 'stale');
  assert.equal(stream.push({ type: 'token', seq: 2, text: ' more' }), 'applied');
  assert.equal(chat.view.live.text, 'half more');
  await waitUntil(() => core.chat('b').view.draft.text === 'in custody');
});

test('a trap in mid-send and in mid-answer sends once and loses no token', async (t) => {
  const corruptMemory = mockInstances(t);
  const server = new FakeServer({ a: [] });
  const core = await startCore(t);
  connect(core, server.backend);
  const chat = core.open('a');
  const causeTrap = () => {
    corruptMemory();
    assert.throws(() => statusOf(core), matchError('trap', /./));
  };
  const release = server.holdNext('start');
  submitDraft(chat, 'q');
  await waitUntil(() => server.prompts.length);
  causeTrap();
  release();
  await waitUntil(() => server.calls.follow.length);
  for (const text of 'abc') server.emitEvent('r1', { type: 'token', text });
  causeTrap();
  server.emitEvent('r1', { type: 'token', text: 'd' });
  await waitUntil(() => chat.view.live?.text === 'abcd');
  assert.deepEqual([getRowTexts(chat), server.prompts], [['q', 'abcd'], ['q']]);
});

test('an idle core lets Node exit, and adds no global', () => {
  const script = `
    const before = Reflect.ownKeys(globalThis);
    const { createCore } = await import('turnkeep');
    await import('turnkeep/wire');
    const chat = (await createCore()).open('a');
    chat.draft.edit('text');
    chat.note({}, '/waits ten minutes');
    chat.stream('r1').push({ type: 'token', text: 'a' });
    // Node adds a symbol of its own when Response is first used.
    const added = Reflect.ownKeys(globalThis).filter((key) => !before.includes(key) && !String(key).includes('undici'));
    console.log(added);`;
  const options = { cwd: import.meta.dirname, encoding: 'utf8', timeout: 60_000 };
  assert.equal(execFileSync(process.execPath, ['--input-type=module', '-e', script], options), '[]\n');
});

for (const [name, draft] of [
  ['only rows', ''],
  ['a draft', 'kept'],
]) {
  test(`an evicted transcript leaves the heap while a handle exists, in a conversation with ${name}`, async (t) => {
    const core = await startCore(t);
    const chat = core.open('evicted');
    const ticket = chat.ticket();
    ticket.commit({ rows: createHistory(4) });
    chat.draft.edit(draft);
    const message = new WeakRef(chat.view.rows[0].message);
    for (let i = 0; i < 20; i++)
      core
        .open(`other ${i}`)
        .ticket()
        .commit({ rows: createHistory(2) });
    // A WeakRef holds its target until the task ends.
    await nextTask();
    collectGarbage();
    assert.equal(message.deref(), undefined);
    assert.deepEqual([chat.view.rows, chat.view.draft.text], [[], draft]);
    assert.throws(() => ticket.commit(), matchError('spent', /ticket/));
  });
}
