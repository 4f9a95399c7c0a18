// The socket carries every stream of the page, of any size, with the tab's current credentials.
import { paragraphs, plainTurns } from '../support/transcripts.ts';
import { expect, test } from './fixtures.ts';

test('an answer of several windows of flow control arrives whole', { tag: '@app-only' }, async ({
  addDevice,
  alpha,
}) => {
  const { chat, turns } = await (await addDevice()).openWindow(alpha);
  const texts = paragraphs(400_000);
  const run = await turns.start(alpha, 'Write it all');
  await run.say(...texts);
  await expect
    .poll(async () => (await chat.rows.last().textContent())?.trim() === texts.join('').trim())
    .toBe(true);
});

test('a new login gets a new socket', async ({ addDevice, alpha }) => {
  const { link, openWindow } = await addDevice();
  const { chat, turns } = await openWindow(alpha);
  const handshakes: string[] = [];
  link.chooseFault = (chunk) => {
    if (chunk.includes('GET /api/turnkeep/socket')) handshakes.push(`${chunk}`);
    return { type: 'forward' };
  };
  await chat.page.context().addCookies([{ name: 'hermes_session', value: 'second', url: link.url }]);
  await turns.complete(alpha, 'Hello', 'Welcome');
  expect(handshakes.at(-1)).toContain('hermes_session=second');
  await turns.expectOnly(alpha, ['Hello']);
});

test("the page's own streams and its terminal take no connection", { tag: '@hermes-only' }, async ({
  addDevice,
  server,
  alpha,
}) => {
  const { link, openWindow } = await addDevice();
  const streamRequests: string[] = [];
  link.chooseFault = (chunk) => {
    if (/^GET .*accept: text\/event-stream/is.test(`${chunk}`))
      streamRequests.push(`${chunk}`.split('\r')[0]);
    return { type: 'forward' };
  };
  const { chat } = await openWindow(alpha);
  await server.post('terminal/start', { session_id: alpha.id });
  const output = await chat.page.evaluateHandle((id) => {
    const texts: string[] = [];
    new EventSource(`api/terminal/output?session_id=${id}`).addEventListener('output', ({ data }) =>
      texts.push(JSON.parse(data).text),
    );
    return texts;
  }, alpha.id);
  await server.post('terminal/input', { session_id: alpha.id, data: 'echo $((6 * 7))x\n' });
  await expect.poll(() => output.evaluate((texts) => texts.join(''))).toContain('42x');
  await server.post('terminal/close', { session_id: alpha.id });
  await chat.refreshSidebarFor(await server.seed('Later', plainTurns('Later', 1)));
  expect(streamRequests).toEqual([]);
});
