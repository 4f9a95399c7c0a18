// aiSdkBackend and agUiBackend against servers made of each protocol's own packages. The conformance suite covers
// plain turns, and playwright/backends covers reloads and tabs.
import assert from 'node:assert/strict';
import { randomUUID } from 'node:crypto';
import { describe, test } from 'node:test';
import { connect } from 'turnkeep/backend';
import { createFile, getArtifactPaths, getTexts, startCore, submitDraft, waitUntil } from './helpers.mjs';
import { SERVER_STARTERS } from './servers/index.mjs';
import { PROTOCOLS } from './servers/protocols.mjs';

const APPROVED = { approved: true };

async function setUpClient(t, name, server, options) {
  const { format, createBackend } = PROTOCOLS[name];
  const core = await startCore(t, { format });
  const backend = createBackend(core, server.endpoint, options);
  connect(core, backend);
  const chat = core.open('a');
  await waitUntil(() => chat.view.history.loaded);
  const readTexts = (messages) =>
    messages.map(format.readMessage).flatMap(({ role, text }) => (role !== 'tool' && text) || []);
  const getRowTexts = (shown = chat) => readTexts(shown.view.rows.map((row) => row.message));
  const waitUntilIdle = () =>
    waitUntil(() => !chat.view.busy && chat.view.rows.every((row) => row.status === 'stored'));
  async function startTurn(prompt, ...files) {
    submitDraft(chat, prompt, ...files);
    await waitUntil(() => chat.view.live);
    return server.takeRound();
  }
  async function streamText(round, text) {
    round.streamText(text);
    await waitUntil(() => chat.view.live?.text.endsWith(text));
  }
  async function finishRound(round, answer) {
    await streamText(round, answer);
    round.finish();
    await waitUntilIdle();
  }
  const completeTurn = async (prompt, answer, ...files) =>
    finishRound(await startTurn(prompt, ...files), answer);
  const getPostedTexts = () => readTexts(server.requests.at(-1).body.messages);
  return {
    core,
    backend,
    chat,
    server,
    getRowTexts,
    getPostedTexts,
    waitUntilIdle,
    startTurn,
    streamText,
    finishRound,
    completeTurn,
  };
}

async function setUp(t, name, options = {}, history = []) {
  const server = await SERVER_STARTERS[name]({ isScripted: true, ...options });
  t.after(server.close);
  const { createMessage } = PROTOCOLS[name];
  server.transcripts.set(
    'a',
    history.map((text, index) => createMessage(`m${index}`, index % 2 ? 'assistant' : 'user', text)),
  );
  return setUpClient(t, name, server, options);
}

function defineTurnTests(name, options) {
  test('an approval holds the queue, and its continuation shows once', async (t) => {
    const { chat, server, core, ...client } = await setUp(t, name, options);
    const round = await client.startTurn('write');
    submitDraft(chat, 'queued');
    await client.streamText(round, 'First. ');
    round.requestApproval('a.txt');
    await client.waitUntilIdle();
    assert.deepEqual(
      chat.view.interactions.map(({ kind }) => kind),
      ['approval'],
    );
    assert.deepEqual(getTexts(chat.view.queue), ['queued']);

    await chat.respond(chat.view.interactions[0].id, APPROVED);
    const continuation = await server.takeRound();
    assert.deepEqual(continuation.toolResults, ['wrote a.txt']);
    await client.streamText(continuation, 'Second.');
    assert.equal(client.getRowTexts().join(''), 'writeFirst. Second.');
    assert.deepEqual(chat.view.interactions, []);
    continuation.finish();

    const queued = await server.takeRound();
    assert.equal(queued.prompt, 'queued');
    await client.finishRound(queued, 'Third.');
    assert.equal(client.getRowTexts().join(''), 'writeFirst. Second.queuedThird.');
    assert.deepEqual(getArtifactPaths(chat), ['a.txt']);
    assert.deepEqual([server.requests.length, core.problems], [3, []]);
  });

  test('the turn continues only when every approval is answered', async (t) => {
    const { chat, server, ...client } = await setUp(t, name, options);
    (await client.startTurn('write')).requestApproval('a.txt', 'b.txt');
    await client.waitUntilIdle();
    const [first, second] = chat.view.interactions;
    await chat.respond(first.id, { approved: false });
    assert.deepEqual([server.requests.length, chat.view.interactions.map(({ id }) => id)], [1, [second.id]]);
    await chat.respond(second.id, APPROVED);
    const { toolResults } = await server.takeRound();
    assert.deepEqual(toolResults.toSorted(), ['denied', 'wrote b.txt']);
  });

  test('a refused continuation leaves its approval pending', async (t) => {
    const { chat, server, ...client } = await setUp(t, name, options);
    (await client.startTurn('write')).requestApproval('a.txt');
    await client.waitUntilIdle();
    const [{ id }] = chat.view.interactions;
    server.interceptNextRun((response) => response.writeHead(429).end('Too many requests'));
    await assert.rejects(chat.respond(id, APPROVED), { status: 429, message: 'Too many requests' });
    await chat.respond(id, APPROVED);
    assert.deepEqual((await server.takeRound()).toolResults, ['wrote a.txt']);
  });

  for (const method of ['requestApproval', 'callClientTool']) {
    test(`a prompt that leaves ${method} unanswered is accepted, and so is the next`, async (t) => {
      const { chat, ...client } = await setUp(t, name, options);
      (await client.startTurn('one'))[method]('a.txt');
      await client.waitUntilIdle();
      await client.completeTurn('two', 'B');
      await client.completeTurn('three', 'C');
      assert.deepEqual(client.getRowTexts(), ['one', 'two', 'B', 'three', 'C']);
      assert.deepEqual(chat.view.interactions, []);
    });
  }

  test('a client tool is a question, whose answer is its result', async (t) => {
    const { chat, server, ...client } = await setUp(t, name, options);
    (await client.startTurn('where')).callClientTool();
    await client.waitUntilIdle();
    const [{ id, kind, data }] = chat.view.interactions;
    assert.deepEqual([kind, data], ['question', { toolCallId: id, toolName: 'get_location', input: {} }]);
    await chat.respond(id, 'Oslo');
    assert.deepEqual((await server.takeRound()).toolResults, ['Oslo']);
  });

  test('onToolCall continues the turn, which stays busy and asks nothing', async (t) => {
    const outputs = [() => 'Oslo', () => Promise.reject(new Error('No signal'))];
    const { chat, server, ...client } = await setUp(t, name, {
      ...options,
      onToolCall: () => outputs.shift()(),
    });
    const round = await client.startTurn('where');
    const states = new Set();
    const unsubscribe = chat.subscribe((view) => states.add(`${view.busy} ${view.interactions.length}`));
    round.callClientTool();
    const second = await server.takeRound();
    assert.deepEqual(second.toolResults, ['Oslo']);
    second.callClientTool();
    const third = await server.takeRound();
    assert.deepEqual(third.toolResults, ['No signal']);
    unsubscribe();
    await client.finishRound(third, 'In Oslo');
    assert.deepEqual([client.getRowTexts(), [...states]], [['where', 'In Oslo'], ['true 0']]);
  });

  test('an edit and a retry keep the files, and a regeneration keeps the prompt', async (t) => {
    const { chat, server, ...client } = await setUp(t, name, options);
    await client.completeTurn('one', 'A');
    await client.completeTurn('two', 'B', createFile());
    const rewrites = [
      [() => chat.editPrompt(chat.view.rows[2].key, 'edited'), 'C'],
      [() => chat.retry(chat.view.rows[2].key), 'D'],
      [() => chat.regenerate(chat.view.rows[3].key), 'E'],
    ];
    for (const [rewrite, answer] of rewrites) {
      assert.equal((await rewrite()).outcome, 'done');
      const round = await server.takeRound();
      assert.deepEqual([client.getPostedTexts(), round.fileNames], [['one', 'A', 'edited'], ['a.txt']]);
      assert.ok(JSON.stringify(server.requests.at(-1).body).includes(btoa('bytes of a.txt')));
      await client.finishRound(round, answer);
      assert.deepEqual(client.getRowTexts(), ['one', 'A', 'edited', answer]);
    }
  });

  test('a regeneration answers a prompt whose turn has failed, and clears its error', async (t) => {
    const { chat, server, ...client } = await setUp(t, name, options);
    server.interceptNextRun((response) => response.end());
    submitDraft(chat, 'one');
    await waitUntil(() => chat.view.rows[0]?.error);
    assert.equal((await chat.regenerate(chat.view.rows[0].key)).outcome, 'done');
    await client.finishRound(await server.takeRound(), 'A');
    assert.deepEqual([client.getRowTexts(), chat.view.rows.filter(({ error }) => error)], [['one', 'A'], []]);
  });

  test('a refused regeneration keeps the answer', async (t) => {
    const { chat, server, ...client } = await setUp(t, name, options);
    await client.completeTurn('one', 'A');
    server.interceptNextRun((response) => response.writeHead(403).end('{"error":"No credit"}'));
    const { outcome, error } = await chat.regenerate(chat.view.rows[1].key);
    assert.deepEqual([outcome, error], ['failed', 'No credit']);
    await client.completeTurn('two', 'B');
    assert.deepEqual(client.getPostedTexts(), ['one', 'A', 'two']);
  });

  test('a stopped answer stays, says so, and is part of the next request', async (t) => {
    const { chat, ...client } = await setUp(t, name, options);
    const round = await client.startTurn('one');
    await client.streamText(round, 'Part');
    chat.stop();
    await client.waitUntilIdle();
    await waitUntil(() => round.signal.aborted);
    await client.completeTurn('two', 'B');
    assert.deepEqual(client.getPostedTexts(), ['one', 'Part', 'two']);
    assert.deepEqual(
      chat.view.rows.map(({ ending }) => ending || ''),
      ['', 'stopped', '', ''],
    );
  });

  test('a connection that breaks keeps the partial answer, and gives the reason once', async (t) => {
    const { chat, server, ...client } = await setUp(t, name, options);
    await client.streamText(await client.startTurn('one'), 'Part');
    server.dropConnections();
    await client.waitUntilIdle();
    assert.deepEqual(client.getRowTexts(), ['one', 'Part']);
    assert.deepEqual(
      chat.view.rows.map(({ error }) => /cannot be resumed/.test(error)),
      [false, true],
    );
  });

  test('a resumable turn survives broken connections', async (t) => {
    const { chat, server, ...client } = await setUp(t, name, { ...options, isResumable: true });
    const round = await client.startTurn('one');
    await client.streamText(round, 'A');
    server.dropConnections();
    await waitUntil(() => chat.view.live.reconnecting);
    await client.streamText(round, 'B');
    assert.equal(chat.view.live.text, 'AB');
    server.dropConnections();
    await client.finishRound(round, 'C');
    assert.deepEqual([client.getRowTexts(), server.requests.length], [['one', 'ABC'], 1]);
  });

  test('a lost request leaves an unsent message, and nothing in the transcript', async (t) => {
    const { chat, server, ...client } = await setUp(t, name, options);
    server.interceptNextRun((response) => response.destroy());
    submitDraft(chat, 'lost');
    await waitUntil(() => chat.view.unsent.length);
    await client.completeTurn('two', 'B');
    assert.deepEqual([client.getPostedTexts(), getTexts(chat.view.unsent)], [['two'], ['lost']]);
  });

  for (const [body, type, pattern] of [
    ['<html>Sign in</html>', 'text/html', /not an event stream/],
    ['data: {"type":\n\n', 'text/event-stream', /not JSON/],
    ['data: null\n\n', 'text/event-stream', /not JSON/],
    ['', 'text/event-stream', /closed before/],
  ]) {
    test(`the response ${JSON.stringify(body)} fails the turn with a reason`, async (t) => {
      const { chat, server, ...client } = await setUp(t, name, options);
      server.interceptNextRun((response) => response.writeHead(200, { 'Content-Type': type }).end(body));
      submitDraft(chat, 'one');
      await waitUntil(() => chat.view.rows.some(({ error }) => error));
      await client.waitUntilIdle();
      assert.deepEqual(client.getRowTexts(), ['one']);
      assert.equal(chat.view.rows.filter(({ error }) => pattern.test(error)).length, 1);
    });
  }
}

function defineStatelessTests(name) {
  test('undo, fork, clear and delete act on the kept transcript', async (t) => {
    const { core, backend, chat, ...client } = await setUp(t, name);
    await client.completeTurn('one', 'A');
    await client.completeTurn('two', 'B');
    const { id } = await chat.fork(chat.view.rows[1].key);
    await chat.undo(chat.view.rows[2].key);
    await client.completeTurn('three', 'C');
    assert.deepEqual(client.getPostedTexts(), ['one', 'A', 'three']);
    await chat.clear(chat.view.rows[3].key);
    await client.completeTurn('four', 'D');
    assert.deepEqual(client.getPostedTexts(), ['four']);
    const fork = core.open(id);
    await waitUntil(() => fork.view.history.loaded);
    assert.deepEqual(client.getRowTexts(fork), ['one', 'A']);
    chat.delete();
    await waitUntil(async () => (await backend.listConversations()).length === 1);
    assert.equal((await backend.listConversations())[0].id, id);
  });

  test('a profile has its own transcripts, and a sign-out ends the request and removes all', async (t) => {
    const { core, backend, ...client } = await setUp(t, name);
    const countRows = async () => (await backend.read('a', { limit: 0, before: 0 })).rows.length;
    await client.completeTurn('one', 'A');
    await core.switchProfile('other');
    assert.equal(await countRows(), 0);
    await core.switchProfile('default');
    assert.equal(await countRows(), 2);
    submitDraft(core.open('a'), 'two');
    const round = await client.server.takeRound();
    await core.signOut();
    await waitUntil(() => round.signal.aborted);
    assert.equal(await countRows(), 0);
  });

  test('a transcript outlives the cache of conversations', async (t) => {
    const { backend, ...client } = await setUp(t, name);
    await client.completeTurn('one', 'A');
    for (let index = 0; index < 40; index++) await backend.read(`other ${index}`, { limit: 0, before: 0 });
    await client.completeTurn('two', 'B');
    assert.deepEqual(client.getPostedTexts(), ['one', 'A', 'two']);
  });

  test('an error in the options returns the message, and makes no request', async (t) => {
    const { chat, server, core } = await setUp(t, name, { headers: () => undefined.token });
    submitDraft(chat, 'one');
    await waitUntil(() => core.problems.length);
    assert.deepEqual([chat.view.draft.text, server.requests], ['one', []]);
  });
}

function defineHistoryTests(name) {
  const history = Array.from({ length: 10 }, (_, index) => `row ${index}`);

  test('cursor pages load in order, and a request carries all of them', async (t) => {
    const { chat, ...client } = await setUp(t, name, { hasHistory: true, pageSize: 4 }, history);
    assert.deepEqual(client.getRowTexts(), history.slice(6));
    chat.load('older');
    await waitUntil(() => chat.view.rows.length === 8);
    assert.deepEqual(client.getRowTexts(), history.slice(2));
    await client.completeTurn('one', 'A');
    assert.deepEqual(client.getPostedTexts(), [...history, 'one']);
    await client.completeTurn('two', 'B');
    assert.deepEqual(client.getRowTexts(), [...history.slice(2), 'one', 'A', 'two', 'B']);
    assert.equal((await chat.export()).length, 14);
  });

  test('an edit in an older page removes all that follows', async (t) => {
    const { chat, server, ...client } = await setUp(t, name, { hasHistory: true, pageSize: 4 }, history);
    chat.load('older');
    await waitUntil(() => chat.view.rows.length === 8);
    assert.equal((await chat.editPrompt(chat.view.rows[0].key, 'edited')).outcome, 'done');
    await client.finishRound(await server.takeRound(), 'A');
    assert.deepEqual(client.getPostedTexts(), ['row 0', 'row 1', 'edited']);
    assert.deepEqual(client.getRowTexts().slice(-2), ['edited', 'A']);
  });

  test('a request keeps what another device has added, and drops what it has removed', async (t) => {
    const first = await setUp(t, name, { hasHistory: true });
    const { server } = first;
    await first.completeTurn('one', 'A');
    await (await setUpClient(t, name, server, { hasHistory: true })).completeTurn('two', 'B');
    await first.completeTurn('three', 'C');
    assert.deepEqual(first.getPostedTexts(), ['one', 'A', 'two', 'B', 'three']);
    await first.backend.read('a', { limit: 0, before: 0 });
    server.transcripts.get('a').length = 2;
    await first.completeTurn('four', 'D');
    assert.deepEqual(first.getRowTexts(), ['one', 'A', 'four', 'D']);
  });

  test("another device's running turn is resumed", async (t) => {
    const options = { hasHistory: true, isResumable: true };
    const first = await setUp(t, name, options);
    const round = await first.startTurn('one');
    await first.streamText(round, 'A');
    const second = await setUpClient(t, name, first.server, options);
    await second.finishRound(round, 'B');
    assert.deepEqual(second.getRowTexts(), ['one', 'AB']);
  });

  test('a turn that ends while the connection is down comes from the history', async (t) => {
    const { chat, server, ...client } = await setUp(t, name, { hasHistory: true, isResumable: true });
    const round = await client.startTurn('one');
    await client.streamText(round, 'A');
    server.dropConnections();
    round.streamText('B');
    round.finish();
    await client.waitUntilIdle();
    assert.deepEqual(
      [client.getRowTexts(), chat.view.rows.some(({ error }) => error)],
      [['one', 'AB'], false],
    );
  });

  const ID_MAPPERS = {
    'stores answers with an empty id': ({ id, role }) => (role === 'user' ? id : ''),
    'assigns its own ids': (_message, index) => `row ${index}`,
    'gives new ids on every read': () => randomUUID(),
  };
  for (const [description, mapId] of Object.entries(ID_MAPPERS)) {
    test(`each turn shows once on a server that ${description}`, async (t) => {
      const { server } = await setUp(t, name);
      const loadHistory = async (id) =>
        server.transcripts.get(id).map((message, index) => ({ ...message, id: mapId(message, index) }));
      const { chat, ...client } = await setUpClient(t, name, server, { loadHistory });
      await client.completeTurn('again', 'A');
      await client.completeTurn('again', 'A');
      await client.streamText(await client.startTurn('again'), 'Part');
      chat.stop();
      await client.waitUntilIdle();
      await client.completeTurn('last', 'B');
      assert.deepEqual(client.getPostedTexts(), ['again', 'A', 'again', 'A', 'again', 'Part', 'last']);
      assert.deepEqual(client.getRowTexts(), [...client.getPostedTexts(), 'B']);
    });
  }

  test('a history that cannot be read stops a send, which would overwrite it', async (t) => {
    const { core, chat, server } = await setUp(t, name, { hasHistory: true }, history);
    server.transcripts.get('a').push({ id: 'x', type: 'human' });
    submitDraft(chat, 'one');
    await waitUntil(() => core.reports.length);
    assert.match(core.reports[0].error.message, /cannot read message 10/);
    assert.deepEqual([chat.view.draft.text, server.requests], ['one', []]);
  });

  test('undo needs rewriteHistory', async (t) => {
    const { chat, server } = await setUp(t, name, { hasHistory: true }, history);
    assert.match((await chat.undo(chat.view.rows[8].key)).error, /needs the option rewriteHistory/);
    const requests = [];
    const rewriteHistory = async (id, request) => {
      requests.push(request);
      server.transcripts.get(id).length = request.keepCount;
    };
    const client = await setUpClient(t, name, server, { hasHistory: true, rewriteHistory });
    assert.equal((await client.chat.undo(client.chat.view.rows[8].key)).outcome, 'done');
    assert.deepEqual(requests, [{ kind: 'undo', keepCount: 8, lastKeptId: 'm7' }]);
    assert.deepEqual(client.getRowTexts(), history.slice(0, 8));
  });
}

for (const name of Object.keys(PROTOCOLS)) {
  describe(`${name}, stateless`, () => {
    defineTurnTests(name, {});
    defineStatelessTests(name);
  });
  describe(`${name}, with a history endpoint`, () => {
    defineTurnTests(name, { hasHistory: true });
    defineHistoryTests(name);
  });
}

test('ai-sdk: a server that takes only the last message gets the id that an edit replaces', async (t) => {
  const prepareSendMessagesRequest = ({ id, messages, messageId, body, headers }) => ({
    body: { ...body, id, message: messages.at(-1), messageId },
    headers,
  });
  const options = {
    hasHistory: true,
    prepareSendMessagesRequest,
    body: { model: 'a' },
    headers: { 'X-Team': 'b' },
  };
  const { chat, server, ...client } = await setUp(t, 'ai-sdk', options);
  await client.completeTurn('one', 'A');
  await chat.editPrompt(chat.view.rows[0].key, 'edited', {
    body: { effort: 'c' },
    messageMetadata: { tag: 'd' },
  });
  await client.finishRound(await server.takeRound(), 'B');
  const { body, headers } = server.requests.at(-1);
  assert.deepEqual(
    [body.model, headers['x-team'], body.effort, body.message.metadata],
    ['a', 'b', 'c', { tag: 'd' }],
  );
  assert.deepEqual([server.transcripts.get('a').length, client.getRowTexts()], [2, ['edited', 'B']]);
});

test('ai-sdk: an approval takes only a decision', async (t) => {
  const { chat, ...client } = await setUp(t, 'ai-sdk');
  (await client.startTurn('write')).requestApproval('a.txt');
  await client.waitUntilIdle();
  await assert.rejects(chat.respond(chat.view.interactions[0].id, 'deny'), /must be true, false or/);
  await chat.respond(chat.view.interactions[0].id, false);
  assert.deepEqual((await client.server.takeRound()).toolResults, ['denied']);
});

test("ag-ui: the agent's state reaches the page, and goes with the next run", async (t) => {
  const states = [];
  const { server, ...client } = await setUp(t, 'ag-ui', {
    initialState: { count: 0 },
    onState: (state) => states.push(state),
  });
  const round = await client.startTurn('one');
  round.sendEvent({ type: 'STATE_DELTA', delta: [{ op: 'replace', path: '/count', value: 1 }] });
  await waitUntil(() => states.length === 2);
  await client.finishRound(round, 'A');
  await client.startTurn('two');
  assert.deepEqual(states, [{ count: 0 }, { count: 1 }]);
  assert.deepEqual(
    server.requests.map(({ body }) => body.state),
    states,
  );
});

const formatEvents = (events) => events.map((event) => `data: ${JSON.stringify(event)}\n\n`).join('');
const answerWithEvents = (server, events) =>
  server.interceptNextRun((response) => response.end(formatEvents(events)));

test('ai-sdk: a server may repeat its message and call ids in every turn', async (t) => {
  const { chat, server, ...client } = await setUp(t, 'ai-sdk');
  const call = { type: 'tool-input-available', toolCallId: 'call', toolName: 'get_location', input: {} };
  for (const prompt of ['one', 'two']) {
    answerWithEvents(server, [{ type: 'start', messageId: 'answer' }, call, { type: 'finish' }]);
    submitDraft(chat, prompt);
    await waitUntil(() => chat.view.interactions.length);
    await chat.respond('call', 'Oslo');
    await client.finishRound(await server.takeRound(), `after ${prompt}`);
  }
  assert.deepEqual(client.getRowTexts(), ['one', 'after one', 'two', 'after two']);
});

test('ai-sdk: a step that the server resets leaves the answer', async (t) => {
  const { chat, server, ...client } = await setUp(t, 'ai-sdk');
  const createText = (delta) => [
    { type: 'text-start', id: 't' },
    { type: 'text-delta', id: 't', delta },
  ];
  answerWithEvents(server, [
    { type: 'start-step' },
    ...createText('Wrong'),
    { type: 'reset-step' },
    ...createText('Right'),
    { type: 'finish' },
  ]);
  submitDraft(chat, 'one');
  await client.waitUntilIdle();
  assert.deepEqual(client.getRowTexts(), ['one', 'Right']);
});

for (const event of [
  { type: 'MESSAGES_SNAPSHOT', messages: [{ type: 'human' }] },
  { type: 'MESSAGES_SNAPSHOT' },
  { type: 'TEXT_MESSAGE_START', messageId: 'a', role: 'robot' },
  { type: 'TEXT_MESSAGE_CONTENT', messageId: 'a', delta: 'A' },
  { type: 'RUN_FINISHED', outcome: { type: 'interrupt', interrupts: [{}] } },
]) {
  test(`ag-ui: ${JSON.stringify(event)} fails only its own turn`, async (t) => {
    const { chat, server, ...client } = await setUp(t, 'ag-ui');
    answerWithEvents(server, [event]);
    submitDraft(chat, 'one');
    await client.waitUntilIdle();
    assert.ok(chat.view.rows[0].error.includes(event.type));
    await client.completeTurn('two', 'B');
    assert.deepEqual(client.getRowTexts(), ['one', 'two', 'B']);
  });
}

test('ag-ui: the THINKING events and null fields of an older server are read', async (t) => {
  const { chat, server, ...client } = await setUp(t, 'ag-ui');
  const answer = { id: 'answer', role: 'assistant', content: 'A', toolCalls: null, name: null };
  server.interceptNextRun((response) => {
    const events = [
      { type: 'THINKING_TEXT_MESSAGE_START' },
      { type: 'THINKING_TEXT_MESSAGE_CONTENT', delta: 'Hm' },
      { type: 'THINKING_TEXT_MESSAGE_END' },
      { type: 'MESSAGES_SNAPSHOT', messages: [...server.requests.at(-1).body.messages, answer] },
      { type: 'RUN_FINISHED', outcome: null },
    ];
    response.end(formatEvents(events));
  });
  submitDraft(chat, 'two');
  await client.waitUntilIdle();
  assert.deepEqual(
    chat.view.rows.map(({ message }) => message.content),
    ['two', 'Hm', 'A'],
  );
});

test('ag-ui: an event that begins as the token before it is parsed as JSON parses it', async (t) => {
  const events = [];
  const { chat, server, ...client } = await setUp(t, 'ag-ui', { onEvent: (event) => events.push(event) });
  const tails = [
    '"a"',
    '"b"',
    '""',
    '"\\n\\u00e9\\""',
    '"c","name":"x"',
    '"d"',
    '"e","delta":"f"',
    '"g","value":{"a":1,"delta":"g"}',
    '"h"',
  ];
  const frames = tails.map((tail) => `{"type":"CUSTOM","delta":${tail}}`);
  const malformed = '{"type":"CUSTOM","delta":"}';
  server.interceptNextRun((response) =>
    response.end([...frames, malformed].map((json) => `data: ${json}\n\n`).join('')),
  );
  submitDraft(chat, 'one');
  await client.waitUntilIdle();
  assert.deepEqual(
    events,
    frames.map((json) => JSON.parse(json)),
  );
  assert.match(chat.view.rows[0].error, /not JSON/);
});
