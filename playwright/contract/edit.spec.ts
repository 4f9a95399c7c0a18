import { expect, getContents, test } from './api.ts';

const findListEntry = async (api, id, list = 'sessions') =>
  (await api.get('sessions')).body[list].find((row) => row.session_id === id);

test('a new conversation is listed once it has a turn, under its prompt', async ({ api, server }) => {
  const { session } = (await api.post('session/new', {})).body;
  expect(session).toMatchObject({ title: 'Untitled', messages: [], message_count: 0 });
  const chat = await server.adopt(session.session_id);
  expect(await findListEntry(api, chat.id)).toBeUndefined();

  const { title, stream_id } = await api.start(chat, { message: 'x'.repeat(70) });
  expect(title).toBe('x'.repeat(64));
  expect(await findListEntry(api, chat.id)).toMatchObject({
    title,
    active_stream_id: stream_id,
    is_streaming: true,
  });
});

test('a title is trimmed and cut to 80 characters', async ({ api, chat }) => {
  const { body } = await api.post('session/rename', { session_id: chat.id, title: ` ${'é'.repeat(90)}` });
  expect(body.session.title).toBe('é'.repeat(80));
  expect((await api.post('session/rename', { session_id: chat.id, title: '' })).status).toBe(400);
});

test('a delete can be repeated', async ({ api, chat }) => {
  for (const _ of [1, 2])
    expect((await api.post('session/delete', { session_id: chat.id })).body.ok).toBe(true);
  expect((await api.get('session', { session_id: chat.id })).status).toBe(404);
  expect(await findListEntry(api, chat.id)).toBeUndefined();
});

test('a fork copies rows, and keeps its archived parent as a reference row', async ({
  api,
  server,
  chat,
}) => {
  const { body } = await api.post('session/branch', { session_id: chat.id, keep_count: 2 });
  expect(body).toMatchObject({ title: `${chat.title} (fork)`, parent_session_id: chat.id });
  const fork = await server.adopt(body.session_id);
  expect(getContents(await api.read(fork))).toEqual(['row 0', 'row 1']);
  expect(await findListEntry(api, fork.id)).toMatchObject({
    session_source: 'fork',
    parent_session_id: chat.id,
  });

  await api.post('session/archive', { session_id: chat.id, archived: true });
  expect(await findListEntry(api, chat.id)).toBeUndefined();
  expect(await findListEntry(api, chat.id, 'sidebar_reference_sessions')).toMatchObject({ archived: true });
});

test('truncate keeps a count of raw rows', async ({ api, chat }) => {
  const truncate = (keep_count) => api.post('session/truncate', { session_id: chat.id, keep_count });
  for (const bad of [-1, 'some', undefined]) expect((await truncate(bad)).status).toBe(400);
  expect((await truncate(99)).body.session.messages).toHaveLength(4);
  expect(getContents((await truncate(1)).body.session)).toEqual(['row 0']);
  expect(getContents(await api.read(chat))).toEqual(['row 0']);
});

test('retry and undo drop the last turn, then refuse with 200', async ({ api, chat }) => {
  const post = (name) => api.post(`session/${name}`, { session_id: chat.id });
  expect((await post('retry')).body).toEqual({ ok: true, last_user_text: 'row 2', removed_count: 2 });
  expect((await post('undo')).body).toEqual({ ok: true, removed_preview: 'row 0', removed_count: 2 });
  for (const name of ['retry', 'undo']) {
    expect(await post(name)).toEqual({ status: 200, body: { error: expect.any(String) } });
  }
});

test('clear resets the title and answers without messages', async ({ api, chat }) => {
  const { session } = (await api.post('session/clear', { session_id: chat.id })).body;
  expect(session).toMatchObject({ title: 'Untitled', message_count: 0 });
  expect(session).not.toHaveProperty('messages');
  expect(getContents(await api.read(chat))).toEqual([]);
});

test('an import needs an array of messages', async ({ api }) => {
  expect((await api.post('session/import', { messages: 'none' })).status).toBe(400);
});

test('another site cannot post', async ({ request, chat, baseURL }) => {
  // Hermes WebUI leaves a refused body unread, which can reset the connection before its response.
  const clear = (headers, data?: object) => request.post('api/session/clear', { data, headers });
  expect((await clear({ origin: 'https://other.example' })).status()).toBe(403);
  expect((await clear({ 'sec-fetch-site': 'cross-site' })).status()).toBe(403);
  expect((await clear({ origin: new URL(baseURL).origin }, { session_id: chat.id })).status()).toBe(200);
});

test('authentication is off', async ({ api }) => {
  expect((await api.get('auth/status')).body).toMatchObject({ auth_enabled: false, logged_in: false });
  expect((await api.post('auth/logout', {})).body).toEqual({ ok: true });
});
