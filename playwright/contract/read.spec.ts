import { createRows, expect, getContents, test } from './api.ts';

const call = (id) => ({
  role: 'assistant',
  content: 'calling',
  tool_calls: [{ id, function: { name: 'terminal', arguments: '{}' } }],
});
const result = (id, content) => ({ role: 'tool', tool_call_id: id, content });

test('an import comes back as it was sent, with no ids', async ({ api, server }) => {
  const messages = [
    ...createRows(2),
    { role: 'user', content: [{ type: 'text', text: '<b>日本語' }], extra: [1] },
  ];
  const session = await api.read(await server.seed('Import', messages));
  expect(session.messages).toEqual(messages);
  expect(session).toMatchObject({
    message_count: 3,
    _messages_offset: 0,
    _messages_truncated: false,
    _msg_limit_max: 500,
    active_stream_id: null,
    pending_user_message: null,
    pending_started_at: null,
  });
});

for (const [query, offset, length] of [
  [{ msg_limit: 30 }, 570, 30],
  [{ msg_limit: 30, msg_before: 570 }, 540, 30],
  [{ msg_limit: 30, msg_before: 10 }, 0, 10],
  [{ msg_limit: 30, msg_before: 0 }, 0, 0],
  [{ msg_limit: 30, msg_before: -1 }, 0, 0],
  [{ msg_limit: 30, msg_before: 9999 }, 570, 30],
  [{ msg_limit: 9999 }, 100, 500],
  [{ msg_limit: 0 }, 599, 1],
  [{ msg_limit: 'many' }, 0, 600],
  [{ msg_before: 7 }, 0, 7],
  [{ messages: 0, msg_limit: 30 }, 0, 0],
]) {
  test(`${JSON.stringify(query)} gives ${length} rows from ${offset}`, async ({ api, server }) => {
    const session = await api.read(await server.seed('Paging', createRows(600)), query);
    expect(session.messages).toEqual(createRows(600).slice(offset, offset + length));
    expect(session).toMatchObject({
      message_count: 600,
      _messages_offset: offset,
      _messages_truncated: offset > 0,
    });
  });
}

test('tool rows ride along uncounted, and unmatched ones at the end are cut', async ({ api, server }) => {
  const messages = [...createRows(3), call('a'), result('a', 'kept'), result('other', 'cut')];
  const tool_calls = [1, 3].map((i) => ({ name: `tool${i}`, assistant_msg_idx: i }));
  const session = await api.read(await server.seed('Tools', messages, { tool_calls }), { msg_limit: 2 });
  expect(getContents(session)).toEqual(['row 2', 'calling', 'kept']);
  expect(session).toMatchObject({ message_count: 6, _messages_offset: 2 });
  expect(session.tool_calls).toEqual([{ name: 'tool3', assistant_msg_idx: 1 }]);
});

test('only a limited load clips a tool row', async ({ api, server }) => {
  const output = '😀'.repeat(5000);
  const chat = await server.seed('Clip', [...createRows(1), call('a'), result('a', output)]);
  expect((await api.read(chat)).messages[2]).toEqual(result('a', output));
  const clipped = (await api.read(chat, { msg_limit: 30 })).messages[2];
  expect(clipped).toMatchObject({ _content_truncated: true, _content_original_chars: 5000 });
  expect(clipped.content).toMatch(/^😀{4096}\n\n\[Tool output truncated.*\]$/u);
});

test('secrets are masked in rows but not in a draft', async ({ api, server }) => {
  const key = `sk-${'a'.repeat(20)}wxyz`;
  const content = `use ${key} or API_KEY=short, task-force-meeting`;
  const chat = await server.seed('Mask', [{ role: 'user', content }]);
  await api.post('session/draft', { session_id: chat.id, text: key });
  const session = await api.read(chat);
  expect(getContents(session)).toEqual(['use sk-aaa...wxyz or API_KEY=*** task-force-meeting']);
  expect(session.composer_draft.text).toBe(key);
});

test('what does not exist gives 404', async ({ api, chat }) => {
  const gone = { status: 404, body: { error: 'Session not found' } };
  expect(await api.get('session', { session_id: 'absent' })).toEqual(gone);
  expect(await api.post('session/draft', { session_id: 'absent', text: 'x' })).toEqual(gone);
  expect(await api.post('chat/start', { session_id: 'absent', message: 'x' })).toEqual(gone);
  expect((await api.get('chat/stream', { stream_id: 'absent' })).status).toBe(404);
  expect((await api.get('session/draft', { session_id: chat.id })).status).toBe(404);
  expect((await api.get('file', { session_id: chat.id, path: 'absent.txt' })).status).toBe(404);
});
