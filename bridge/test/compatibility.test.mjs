// Programs written from the API docs of release 0.1.0. They must keep working without a change, so this file
// uses only what those docs name, and no shared helper.
import assert from 'node:assert/strict';
import { once } from 'node:events';
import { readFile } from 'node:fs/promises';
import { createServer } from 'node:http';
import { test } from 'node:test';
import { setTimeout as sleep } from 'node:timers/promises';
import { fileURLToPath } from 'node:url';
import { createCore, TurnkeepError, textOf } from 'turnkeep';
import { connect, sharedRead } from 'turnkeep/backend';
import { statusOf, trace } from 'turnkeep/inspect';
import { lineageOf } from 'turnkeep/lineage';
import { agentBackend, agentEvent, readFrames, resultOf, webuiBackend, webuiEvent } from 'turnkeep/wire';

const moduleUrl = new URL(import.meta.resolve('turnkeep/turnkeep.wasm'));
const moduleBytes = await readFile(moduleUrl);
const compiledModule = await WebAssembly.compile(moduleBytes);

const createRows = (...contents) =>
  contents.map((content, index) => ({ role: index % 2 ? 'assistant' : 'user', content }));
const createError = (status) => Object.assign(new Error(`HTTP ${status}`), { status });
const describeRows = (chat) => chat.view.rows.map((row) => `${row.status} ${textOf(row.message.content)}`);
const getTexts = (items) => items.map((item) => item.text);
const hasCode = (code) => (error) => error instanceof TurnkeepError && error.code === code;

async function waitUntil(isTrue) {
  for (let attempt = 0; !isTrue(); attempt++) {
    assert.ok(attempt < 6000, `condition not met: ${isTrue}`);
    await sleep(5);
  }
}

async function startCore(t, options) {
  const core = await createCore({ module: compiledModule, ...options });
  t.after(() => core.close());
  return core;
}

async function openEmptyChat(t) {
  const core = await startCore(t);
  const chat = core.open('a1');
  chat.ticket().commit({ rows: [], running: null });
  return { core, chat };
}

test('createCore takes every documented option', async (t) => {
  const sources = [undefined, moduleUrl, fileURLToPath(moduleUrl), new Response(moduleBytes), moduleBytes];
  for (const module of sources) {
    const core = await startCore(t, {
      module,
      profile: Promise.resolve('work'),
      storage: false,
      onProblem() {},
    });
    assert.equal(core.open().id, '');
  }
  await assert.rejects(createCore({ module: new Uint8Array(8) }), hasCode('load'));
});

test('the calls of the core, and the fields of a view', async (t) => {
  const core = await startCore(t, { profile: 'work' });
  const chat = core.open('a1', { rows: 30 });
  const { rows, live, draft, queue, unsent, artifacts, busy } = chat.view;
  assert.deepEqual(
    [rows, live, draft, queue, unsent, artifacts, busy],
    [[], null, { text: '', files: [], missing: [] }, [], [], { items: [], complete: false }, false],
  );
  const views = [];
  const { subscribe } = chat;
  const unsubscribe = subscribe((view) => views.push(view));
  core.batch(() => {
    chat.ticket().commit({ rows: createRows('q', 'a'), offset: 2, total: 4, workspace: '/w' });
    chat.draft.edit('typed');
  });
  unsubscribe();
  assert.ok(views.length === 1 && views[0] === core.chat('a1').view);
  assert.deepEqual(chat.view.history, {
    offset: 2,
    total: 4,
    loaded: true,
    loading: false,
    complete: false,
    error: '',
    workspace: '/w',
  });
  assert.deepEqual(
    chat.view.rows.map((row) => row.index),
    [2, 3],
  );
  await core.switchProfile('home');
  assert.equal(core.open('a1').view.draft.text, '');
  core.chat('a1').draft.edit('private');
  await core.signOut();
  assert.equal(core.open('a1').view.draft.text, '');
});

test('tickets, verdicts, results, export and shared reads', async (t) => {
  const { core, chat } = await openEmptyChat(t);
  const overlapping = chat.ticket();
  chat.ticket('rewrite').commit({ rows: createRows('q', 'a') });
  assert.equal(overlapping.commit({ rows: [] }).verdict, 'stale');
  assert.throws(() => overlapping.fail(new Error('late')), hasCode('spent'));
  assert.deepEqual(chat.ticket().fail(createError(500)), {
    verdict: 'applied',
    visible: true,
    current: true,
  });

  const early = chat.ticket('background');
  const rows = createRows('q', 'a', 'more', [{ type: 'text', text: 'written' }]);
  const toolCalls = [[], [], [], [{ name: 'write_file', args: { path: '/w/a.md' } }]];
  const reads = [1, 2].map((n) =>
    sharedRead(core, chat, 'all', async () =>
      n === 1 ? { rows, toolCalls, workspace: '/w' } : assert.fail(),
    ),
  );
  await Promise.all(reads);
  assert.equal(early.commit({ rows: rows.slice(0, 2), offset: 0, total: 2 }).verdict, 'rebased');
  assert.deepEqual(await chat.export(), rows);
  assert.deepEqual(
    chat.view.artifacts.items.map((item) => item.path),
    ['a.md'],
  );

  chat.ticket().commit({
    running: { streamId: 'r9', prompt: 'elsewhere', attachments: ['a.txt'], startedAt: 50 },
    draft: { text: 'from the server', files: [{ name: 'b.txt' }] },
  });
  const { busy, live, draft } = chat.view;
  assert.deepEqual([busy, live.streamId, live.startedAt], [true, 'r9', 50]);
  assert.deepEqual([draft.text, draft.missing], ['from the server', ['b.txt']]);
});

test('a page that makes its own requests sends and streams', async (t) => {
  const { chat } = await openEmptyChat(t);
  const [file, removed] = [new File(['1'], 'a.txt'), new File(['2'], 'b.txt')];
  chat.draft.edit('read');
  chat.draft.edit('read this', 'read');
  for (const each of [file, removed]) chat.draft.attach(each);
  chat.draft.detach(removed);
  const send = chat.hold();
  assert.deepEqual([send.text, send.files], ['read this', [file]]);
  assert.deepEqual(await send.upload(async ({ name }) => ({ path: name })), [{ path: 'a.txt' }]);
  await send.post('read this');
  assert.deepEqual(describeRows(chat), ['sending read this']);
  send.accepted({ streamId: 'r1', startedAt: 100, turnId: 't1' });

  const { push } = chat.stream('r1');
  const events = [
    { type: 'reasoning', text: 'hm' },
    { type: 'token', text: 'First' },
    { type: 'interim' },
    { type: 'tool', id: 'c1', name: 'read_file', args: { path: 'a.txt' } },
    { type: 'toolDone', id: 'c1', name: 'read_file', text: '1', failed: false },
    { type: 'other', renamed: 'a2' },
    { type: 'reply', text: 'Second' },
  ];
  for (const [index, event] of events.entries()) assert.equal(push({ ...event, seq: index + 1 }), 'applied');
  assert.deepEqual([push({ type: 'token', seq: 1 }), push({ type: 'token', seq: 99 })], ['stale', 'gap']);
  assert.deepEqual([chat.id, chat.view.live.text], ['a2', 'FirstSecond']);
  assert.deepEqual(
    chat.view.rows[1].message.segments.map((part) => part.kind),
    ['reasoning', 'text', 'tool', 'text'],
  );
  const [{ key, message }] = chat.view.rows;
  message.starred = true;
  push({
    type: 'done',
    rows: [
      { role: 'user', content: 'read this', timestamp: 100 },
      { role: 'assistant', content: 'FirstSecond' },
    ],
  });
  assert.deepEqual(
    [chat.view.rows[0].key, chat.view.rows[0].status, chat.view.rows[0].message.starred],
    [key, 'stored', true],
  );
});

for (const [ending, expected] of [
  [{ type: 'done', messages: [{ role: 'assistant', content: 'whole' }] }, ['whole', 'done', '']],
  [{ type: 'stopped' }, ['half', 'stopped', '']],
  [{ type: 'failed', text: 'reason' }, ['half', 'failed', 'reason']],
]) {
  test(`a turn ends with ${ending.type}`, async (t) => {
    const { chat } = await openEmptyChat(t);
    chat.draft.edit('q');
    chat.send().accepted({ streamId: 'r1' });
    chat.stream('r1').push({ type: 'token', text: 'half' });
    chat.stream('r1').push(ending);
    const answer = chat.view.rows[1];
    assert.deepEqual(
      [answer.status, answer.message.content, answer.ending, answer.error],
      ['pending', ...expected],
    );
  });
}

for (const [error, list] of [
  [createError(409), 'queue'],
  [{ unsent: true }, 'queue'],
  [createError(502), 'unsent'],
  [createError(504), 'unsent'],
  [new TypeError('fetch failed'), 'unsent'],
  [createError(400), 'draft'],
  [undefined, 'draft'],
]) {
  test(`after failed(${JSON.stringify(error)}) and a read, the message is in view.${list}`, async (t) => {
    const { chat } = await openEmptyChat(t);
    chat.draft.edit('q');
    chat.send().failed(error);
    chat.ticket().commit({ rows: [], running: null });
    assert.deepEqual(getTexts([chat.view[list]].flat()), ['q']);
  });
}

test('notes, commands, ids and errors', async (t) => {
  const { core, chat } = await openEmptyChat(t);
  assert.throws(() => chat.send(), hasCode('empty'));
  assert.throws(() => chat.draft.edit(1), hasCode('bad-input'));
  assert.throws(() => chat.draft.edit('x'.repeat(2 ** 25 + 1)), hasCode('limit'));
  chat.hold({ text: '/cost', files: [] }).discard();
  const plain = chat.note({ role: 'system', content: 'note' });
  const login = chat.note({ role: 'user', content: '/login' }, '/login');
  chat.note({ role: 'user', content: '/cost' }, '/cost');
  chat.answered(login, 'interaction-required');
  chat.observe({
    agent: '',
    session: '',
    restarted: false,
    records: [{ id: '1', text: '/cost', state: 'result-observed' }],
  });
  chat.removeNote(plain);
  assert.deepEqual(
    chat.view.rows.map((row) => [row.status, row.outcome]),
    [
      ['local', 'interaction-required'],
      ['local', 'result-observed'],
    ],
  );
  assert.equal(chat.view.rows[0].id, login);
  chat.removeNote();
  chat.draft.edit('follows');
  chat.rename('a2');
  assert.deepEqual([core.chat('a2').view.draft.text, chat.view.rows], ['follows', []]);
  chat.delete();
  assert.equal(core.chat('a2').view.draft.text, '');
});

test('a backend reads pages, sends, queues, stops and saves drafts', async (t) => {
  const problems = [];
  const core = await startCore(t, { onProblem: ({ code, error }) => problems.push([code, error.message]) });
  const stored = { long: createRows(...Array.from({ length: 100 }, (_, index) => `row ${index}`)) };
  const [starts, drafts, links] = [[], [], []];
  let running = null;
  const endTurn = (type) => {
    stored.new.push({ role: 'user', content: running.prompt }, { role: 'assistant', content: 'answer' });
    running = null;
    links.at(-1).push({ type });
  };
  connect(core, {
    async read(id, { limit, before }) {
      const end = before || stored[id].length;
      const offset = limit ? Math.max(end - limit, 0) : 0;
      return { rows: stored[id].slice(offset, end), offset, total: stored[id].length, running, draft: {} };
    },
    async create() {
      stored.new = [];
      return 'new';
    },
    upload: async (id, file) => `${id}/${file.name}`,
    wireText: (text, uploads) => [text, ...uploads].join(' '),
    intercept(_id, send) {
      if (send.text === '/command') send.discard();
      return send.text === '/command';
    },
    async start(id, message) {
      if (message.text === 'refused') throw createError(400);
      running = { streamId: `r${starts.push([id, message])}`, prompt: message.text };
      return { streamId: running.streamId };
    },
    follow: (_id, link) =>
      new Promise((resolve) => links.push(link) && link.signal.addEventListener('abort', resolve)),
    cancel: async () => endTurn('stopped'),
    saveDraft: async (id, draft) => drafts.push([id, draft.text]),
  });

  const long = core.open('long');
  await waitUntil(() => long.view.history.loaded);
  const { offset } = long.view.history;
  long.load('older');
  await waitUntil(() => long.view.history.offset < offset);
  long.showArtifacts(true);
  await waitUntil(() => long.view.artifacts.complete);
  long.load('start');
  stored.long.push(...createRows('new', 'rows'));
  long.load('newest');
  await waitUntil(() => long.view.rows.length === 102);

  const chat = core.open();
  core.setOnline(false);
  chat.hold({ text: 'one', files: [new File([''], 'a.txt')] }).submit({ model: 'm' });
  for (const text of ['two', 'three', '/command', 'restored', 'discarded']) chat.hold({ text }).submit();
  const [first, two, three, command, restored, discarded] = chat.view.queue;
  assert.deepEqual([first.options, first.paused, starts], [{ model: 'm' }, false, []]);
  chat.outbox.edit(two.id, 'second');
  chat.outbox.move(command.id, 1);
  chat.outbox.restore(restored.id);
  chat.outbox.discard(discarded.id);
  assert.deepEqual(getTexts(chat.view.queue), ['one', '/command', 'second', 'three']);
  core.setOnline(true);
  await waitUntil(() => links.length === 1);
  assert.deepEqual(starts, [
    ['new', { text: 'one new/a.txt', uploads: ['new/a.txt'], options: { model: 'm' } }],
  ]);
  assert.deepEqual([links[0].streamId, links[0].after], ['r1', 0]);
  chat.outbox.sendNow(three.id);
  await waitUntil(() => links.length === 2);
  chat.stop();
  await waitUntil(() => !chat.view.busy && chat.view.queue[0].paused);
  chat.outbox.resume();
  await waitUntil(() => links.length === 3);
  endTurn('done');
  await waitUntil(() => chat.view.history.total === 6 && drafts.length);
  assert.deepEqual(
    starts.map(([, message]) => message.text),
    ['one new/a.txt', 'three', 'second'],
  );
  assert.deepEqual(drafts.at(-1), ['new', 'restored']);
  chat.hold().discard();
  chat.hold({ text: 'refused' }).submit();
  await waitUntil(() => problems.length);
  assert.deepEqual([problems, chat.view.draft.text], [[['send', 'HTTP 400']], 'refused']);
});

const formatFrames = (frames) =>
  frames
    .map(
      ([name, data], index) =>
        `id: r1:${index + 1}\nevent: ${name}\ndata: ${JSON.stringify({ ...data, seq: index + 1 })}\n\n`,
    )
    .join('');

const HERMES_BACKENDS = {
  webuiBackend: {
    createBackend: webuiBackend,
    createRoutes: (messages) => ({
      '/api/session': () => ({ session: { session_id: 'a1', messages } }),
      '/api/session/draft': () => ({}),
      '/api/chat/start': () => ({ stream_id: 'r1' }),
      '/api/chat/stream': () => {
        messages.push(...createRows('q', 'Hi'));
        return formatFrames([
          ['token', { text: 'Hi' }],
          ['done', { session: { session_id: 'a1', messages } }],
          ['stream_end', {}],
        ]);
      },
    }),
  },
  agentBackend: {
    createBackend: agentBackend,
    createRoutes: (messages) => ({
      '/api/sessions/a1/messages': () => ({ session_id: 'a1', data: messages }),
      '/api/sessions/a1/chat/stream': () => {
        messages.push(...createRows('q', 'Hi'));
        return formatFrames([
          ['run.started', { run_id: 'r1' }],
          ['assistant.delta', { delta: 'Hi' }],
          ['run.completed', { messages: messages.slice(1) }],
        ]);
      },
    }),
  },
};

for (const [name, { createBackend, createRoutes }] of Object.entries(HERMES_BACKENDS)) {
  test(`${name} completes a turn, given url and headers`, async (t) => {
    const routes = createRoutes([]);
    const server = createServer((request, response) => {
      const getBody = request.headers.authorization === 'Bearer key' && routes[request.url.split('?')[0]];
      const body = getBody ? getBody() : {};
      response.writeHead(getBody ? 200 : 404).end(typeof body === 'string' ? body : JSON.stringify(body));
    }).listen(0, '127.0.0.1');
    await once(server, 'listening');
    const core = await startCore(t);
    t.after(() => server.close().closeAllConnections());
    const url = `http://127.0.0.1:${server.address().port}`;
    connect(core, createBackend(core, { url, headers: { Authorization: 'Bearer key' } }));
    const chat = core.open('a1');
    await waitUntil(() => chat.view.history.loaded);
    chat.hold({ text: 'q' }).submit();
    await waitUntil(() => !chat.view.busy);
    assert.deepEqual(
      chat.view.rows.map((row) => row.message.content),
      ['q', 'Hi'],
    );
  });
}

test('the frame and session mappers of turnkeep/wire', async (t) => {
  const { chat } = await openEmptyChat(t);
  chat
    .ticket()
    .commit(
      resultOf({ messages: createRows('q', 'a'), active_stream_id: 'r1', pending_user_message: 'next' }),
    );
  const response = new Response(
    formatFrames([
      ['token', { text: 'H' }],
      ['assistant.delta', { delta: 'i' }],
    ]),
  );
  await readFrames(response, (frame) =>
    chat.stream('r1').push((frame.name === 'token' ? webuiEvent : agentEvent)(frame)),
  );
  assert.deepEqual(describeRows(chat), ['stored q', 'stored a', 'pending next', 'live Hi']);
});

test('turnkeep/inspect', async (t) => {
  const { core, chat } = await openEmptyChat(t);
  const frames = [];
  trace(core, (frame) => frames.push(frame));
  chat.draft.edit('secret');
  trace(core);
  assert.match(Buffer.concat(frames).toString(), /secret/);
  assert.equal(statusOf(core).conversations, 1);
  assert.doesNotMatch(JSON.stringify(statusOf(core)), /secret/);
});

test('turnkeep/lineage', async (t) => {
  const lineage = lineageOf(await startCore(t));
  const sessions = [
    { id: 'a', title: 'Plan', end_reason: 'compression' },
    { id: 'b', parent_session_id: 'a', started_at: 5 },
  ];
  const [{ root, tip, path, title, parent }] = lineage.classify(sessions);
  assert.deepEqual([root, tip, title, parent], [...sessions, 'Plan', null]);
  const messages = [
    { session_id: 'b', id: 2 },
    { session_id: 'a', id: 1 },
  ];
  assert.deepEqual(lineage.stitch(path, messages), messages.toReversed());
  const rows = [
    { session_id: 'b', _lineage_root_id: 'a' },
    { session_id: 'c', parent_session_id: 'b', relationship_type: 'child_session' },
  ];
  const [entry] = lineage.sidebar(rows, { references: [], showArchived: false, flat: false });
  assert.deepEqual([entry.row, entry.family.children[0].row], rows);
  assert.equal(lineage.resolve(rows, 'a'), rows[0]);
  assert.equal(lineage.lift([[{ streaming: true }]])[0].streaming, true);
});
