import { expect, getEventNames, omitMetering, test } from './api.ts';

const getFirstSeq = (frames) => Number(frames[0].id.split(':')[1]);

for (const state of ['running', 'finished']) {
  test(`cursors on a ${state} turn are exclusive, and a bad one replays everything`, async ({
    api,
    chat,
  }) => {
    const { run, stream_id } = await api.start(chat, { message: 'hi' });
    const first = await api.open('chat/stream', { stream_id });
    await run.say('a', 'b');
    await run.startTool('terminal', { command: 'true' });
    const allFrames = await first.read('tool');
    if (state === 'finished') {
      await run.finish('c');
      await first.read();
    }

    const header = (seq) => ({ 'last-event-id': `${stream_id}:${seq}` });
    for (const [query, headers, seq] of [
      [{ after_seq: 2 }, {}, 3],
      [{ after_event_id: `${stream_id}:3` }, {}, 4],
      [{ after_event_id: `${stream_id}:3`, after_seq: 1 }, {}, 4],
      [{}, header(2), 3],
      [{ after_seq: 1 }, header(3), 2],
      [{ replay: 1 }, header(3), 1],
      [{ after_seq: 'x' }, {}, 1],
      [{ after_seq: -1 }, {}, 1],
      [{ after_seq: 99 }, {}, 1],
      [{ after_event_id: 'other:2' }, {}, 1],
    ]) {
      const frames = await (await api.open('chat/stream', { stream_id, ...query }, headers)).read('tool');
      expect(getFirstSeq(frames), JSON.stringify([query, headers])).toBe(seq);
      expect(frames.map(({ id }) => id)).toEqual(allFrames.slice(seq - 1).map(({ id }) => id));
    }
  });
}

test('with no cursor, a running turn does not repeat what a stream has had', async ({ api, chat }) => {
  const { run, stream_id } = await api.start(chat, { message: 'hi' });
  const first = await api.open('chat/stream', { stream_id });
  await run.say('early');
  await first.read('token');
  const second = await api.open('chat/stream', { stream_id });
  await run.finish('late');
  const frames = omitMetering(await second.read());
  expect(getEventNames(frames)).toEqual(['token', 'done', 'stream_end']);
  expect(frames[0].data).toEqual({ text: 'late' });
});

test('the status follows a turn from unknown to finished', async ({ api, chat }) => {
  const status = async (stream_id) => (await api.get('chat/stream/status', { stream_id })).body;
  expect(await status('absent')).toEqual({ active: false, replay_available: false, stream_id: 'absent' });

  const { run, stream_id } = await api.start(chat, { message: 'hi' });
  expect(await status(stream_id)).toMatchObject({ active: true, journal: { last_seq: 1, terminal: false } });
  const stream = await api.open('chat/stream', { stream_id });
  await run.finish('a');
  const frames = await stream.read();
  expect(getEventNames(omitMetering(frames))).toEqual(['context_status', 'token', 'done', 'stream_end']);
  await expect
    .poll(() => status(stream_id))
    .toMatchObject({
      active: false,
      replay_available: true,
      journal: { last_seq: frames.length, terminal_state: 'completed' },
    });
  expect(await (await api.open('chat/stream', { stream_id })).read()).toHaveLength(frames.length);
  expect(await (await api.open('chat/stream', { stream_id, after_seq: frames.length })).read()).toEqual([]);
});

test('the channel tells a new subscriber of missed rows or a running turn', async ({ api, chat }) => {
  const subscribe = () => api.open('session/stream', { session_id: chat.id, known_count: 2 });
  expect(await (await subscribe()).read('session-updated')).toMatchObject([
    { event: 'initial', id: undefined, data: { session_id: chat.id } },
    { event: 'session-updated', data: { message_count: 4 } },
  ]);

  const { stream_id, pending_started_at } = await api.start(chat, { message: 'hi' });
  expect(await (await subscribe()).read('server_turn_started')).toMatchObject([
    { event: 'initial' },
    { event: 'server_turn_started', data: { stream_id, pending_started_at, recovered: true } },
  ]);
});
