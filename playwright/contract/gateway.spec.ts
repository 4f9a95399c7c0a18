// The behaviour of Hermes WebUI when a gateway answers its prompts.
import { gatewayUrl } from '../support/settings.ts';
import { expect, getContents, getEventNames, test } from './api.ts';

test.skip(({ backend }) => backend === 'agent', 'Needs the gateway backend');

test('a turn streams, then is stored as a prompt and one answer', async ({ api, chat }) => {
  const attachments = [{ name: 'a.txt', path: '/files/a.txt', mime: 'text/plain', size: 3 }];
  const { run, stream_id, pending_started_at } = await api.start(chat, { message: ' hi ', attachments });
  const stream = await api.open('chat/stream', { stream_id });
  await run.emit({ event: 'reasoning.available', text: 'hm' });
  await run.say('Let me check: ');
  await run.useTool('terminal', { command: 'ls' }, { preview: 'ok' });
  await run.finish('fine. ');

  const frames = await stream.read();
  const names = [
    'context_status',
    'reasoning',
    'token',
    'tool',
    'tool_complete',
    'token',
    'done',
    'stream_end',
  ];
  expect(getEventNames(frames)).toEqual(names);
  expect(frames.map(({ id }) => id)).toEqual(names.map((_, i) => `${stream_id}:${i + 1}`));
  const tool = { name: 'terminal', is_error: false, tid: expect.any(String) };
  expect(frames[3].data).toEqual({
    ...tool,
    event_type: 'tool.started',
    args: { command: 'ls' },
    preview: null,
  });
  expect(frames[4].data).toEqual({ ...tool, event_type: 'tool.completed', args: {}, preview: 'ok' });

  const { session } = frames[6].data;
  expect(session).toMatchObject({ session_id: chat.id, message_count: 6, active_stream_id: null });
  expect(session).not.toHaveProperty('_messages_offset');
  expect(session.messages.slice(4)).toEqual([
    { role: 'user', content: 'hi', timestamp: pending_started_at, attachments, id: 1 },
    {
      role: 'assistant',
      content: 'Let me check: fine.',
      timestamp: expect.any(Number),
      reasoning: 'hm',
      id: 2,
    },
  ]);
  expect((await api.read(chat)).messages).toEqual(session.messages);
});

test('a running turn is in the pending fields and the snapshot, not in the rows', async ({ api, chat }) => {
  const { run, stream_id, pending_started_at } = await api.start(chat, { message: 'hi' });
  await run.say('So ', 'far');
  await run.startTool('terminal', { command: 'ls' });
  await (await api.open('chat/stream', { stream_id })).read('tool');

  const pending = { active_stream_id: stream_id, pending_user_message: 'hi', pending_started_at };
  const session = await api.read(chat);
  expect(session).toMatchObject({ ...pending, message_count: 4, pending_user_source: 'webui' });
  expect(session.messages).toHaveLength(4);
  const snapshot = {
    stream_id,
    last_seq: 4,
    last_event_id: `${stream_id}:4`,
    last_assistant_text: 'So far',
    messages: [],
    tool_calls: [{ name: 'terminal', args: { command: 'ls' }, done: false }],
  };
  expect(session.runtime_journal_snapshot).toMatchObject(snapshot);
  expect((await api.read(chat, { messages: 0 })).runtime_journal_snapshot).toMatchObject(snapshot);
  const page = await api.read(chat, { msg_limit: 30 });
  expect(page).toMatchObject(pending);
  expect(page).not.toHaveProperty('runtime_journal_snapshot');
});

test('a busy conversation refuses a prompt and a compression, and declines a steer', async ({
  api,
  chat,
}) => {
  const post = (path, fields) => api.post(path, { session_id: chat.id, ...fields });
  expect((await post('chat/start', { message: ' ' })).status).toBe(400);
  const idle = { accepted: false, fallback: 'no_cached_agent', stream_id: null };
  expect((await post('chat/steer', { text: 'left' })).body).toEqual(idle);
  expect((await api.get('session/compress/status', { session_id: chat.id })).body.status).toBe('idle');

  const { stream_id } = await api.start(chat, { message: 'hi' });
  const refusal = await post('chat/start', { message: 'again' });
  expect(refusal).toMatchObject({ status: 409, body: { active_stream_id: stream_id } });
  expect((await post('session/compress/start')).status).toBe(409);
  const queued = { accepted: false, fallback: 'gateway_steer_queued', stream_id };
  expect((await post('chat/steer', { text: 'left' })).body).toEqual(queued);
});

test('a stop keeps the prompt and the partial answer', async ({ api, agent, chat }) => {
  const { run, stream_id, pending_started_at } = await api.start(chat, { message: 'hi' });
  const stream = await api.open('chat/stream', { stream_id });
  await run.say('Half ');
  await run.startTool('terminal', { command: 'ls' });
  await stream.read('tool');
  // In Hermes WebUI, `run.cancelled` races the stop's acknowledgement. A second reader takes the
  // gateway's remaining frames, so the acknowledgement always wins.
  await fetch(`${gatewayUrl}/v1/runs/${run.record.id}/events`);

  expect((await api.get('chat/cancel', { stream_id })).body).toEqual({
    ok: true,
    cancelled: true,
    stream_id,
  });
  expect(await agent.stops(chat)).toEqual([true]);
  const { messages } = await api.read(chat);
  expect(messages.slice(4)).toMatchObject([
    { role: 'user', content: 'hi', timestamp: Math.floor(pending_started_at) },
    { content: 'Half', _partial: true, _partial_tool_calls: [{ name: 'terminal', done: false }] },
    { content: expect.stringMatching(/^\*\*Task cancelled:/), _error: true },
  ]);
  expect(await stream.read()).toMatchObject([
    { event: 'cancel', id: `${stream_id}:3`, data: { type: 'cancelled', session: { messages } } },
  ]);
});

test('a failure is stored after the prompt and the partial answer', async ({ api, chat }) => {
  const { run, stream_id } = await api.start(chat, { message: 'hi' });
  await run.say('Half');
  await run.fail('boom');
  const last = (await (await api.open('chat/stream', { stream_id })).read()).at(-1);
  expect(last).toMatchObject({
    event: 'apperror',
    data: { type: 'error', message: 'boom', session_id: chat.id },
  });
  expect(getContents(last.data.session).slice(4)).toEqual(['hi', 'Half', '**Error:** boom']);
  expect((await api.get('chat/stream/status', { stream_id })).body.journal.terminal_state).toBe('errored');
});

for (const [ending, event] of [
  ['run.completed', 'apperror'],
  ['run.cancelled', 'cancel'],
]) {
  test(`${ending} with no text gives ${event} and loses the prompt`, async ({ api, server, chat }) => {
    const { run, stream_id } = await api.start(chat, { message: 'hi' });
    await run.emit({ event: ending });
    expect(getEventNames(await (await api.open('chat/stream', { stream_id })).read())).toEqual([
      'context_status',
      event,
    ]);
    await server.waitUntilIdle(chat);
    expect((await api.read(chat)).message_count).toBe(4);
  });
}

test('ids count on from the highest, so an undo frees them', async ({ api, chat }) => {
  await api.runTurn(chat, 'one', 'first');
  await api.runTurn(chat, 'two', 'second');
  await api.post('session/undo', { session_id: chat.id });
  await api.runTurn(chat, 'three', 'third');
  const stored = (await api.read(chat)).messages.slice(4).map(({ id, content }) => `${id} ${content}`);
  expect(stored).toEqual(['1 one', '2 first', '3 three', '4 third']);
});
