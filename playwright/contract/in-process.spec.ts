// The behaviour of Hermes WebUI when Hermes Agent runs in its process.
import { formatVerdict } from '../support/agent.ts';
import {
  test as base,
  createRows,
  expect,
  getContents,
  getEventNames,
  omitMetering,
  type Turn,
} from './api.ts';

const echoArgs = { command: 'echo ok', timeout: 5 };
/** The result of `echoArgs`, which the scripted gateway must supply to the demo backend. */
const echoResult = { preview: '{"output": "ok", "exit_code": 0, "error": null}' };

const test = base.extend({
  // The demo backend imitates an in-process turn after the frame `run.in_process`, which the model server ignores.
  api: async ({ api }, use) => {
    const start = async (conversation, fields): Promise<Turn> => {
      const turn = await api.start(conversation, fields);
      await turn.run.emit({ event: 'run.in_process' });
      return turn;
    };
    await use({ ...api, start });
  },
});

test.skip(({ host, backend }) => host === 'hermes' && backend === 'gateway', 'Needs the in-process backend');

async function startTurn(api, conversation) {
  const turn = await api.start(conversation, { message: 'hi' });
  return { ...turn, stream: await api.open('chat/stream', { stream_id: turn.stream_id }) };
}

test('a turn streams round by round, and is stored with its tool rows', async ({ api, chat }) => {
  const { run, stream, stream_id, pending_started_at } = await startTurn(api, chat);
  await run.streamReasoning('hm');
  await run.say('Let me check: ');
  await run.useTool('terminal', echoArgs, echoResult);
  await run.finish('Fine. ');

  const allFrames = await stream.read();
  expect(allFrames.map(({ id }) => id)).toEqual(allFrames.map((_, index) => `${stream_id}:${index + 1}`));
  expect(getEventNames(allFrames).slice(-3)).toEqual(['done', 'metering', 'stream_end']);
  const frames = omitMetering(allFrames);
  const tid = frames[4].data.tid;
  const tool = { name: 'terminal', tid, args: { command: 'echo ok', timeout: '5' } };
  expect(frames.map(({ event, data }) => [event, data])).toEqual([
    ['context_status', expect.anything()],
    ['reasoning', { text: 'hm' }],
    ['token', { text: 'Let me check: ' }],
    ['interim_assistant', { text: 'Let me check:', already_streamed: true }],
    ['tool', { ...tool, event_type: 'tool.started', preview: null }],
    ['tool_complete', { ...tool, event_type: 'tool.completed', preview: 'ok', is_error: false }],
    ['token', { text: '\n\nFine. ' }],
    ['done', expect.anything()],
    ['stream_end', { session_id: chat.id }],
  ]);

  const { messages } = await api.read(chat);
  expect(frames[7].data.session.messages).toEqual(messages);
  expect(messages.slice(4)).toMatchObject([
    { id: 5, role: 'user', content: 'hi', timestamp: pending_started_at },
    { id: 6, role: 'assistant', content: 'Let me check:', reasoning: 'hm', tool_calls: [{ id: tid }] },
    { id: 7, role: 'tool', tool_call_id: tid, name: 'terminal', content: echoResult.preview },
    { id: 8, role: 'assistant', content: 'Fine.' },
  ]);
  expect(JSON.parse(messages[5].tool_calls[0].function.arguments)).toEqual(echoArgs);
  expect(messages[5].timestamp).toBeCloseTo(messages[7].timestamp, 1);
});

test('a live argument is truncated, and a tool error is not flagged', async ({ api, chat }) => {
  const { run, stream } = await startTurn(api, chat);
  const args = { path: 'absent.txt', note: 'x'.repeat(121) };
  await run.useTool('read_file', args, { preview: '{"error": "File not found: absent.txt"}', error: true });
  expect((await stream.read('tool_complete')).at(-1).data).toMatchObject({
    args: { path: 'absent.txt', note: `${'x'.repeat(120)}...` },
    preview: expect.stringMatching(/^File not found/),
    is_error: false,
  });
});

test('a read during a turn has its prompt and tool rounds, without IDs', async ({ api, chat }) => {
  const { run, stream, pending_started_at } = await startTurn(api, chat);
  await run.say('First');
  const call = await run.startBlockingTool();
  await stream.read('tool');
  expect(getContents(await api.read(chat)).slice(4)).toEqual(['hi', 'First']);

  await run.completeTool(call);
  await run.say('Second');
  await stream.read('token');
  for (const query of [{}, { msg_limit: 30 }]) {
    const session = await api.read(chat, query);
    expect(session).toMatchObject({ message_count: 7, pending_user_message: 'hi' });
    expect(session.messages.slice(4)).toMatchObject([
      { role: 'user', content: 'hi', timestamp: pending_started_at },
      { role: 'assistant', content: 'First' },
      { role: 'tool', tool_call_id: call.tool_call_id },
    ]);
    expect(session.messages.filter((row) => 'id' in row)).toEqual([]);
  }
  expect((await api.read(chat, { messages: 0 })).message_count).toBe(4);
});

test('a stop replaces the tool rounds by one partial row', async ({ api, chat }) => {
  const { run, stream, stream_id, pending_started_at } = await startTurn(api, chat);
  await run.say('First');
  await run.useTool('terminal', echoArgs, echoResult);
  await stream.read('tool_complete');
  await run.say('Second');
  const lastToken = (await stream.read('token')).at(-1);

  expect((await api.get('chat/cancel', { stream_id })).body).toEqual({
    ok: true,
    cancelled: true,
    stream_id,
  });
  const lastFrames = [lastToken, ...(await stream.read())].slice(-2);
  expect(lastFrames[1]).toMatchObject({ event: 'cancel', id: lastFrames[0].id, data: { type: 'cancelled' } });
  const { messages } = await api.read(chat);
  expect(messages.slice(4)).toMatchObject([
    { role: 'user', content: 'hi', timestamp: Math.floor(pending_started_at) },
    { content: 'First\n\nSecond', _partial: true, _partial_tool_calls: [{ name: 'terminal', done: true }] },
    { content: expect.stringMatching(/^\*\*Task cancelled:/), _error: true },
  ]);
  expect(messages.filter((row) => 'id' in row)).toEqual([]);
});

test('a steer is appended to the next tool row, and is lost if none follows', async ({
  api,
  server,
  chat,
}) => {
  const sendSteer = async (text) => (await api.post('chat/steer', { session_id: chat.id, text })).body;
  expect(await sendSteer('too early')).toEqual({
    accepted: false,
    fallback: 'no_cached_agent',
    stream_id: null,
  });
  const { run, stream, stream_id } = await startTurn(api, chat);
  const call = await run.startBlockingTool();
  await stream.read('tool');
  expect(await sendSteer('use tabs')).toEqual({ accepted: true, fallback: null, stream_id });
  await run.completeTool(call);
  await run.say('Using ');
  expect(JSON.stringify(await stream.read('token'))).not.toContain('use tabs');
  expect((await sendSteer('too late')).accepted).toBe(true);
  await run.finish('tabs');

  const frames = await stream.read();
  expect(getEventNames(omitMetering(frames))).toEqual(['token', 'done', 'stream_end']);
  expect(JSON.stringify(frames)).not.toContain('too late');
  const { messages } = await api.read(chat);
  expect(messages.slice(4).map(({ role }) => role)).toEqual(['user', 'assistant', 'tool', 'assistant']);
  expect(messages[6].content).toMatch(
    /\n\n\[OUT-OF-BAND USER MESSAGE .*\]\nuse tabs\n\[\/OUT-OF-BAND USER MESSAGE\]$/,
  );
  await server.waitUntilIdle(chat);
  expect(await sendSteer('idle')).toEqual({ accepted: false, fallback: 'not_running', stream_id: null });
});

test('a provider error stores the prompt with its workspace prefix and no timestamp', async ({
  api,
  chat,
}) => {
  const { run, stream } = await startTurn(api, chat);
  await run.useTool('terminal', echoArgs, echoResult);
  await run.fail('boom');
  const { event, data } = (await stream.read()).at(-1);
  expect(event).toBe('apperror');
  expect(data).toMatchObject({ type: 'error', message: expect.stringMatching(/boom$/), session_id: chat.id });
  expect(data.session.messages.slice(4)).toMatchObject([
    { id: 5, role: 'user', content: `[Workspace::v1: ${chat.workspace}]\nhi` },
    { id: 6, role: 'assistant' },
    { id: 7, role: 'tool' },
    { content: `**Error:** ${data.message}`, _error: true },
  ]);
  expect(data.session.messages[4]).not.toHaveProperty('timestamp');
});

test('a provider error after some text stores the prompt twice', async ({ api, chat }) => {
  const { run, stream, pending_started_at } = await startTurn(api, chat);
  await run.say('Half');
  await run.fail('boom');
  await stream.read();
  expect((await api.read(chat)).messages.slice(4)).toMatchObject([
    { id: 5, role: 'user', content: `[Workspace::v1: ${chat.workspace}]\nhi` },
    { id: 6, role: 'assistant', content: 'Half', _partial: true },
    { id: 7, role: 'user', content: expect.stringMatching(/^\[System: The previous response was cut off/) },
    { role: 'user', content: 'hi', timestamp: Math.floor(pending_started_at), _recovered: true },
    { role: 'assistant', _error: true },
  ]);
});

test('only the 409 of chat/start names the active stream', async ({ api, chat }) => {
  const { stream_id } = await startTurn(api, chat);
  const postRequest = (path, fields = {}) => api.post(path, { session_id: chat.id, ...fields });
  const error = 'session already has an active stream';
  expect(await postRequest('chat/start', { message: 'again' })).toEqual({
    status: 409,
    body: { error, active_stream_id: stream_id },
  });
  expect(await postRequest('btw', { question: 'why?' })).toEqual({ status: 409, body: { error } });
  expect(await postRequest('session/compress/start')).toEqual({
    status: 409,
    body: { error: expect.any(String) },
  });
});

test('a side question has its own listed session, and its stream ends with done', async ({
  api,
  agent,
  server,
  chat,
}) => {
  const { body } = await api.post('btw', { session_id: chat.id, question: 'Why?' });
  expect(body.parent_session_id).toBe(chat.id);
  const side = await server.adopt(body.session_id);
  const stream = await api.open('chat/stream', { stream_id: body.stream_id });
  await (await agent.nextRun(side)).finish('Because');

  const frames = omitMetering(await stream.read('done'));
  expect(getEventNames(frames)).toEqual(['context_status', 'token', 'done']);
  expect(frames[2].data).toMatchObject({
    ephemeral: true,
    answer: 'Because',
    session: { session_id: side.id },
  });
  await expect
    .poll(() => server.get('chat/stream/status', { stream_id: body.stream_id }))
    .toMatchObject({ active: false, journal: { last_event: 'done', terminal_state: 'completed' } });
  expect((await api.read(chat)).messages).toEqual(createRows(4));
  const { sessions } = (await api.get('sessions')).body;
  expect(sessions.find((row) => row.session_id === side.id).title).toBe('btw: Why?');
});

test('a background result is returned once', async ({ api, agent, server, chat }) => {
  const getResults = async () => (await server.get('background/status', { session_id: chat.id })).results;
  const { body } = await api.post('background', { session_id: chat.id, prompt: 'Count' });
  const run = await agent.nextRun({ id: body.session_id });
  expect(await getResults()).toEqual([]);
  await run.finish('Twelve');
  await expect
    .poll(getResults)
    .toEqual([
      { task_id: body.task_id, prompt: 'Count', answer: 'Twelve', completed_at: expect.any(Number) },
    ]);
  expect(await getResults()).toEqual([]);
  expect((await api.read(chat)).messages).toEqual(createRows(4));
});

test('compression in mid-turn keeps the session ID and every row', async ({ api, server, host }) => {
  const chat = await server.seed('Long', createRows(80));
  const { run, stream } = await startTurn(api, chat);
  await run.triggerCompression();
  if (host === 'app') await run.emit({ event: 'session.compress', in_place: true });
  await run.finish('Done');

  const frames = omitMetering(await stream.read()).slice(-5);
  expect(getEventNames(frames)).toEqual(['compressing', 'token', 'compressed', 'done', 'stream_end']);
  expect(frames[2].data).toMatchObject({ old_session_id: chat.id, new_session_id: chat.id });
  const session = await api.read(chat);
  expect(session).toMatchObject({ session_id: chat.id, message_count: 84, pre_compression_snapshot: false });
  expect(getContents(session).slice(0, 81)).toEqual([...getContents({ messages: createRows(80) }), 'hi']);
});

test('approval and clarify events come between tool and tool_complete', { tag: '@agent-only' }, async ({
  api,
  chat,
}) => {
  const { run, stream } = await startTurn(api, chat);
  await run.requestApproval();
  const approvalFrames = omitMetering(await stream.read('approval'));
  expect(getEventNames(approvalFrames)).toEqual(['context_status', 'tool', 'approval']);
  const { approval_id } = approvalFrames[2].data;
  await api.post('approval/respond', { session_id: chat.id, approval_id, choice: 'deny' });

  const call = await run.askQuestion('Which?', ['a', 'b']);
  const clarifyFrames = omitMetering(await stream.read('clarify'));
  expect(clarifyFrames).toMatchObject([
    { event: 'tool_complete', data: { preview: expect.stringMatching(/^BLOCKED/) } },
    { event: 'tool', data: { args: { choices: "['a', 'b']" } } },
    { event: 'clarify', data: { question: 'Which?', choices_offered: ['a', 'b'] } },
  ]);
  const { clarify_id } = clarifyFrames[2].data;
  await api.post('clarify/respond', { session_id: chat.id, clarify_id, response: 'b' });
  expect(JSON.parse(await run.getToolResult(call)).user_response).toBe('b');
});

test('a goal turn is stored and idle before its verdict', { tag: '@agent-only' }, async ({
  api,
  agent,
  chat,
}) => {
  const goal = `Finish ${chat.id}`;
  const verdict = await agent.holdCompletion('verdict', goal);
  const { stream_id } = (await api.post('goal', { session_id: chat.id, args: goal })).body;
  const stream = await api.open('chat/stream', { stream_id });
  await (await agent.nextRun(chat)).finish('Half done');
  await verdict.waitForRequest();
  expect(await api.read(chat)).toMatchObject({ message_count: 6, active_stream_id: null });
  expect((await api.get('chat/stream/status', { stream_id })).body.active).toBe(true);

  await verdict.reply(formatVerdict('continue'));
  const expectedEvents = ['context_status', 'token', 'goal', 'goal', 'goal_continue', 'done', 'stream_end'];
  expect(getEventNames(omitMetering(await stream.read()))).toEqual(expectedEvents);
});
