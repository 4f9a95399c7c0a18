// agentBackend against Hermes Agent's API server. With AGENT_URL and AGENT_KEY the server is a real one, whose
// model provider is http://127.0.0.1:MODEL_PORT/v1. Without them it is a mock.
import assert from 'node:assert/strict';
import { after, describe, test } from 'node:test';
import { connect } from 'turnkeep/backend';
import { agentBackend, call } from 'turnkeep/wire';
import {
  createHistory,
  getArtifactPaths,
  getRowTexts,
  startCore,
  submitDraft,
  waitUntil,
} from './helpers.mjs';
import { startMockAgentServer } from './mock-agent-server.mjs';
import { startScriptedModel } from './scripted-model.mjs';
import './fake-browser.mjs';

const { AGENT_URL, AGENT_KEY = 'mock key', MODEL_PORT = 0 } = process.env;
const model = await startScriptedModel(Number(MODEL_PORT));
const mock = AGENT_URL ? undefined : await startMockAgentServer(model.url, AGENT_KEY);
const server = { url: AGENT_URL ?? mock.url, headers: { Authorization: `Bearer ${AGENT_KEY}` } };
after(() => {
  model.close();
  mock?.close();
});

async function openSession(t, id, options) {
  const core = await startCore(t);
  connect(core, agentBackend(core, { ...server, ...options }));
  const chat = core.open(id);
  await waitUntil(() => !id || chat.view.history.loaded || chat.view.history.error);
  return { core, chat };
}

async function takeRound() {
  await waitUntil(() => model.rounds.length);
  return model.rounds.shift();
}

async function startTurn(chat, prompt) {
  submitDraft(chat, prompt);
  await waitUntil(() => chat.view.live);
  return takeRound();
}

async function streamText(chat, round, text) {
  round.streamText(text);
  await waitUntil(() => chat.view.live.text.includes(text));
}

async function completeTurn(chat, prompt, answer) {
  (await startTurn(chat, prompt)).finishAnswer(answer);
  await waitUntilIdle(chat);
}

async function writeFile(round, path, promptTokenCount) {
  round.callTool('write_file', { path, content: 'text' }, promptTokenCount);
  return takeRound();
}

const waitUntilIdle = (chat) => waitUntil(() => !chat.view.busy);
const getStatuses = (chat) => [...new Set(chat.view.rows.map((row) => row.status))];
const getErrors = (chat) => chat.view.rows.flatMap((row) => row.error || []);
const getVisibleTexts = (chat) =>
  getRowTexts(chat).filter((text, index) => text && chat.view.rows[index].message.role !== 'tool');
const getFileNames = (chat) => getArtifactPaths(chat).map((path) => path.split('/').at(-1));

/** Lets `intercept` answer a request in place of the server, by returning a response. */
function interceptRequests(t, intercept) {
  const realFetch = fetch;
  t.mock.method(
    globalThis,
    'fetch',
    async (url, options) => (await intercept(new URL(url))) ?? realFetch(url, options),
  );
}

for (const transport of ['runs', 'session']) {
  describe(`transport ${transport}`, () => {
    test('a turn streams in order, ends as stored rows, and is in the next model request', async (t) => {
      const { core, chat } = await openSession(t, '', { transport });
      let round = await startTurn(chat, 'first');
      await streamText(chat, round, 'Checking 語😀');
      round = await writeFile(round, 'a.md');
      round.streamReasoning('It is written');
      await streamText(chat, round, 'All');
      const segments = chat.view.live.segments.map((segment) => segment.name || segment.text.trim());
      assert.deepEqual(segments, ['Checking 語😀', 'write_file', 'All']);
      round.finishAnswer(' good');
      await waitUntilIdle(chat);
      assert.deepEqual(getVisibleTexts(chat), ['first', 'Checking 語😀', 'All good']);
      assert.deepEqual(getStatuses(chat), ['stored']);
      assert.equal(chat.view.rows.at(-1).message.reasoning, 'It is written');

      round = await startTurn(chat, 'second');
      round.finishAnswer('Done');
      await waitUntilIdle(chat);
      assert.match(
        round.messages.map(({ content }) => content).join('\n'),
        /^first\nChecking 語😀\n.*All good\nsecond$/s,
      );
      assert.equal(
        round.messages.some(({ role }) => role === 'tool'),
        transport === 'session',
      );
      assert.deepEqual([chat.view.rows.length, getStatuses(chat), core.problems], [6, ['stored'], []]);
    });

    test('a provider error shows, and later turns list each file once', async (t) => {
      const { chat } = await openSession(t, '', { transport });
      (await writeFile(await startTurn(chat, 'first'), 'a.md')).finishAnswer('Wrote a');
      await waitUntilIdle(chat);
      (await startTurn(chat, 'second')).refuseRequest('No credit');
      await waitUntilIdle(chat);
      assert.deepEqual(getErrors(chat), ['HTTP 400: No credit']);
      await completeTurn(chat, 'third', 'Recovered');
      (await writeFile(await startTurn(chat, 'fourth'), 'b.md')).finishAnswer('Wrote b');
      await waitUntilIdle(chat);
      assert.deepEqual(getVisibleTexts(chat), [
        'first',
        'Wrote a',
        'second',
        'third',
        'Recovered',
        'fourth',
        'Wrote b',
      ]);
      assert.deepEqual(getFileNames(chat).sort(), ['a.md', 'b.md']);
      assert.deepEqual(getErrors(chat), ['HTTP 400: No credit']);
    });

    test('a turn continues while another conversation is open', async (t) => {
      const { core, chat } = await openSession(t, '', { transport });
      let round = await startTurn(chat, 'question');
      await streamText(chat, round, 'Before');
      const other = core.open((await call('api/sessions', {}, server)).session.id);
      round = await writeFile(round, 'a.md');
      core.open(chat.id);
      await streamText(chat, round, 'After');
      round.finishAnswer('.');
      await waitUntilIdle(chat);
      assert.deepEqual([getVisibleTexts(chat), getRowTexts(other)], [['question', 'Before', 'After.'], []]);
      assert.deepEqual(getStatuses(chat), ['stored']);
    });

    test('a command that needs approval is not run, and does not block the turn', async (t) => {
      const { chat } = await openSession(t, '', { transport });
      (await startTurn(chat, 'delete it')).callTool('terminal', { command: 'rm -r absent-directory' });
      const round = await takeRound();
      round.finishAnswer('Not allowed');
      await waitUntilIdle(chat);
      assert.match(round.messages.at(-1).content, /BLOCKED|pending_approval/);
      assert.deepEqual(getVisibleTexts(chat), ['delete it', 'Not allowed']);
    });

    test('a turn that compresses the session shows once', async (t) => {
      const { chat } = await openSession(t, '', { transport });
      for (let index = 0; index < 8; index++) {
        await completeTurn(chat, `prompt ${index}`, `${index} ${'word '.repeat(4000)}`);
      }
      (await writeFile(await startTurn(chat, 'last prompt'), 'a.md', 120_000)).finishAnswer('Compressed');
      await waitUntilIdle(chat);
      const { data: storedRows } = await call(`api/sessions/${chat.id}/messages`, undefined, server);
      assert.ok(storedRows.some(({ content }) => content.startsWith('[CONTEXT COMPACTION')));
      assert.deepEqual(
        (await chat.export()).map((row) => row.id),
        storedRows.map((row) => row.id),
      );
      assert.deepEqual(getStatuses(chat), ['stored']);
      assert.deepEqual(getVisibleTexts(chat).slice(-2), ['last prompt', 'Compressed']);
    });
  });
}

test('Stop aborts the model request, keeps the partial answer, and pauses the queue', async (t) => {
  const { core, chat } = await openSession(t, '');
  const round = await startTurn(chat, 'question');
  await streamText(chat, round, 'Partial');
  submitDraft(chat, 'queued');
  chat.stop();
  await waitUntil(round.isAborted);
  await waitUntilIdle(chat);
  assert.deepEqual(
    [getRowTexts(chat), getStatuses(chat), core.problems],
    [['question', 'Partial'], ['stored'], []],
  );
  assert.equal(chat.view.queue[0].paused, true);
});

test('Stop on the session transport reports that the turn continues', async (t) => {
  const { core, chat } = await openSession(t, '', { transport: 'session' });
  const round = await startTurn(chat, 'question');
  chat.stop();
  await waitUntil(() => core.problems.length);
  assert.deepEqual([core.problems, chat.view.busy], [['stop'], true]);
  round.finishAnswer('Complete');
  await waitUntilIdle(chat);
  assert.deepEqual(getRowTexts(chat), ['question', 'Complete']);
});

async function reloadInMidTurn(t) {
  const { core, chat: firstChat } = await openSession(t, '');
  const round = await startTurn(firstChat, 'question');
  await streamText(firstChat, round, 'Partial');
  await core.close();
  return { round, id: firstChat.id };
}

test('after a reload the partial answer stays until the run completes', async (t) => {
  const { round, id } = await reloadInMidTurn(t);
  const { chat } = await openSession(t, id);
  assert.deepEqual([getRowTexts(chat), chat.view.busy], [['question', 'Partial'], true]);
  round.finishAnswer(' and the rest');
  await waitUntilIdle(chat);
  assert.deepEqual(
    [getRowTexts(chat), getStatuses(chat)],
    [['question', 'Partial and the rest'], ['stored']],
  );
  assert.equal(model.rounds.length, 0);
});

test('Stop works after a reload', async (t) => {
  const { round, id } = await reloadInMidTurn(t);
  const { chat } = await openSession(t, id);
  chat.stop();
  await waitUntil(round.isAborted);
  await waitUntilIdle(chat);
  assert.deepEqual(getRowTexts(chat), ['question', 'Partial']);
});

test('a run that the server no longer knows fails, and keeps its partial answer', async (t) => {
  const { round, id } = await reloadInMidTurn(t);
  interceptRequests(t, ({ pathname }) =>
    pathname.includes('/runs/') ? new Response('{}', { status: 404 }) : undefined,
  );
  const { chat } = await openSession(t, id);
  await waitUntilIdle(chat);
  assert.deepEqual(getRowTexts(chat), ['question', 'Partial']);
  assert.match(getErrors(chat).join(), /no status for this run/);
  round.finishAnswer('.');
});

test('a turn whose event stream fails ends by its status', async (t) => {
  interceptRequests(t, ({ pathname }) =>
    pathname.endsWith('/events') ? Promise.reject(new TypeError('Dropped')) : undefined,
  );
  const { chat } = await openSession(t, '');
  (await startTurn(chat, 'question')).refuseRequest('No credit');
  await waitUntilIdle(chat);
  assert.deepEqual(getErrors(chat), ['HTTP 400: No credit']);
});

test('a prompt returns to the draft if the history for its run cannot be read', async (t) => {
  const { core, chat } = await openSession(t, (await call('api/sessions', {}, server)).session.id);
  interceptRequests(t, ({ pathname }) =>
    pathname.endsWith('/messages') ? Promise.reject(new TypeError('Dropped')) : undefined,
  );
  submitDraft(chat, 'question');
  await waitUntil(() => core.problems.length);
  assert.deepEqual([chat.view.draft.text, getRowTexts(chat), model.rounds], ['question', [], []]);
});

test('the session transport is used if /v1/runs is not exposed', async (t) => {
  interceptRequests(t, ({ pathname }) =>
    pathname.includes('/v1/runs') ? new Response('', { status: 404 }) : undefined,
  );
  const { chat } = await openSession(t, '');
  await completeTurn(chat, 'question', 'Answer');
  assert.deepEqual(getRowTexts(chat), ['question', 'Answer']);
});

for (const isPaged of [false, true]) {
  test(`a session of 1,000 rows is read whole from a server that ${isPaged ? 'pages' : 'ignores paging'}`, async (t) => {
    const rows = createHistory(1000);
    interceptRequests(t, ({ searchParams }) => {
      const [offset, limit] = ['offset', 'limit'].map((name) => Number(searchParams.get(name)));
      const page = isPaged
        ? { data: rows.slice(offset, offset + limit), pagination: { limit } }
        : { data: rows };
      return Response.json({ session_id: 'continuation', ...page });
    });
    const { chat } = await openSession(t, 'original');
    assert.deepEqual([await chat.export(), chat.id], [rows, 'continuation']);
  });
}

test('a wrong API key and an unknown transport get their reasons', async (t) => {
  const { core, chat } = await openSession(t, 'any', { headers: { Authorization: 'Bearer wrong' } });
  assert.equal(chat.view.history.error, 'Invalid API key');
  assert.throws(() => agentBackend(core, { transport: 'socket' }), /transport is "socket"/);
});
