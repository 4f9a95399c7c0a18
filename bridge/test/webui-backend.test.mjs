// webuiBackend against a mock of Hermes WebUI df65251d that can be killed in mid-turn and restarted.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { connect } from 'turnkeep/backend';
import { createHttpError, webuiBackend, webuiEvent } from 'turnkeep/wire';
import {
  createAssistantRow,
  createUserRow,
  getRowTexts,
  startCore,
  submitDraft,
  waitUntil,
} from './helpers.mjs';
import './fake-browser.mjs';

// Not the page's origin, so the backend makes no request for the proxy's protocol.
const BASE_URL = 'http://webui.test/mount';
const STARTED_AT = 1_800_000_000.25;
const GRACE_SECONDS = 30;
const ERROR_ROW_TEXT = '**Response interrupted.**';

const formatFrame = (seq, name, data) => `id: s1:${seq}\nevent: ${name}\ndata: ${JSON.stringify(data)}\n\n`;

/** Replaces `fetch`. `elapsedSeconds` is the server's clock since the start of the first turn. */
function mockServer(t) {
  const server = { isUp: true, elapsedSeconds: 0, requests: [], failingPaths: [], lastRowsAtStart: [] };
  const session = { session_id: 'a', messages: [], active_stream_id: null };
  const journal = [
    formatFrame(1, 'token', { text: 'Partial' }),
    formatFrame(2, 'token', { text: ' answer' }),
  ];
  let streamController;
  let isWorkerDead = false;
  let isSessionCached = false;

  server.killProcess = () => {
    server.isUp = false;
    isWorkerDead = true;
    isSessionCached = false;
    streamController?.error(new TypeError('terminated'));
  };

  /** Only `messages=0` on a session that a read of rows has cached stores the partial answer and an error row. */
  function repairTurn(includesRows) {
    if (!isWorkerDead || session.active_stream_id !== 's1' || server.elapsedSeconds < GRACE_SECONDS) return;
    Object.assign(session, { active_stream_id: null, pending_user_message: null, pending_started_at: null });
    if (includesRows || !isSessionCached) return;
    const timestamp = Math.floor(STARTED_AT);
    session.messages = [
      createUserRow('old', { timestamp, _recovered: true }),
      createAssistantRow('Partial answer', { timestamp, _recovered_from_run_journal: true }),
      createAssistantRow(ERROR_ROW_TEXT, {
        timestamp: timestamp + GRACE_SECONDS,
        _error: true,
        type: 'interrupted',
      }),
    ];
  }

  function readSession(query) {
    const includesRows = query.get('messages') !== '0';
    repairTurn(includesRows);
    isSessionCached ||= includesRows;
    const headers = { Date: new Date((STARTED_AT + server.elapsedSeconds) * 1000).toUTCString() };
    const response = Response.json(
      { session: includesRows ? session : { ...session, messages: [] } },
      { headers },
    );
    if (!includesRows) server.onMetadataRead?.();
    return response;
  }

  function startTurn(_query, { message }) {
    repairTurn(true);
    if (session.active_stream_id)
      return Response.json({ error: 'Busy', active_stream_id: 's1' }, { status: 409 });
    server.lastRowsAtStart.push(session.messages.at(-1));
    const startedAt = STARTED_AT + server.elapsedSeconds;
    const streamId = `s${server.lastRowsAtStart.length}`;
    Object.assign(session, {
      active_stream_id: streamId,
      pending_user_message: message,
      pending_started_at: startedAt,
    });
    session.messages.push(createUserRow(message, { timestamp: startedAt }));
    return Response.json({ stream_id: streamId, pending_started_at: startedAt });
  }

  function openStream(query) {
    if (query.get('stream_id') !== 's1') return new Response(new ReadableStream());
    if (isWorkerDead) {
      const data = { type: 'interrupted', recovery_control: true, message: 'The worker is gone.' };
      return new Response(
        [...journal, formatFrame(3, 'apperror', data)].slice(query.get('after_seq')).join(''),
      );
    }
    const start = (controller) => {
      streamController = controller;
      controller.enqueue(Buffer.from(journal[0]));
    };
    return new Response(new ReadableStream({ start }));
  }

  const handlers = {
    session: readSession,
    'chat/start': startTurn,
    'chat/stream': openStream,
    'chat/stream/status': (query) =>
      Response.json({
        active: !isWorkerDead || query.get('stream_id') !== 's1',
        journal: { terminal: false },
      }),
  };
  t.mock.method(globalThis, 'fetch', async (url, { body }) => {
    const path = url.href.replace(`${BASE_URL}/api/`, '').split('?')[0];
    server.requests.push(path);
    if (!server.isUp || server.failingPaths.includes(path)) throw new TypeError('fetch failed');
    if (url.searchParams.get('session_id') === 'b') return Response.json({ session: { messages: [] } });
    return handlers[path]?.(url.searchParams, body && JSON.parse(body)) ?? Response.json({});
  });
  server.countRequests = (path) => server.requests.filter((other) => other === path).length;
  return server;
}

async function openPage(t) {
  const core = await startCore(t);
  const onlineChanges = [];
  const onOnline = (isOnline) => onlineChanges.push(isOnline);
  const backend = webuiBackend(core, { url: BASE_URL, onOnline });
  t.after(backend.onCoreClose);
  connect(core, backend);
  const chat = core.open('a');
  await waitUntil(() => chat.view.history.loaded);
  return { core, chat, onlineChanges };
}

async function startFirstTurn(t) {
  const server = mockServer(t);
  const page = await openPage(t);
  submitDraft(page.chat, 'old');
  await waitUntil(() => page.chat.view.live?.text === 'Partial');
  return { server, ...page };
}

/** Restarts the server during the grace period. */
async function interruptFirstTurn(t) {
  const { server, core, chat } = await startFirstTurn(t);
  server.killProcess();
  server.isUp = true;
  await waitUntil(() => chat.view.waitReason === 'interrupted');
  return { server, core, chat };
}

function assertInterruptionShown(chat) {
  assert.deepEqual(getRowTexts(chat), ['old', 'Partial answer']);
  assert.equal(chat.view.rows[1].error, 'Response interrupted. The worker is gone.');
  assert.equal(chat.view.busy, false);
}

async function assertTurnRepaired(chat) {
  await waitUntil(() => chat.view.history.loaded && !chat.view.waitReason && !chat.view.busy);
  await waitUntil(() => chat.view.rows.every((row) => row.status !== 'pending'));
  assert.deepEqual(getRowTexts(chat), ['old', 'Partial answer', ERROR_ROW_TEXT]);
  assert.deepEqual(
    chat.view.rows.flatMap((row) => row.error || []),
    [],
  );
}

test('a dead stream is replayed once, and a prompt sent in the grace period follows the repair', async (t) => {
  const { server, chat } = await interruptFirstTurn(t);
  const readCount = server.countRequests('session');
  submitDraft(chat, 'next');
  await waitUntil(() => server.countRequests('session') >= readCount + 4);
  assertInterruptionShown(chat);
  assert.deepEqual([server.countRequests('chat/stream'), server.countRequests('chat/start')], [2, 1]);
  server.elapsedSeconds = GRACE_SECONDS + 5;
  await waitUntil(() => chat.view.live);
  assert.equal(server.lastRowsAtStart[1].content, ERROR_ROW_TEXT);
  assert.deepEqual(getRowTexts(chat), ['old', 'Partial answer', ERROR_ROW_TEXT, 'next']);
});

test('a reload in the grace period shows the interruption, and one after it gets the repair', async (t) => {
  const { server, core } = await interruptFirstTurn(t);
  await core.close();
  const secondPage = await openPage(t);
  await waitUntil(() => secondPage.chat.view.waitReason === 'interrupted');
  assertInterruptionShown(secondPage.chat);
  await secondPage.core.close();
  server.elapsedSeconds = GRACE_SECONDS + 5;
  await assertTurnRepaired((await openPage(t)).chat);
});

test('a switch back after the grace period gets the repair', async (t) => {
  const { server, core, chat } = await interruptFirstTurn(t);
  const other = core.open('b');
  await waitUntil(() => other.view.history.loaded);
  server.elapsedSeconds = GRACE_SECONDS + 5;
  core.open('a');
  await assertTurnRepaired(chat);
});

test('a grace period that ends between the two requests of a read still gets the repair', async (t) => {
  const { server, chat } = await interruptFirstTurn(t);
  server.elapsedSeconds = GRACE_SECONDS - 0.1;
  const readCount = server.countRequests('session');
  server.onMetadataRead = () => {
    server.elapsedSeconds = GRACE_SECONDS + 0.1;
  };
  await waitUntil(() => server.countRequests('session') > readCount);
  await assertTurnRepaired(chat);
});

test('after a restart later than the grace period, the journal gives the interruption', async (t) => {
  const { server, core, chat, onlineChanges } = await startFirstTurn(t);
  server.killProcess();
  await waitUntil(() => chat.view.waitReason === 'offline');
  Object.assign(server, { isUp: true, elapsedSeconds: GRACE_SECONDS + 5 });
  await waitUntil(() => !chat.view.busy && !chat.view.waitReason);
  assertInterruptionShown(chat);
  assert.deepEqual(onlineChanges, [false, true]);
  await waitUntil(() => chat.view.rows[1].status === 'local');
  await core.close();
  assertInterruptionShown((await openPage(t)).chat);
});

test('an overflow of the replay buffer does not end the turn', () => {
  const data = { type: 'interrupted', recovery_control: true, offline_dropped_events: 3 };
  assert.equal(webuiEvent({ name: 'apperror', id: '', data }).type, 'other');
});

for (const failingPaths of [['session/draft'], ['session/draft', 'auth/status']]) {
  test(`the server stays online while only these fail: ${failingPaths.join(', ')}`, async (t) => {
    const server = Object.assign(mockServer(t), { failingPaths });
    const { chat, onlineChanges } = await openPage(t);
    chat.draft.edit('old');
    await waitUntil(() => server.countRequests('session/draft') >= 2);
    chat.hold().submit();
    await waitUntil(() => chat.view.live);
    assert.deepEqual(onlineChanges, []);
  });
}

test('probes of an unreachable server back off to 5 seconds, until the backend closes', async (t) => {
  const server = Object.assign(mockServer(t), { isUp: false });
  const backend = webuiBackend(await startCore(t), { url: BASE_URL });
  const timers = t.mock.method(globalThis, 'setTimeout', () => {});
  await assert.rejects(backend.create(), TypeError);
  const delaysMs = [];
  for (let index = 0; index < 6; index++) {
    await waitUntil(() => timers.mock.callCount() > index);
    const [startProbe, delayMs] = timers.mock.calls[index].arguments;
    delaysMs.push(delayMs);
    if (index === 5) backend.onCoreClose();
    startProbe();
  }
  assert.deepEqual(delaysMs, [500, 1000, 2000, 4000, 5000, 5000]);
  assert.equal(server.countRequests('auth/status'), 6);
});

test('createHttpError takes only a 409 that names a stream for busy', () => {
  const describeError = (status, body) => {
    const { message, busy, unsent } = createHttpError(
      status,
      typeof body === 'string' ? body : JSON.stringify(body),
    );
    return [message, busy, unsent];
  };
  assert.deepEqual(describeError(409, { error: 'Running', active_stream_id: 's1' }), [
    'Running',
    true,
    false,
  ]);
  assert.deepEqual(describeError(409, { error: 'Stale', type: 'agent_runtime_stale' }), [
    'Stale',
    false,
    false,
  ]);
  assert.deepEqual(describeError(502, { error: 'Down', unsent: true }), ['Down', false, true]);
  assert.deepEqual(describeError(401, { error: { message: 'Bad key' } }), ['Bad key', false, false]);
  assert.deepEqual(describeError(524, '<html>'), ['HTTP 524', false, false]);
  assert.deepEqual(describeError(500, 'null'), ['HTTP 500', false, false]);
});

test("the server's own fetch makes the backend's requests", async (t) => {
  const globalFetch = t.mock.method(globalThis, 'fetch', () => Promise.reject(new TypeError('unexpected')));
  const fetch = t.mock.fn(async () => Response.json({ session: { session_id: 'new' } }));
  const backend = webuiBackend(await startCore(t), { url: BASE_URL, fetch });
  t.after(() => backend.onCoreClose());
  assert.equal(await backend.create(), 'new');
  assert.equal(`${fetch.mock.calls[0].arguments[0]}`, `${BASE_URL}/api/session/new`);
  assert.equal(globalFetch.mock.callCount(), 0);
});
