// The behaviour of turns that both backends share.
import { expect, getContents, test } from './api.ts';

test('a stop of an unknown turn does nothing', async ({ api }) => {
  const { body } = await api.get('chat/cancel', { stream_id: 'absent' });
  expect(body).toEqual({ ok: true, cancelled: false, stream_id: 'absent' });
});

test('the same prompt twice is stored twice', async ({ api, chat }) => {
  await api.runTurn(chat, 'again', 'first');
  await api.runTurn(chat, 'again', 'second');
  expect(getContents(await api.read(chat)).slice(4)).toEqual(['again', 'first', 'again', 'second']);
});

test('regenerating needs the current revision, and replaces the answer', async ({ api, server, chat }) => {
  await api.runTurn(chat, 'hi', 'first');
  expect(await api.read(chat, { msg_limit: 2 })).not.toHaveProperty('regeneration_revision');
  const stale = { session_id: chat.id, regenerate: true, regeneration_revision: 'old' };
  expect(await api.post('chat/start', stale)).toMatchObject({
    status: 409,
    body: { code: 'stale_regeneration_revision' },
  });

  const { regeneration_revision } = await api.read(chat);
  const { run } = await api.start(chat, { regenerate: true, regeneration_revision });
  expect(run.prompt).toBe('hi');
  const running = await api.read(chat);
  expect(running.messages.slice(4)).toMatchObject([{ content: 'hi', _active_turn_user: true }]);
  await run.finish('second');
  await server.waitUntilIdle(chat);
  const settled = await api.read(chat);
  expect(getContents(settled).slice(4)).toEqual(['hi', 'second']);
  expect(settled.messages[4]).not.toHaveProperty('_active_turn_user');
});
