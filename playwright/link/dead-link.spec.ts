// A link that goes silent, and a proxy that is killed, lose and double nothing.
import { alphaRows, expect, expectMode, MODES, test } from './fixtures.ts';

/** Longer than the time for which a silent link goes unnoticed, with room for a busy machine. */
const DETECTION = { timeout: 30_000 };

test('an answer resumes after its connections have gone silent', async ({ addDevice, alpha }) => {
  const device = await addDevice();
  const { chat, turns } = await device.openWindow(alpha);
  const run = await turns.start(alpha, 'Count', 'one');
  device.link.silenceConnections();
  await run.say('two\u200b ');
  await expect(chat.rows.last()).toContainText('one two', DETECTION);
  await turns.finish(run, 'three');
  await turns.complete(alpha, 'Again', 'four');
  await expect(chat.rows).toHaveText([...alphaRows, 'Count', 'one two three', 'Again', 'four']);
});

test('the page says that its link is dead, and a message waits for its return', async ({
  addDevice,
  agent,
  server,
  alpha,
}) => {
  const device = await addDevice();
  const { chat, turns } = await device.openWindow(alpha);
  const status = chat.page.getByText(/Reconnecting|You are offline/).filter({ visible: true });
  const run = await turns.start(alpha, 'Count', 'one');
  const endOutage = device.link.beginOutage();
  await expect(status).toHaveCount(1, DETECTION);
  await run.finish('two');
  await server.waitUntilIdle(alpha);
  endOutage();
  await expect(chat.stopButton).toBeHidden(DETECTION);
  await expect(status).toHaveCount(0, DETECTION);

  const endSecondOutage = device.link.beginOutage();
  await chat.send('Into the tunnel');
  await expect(chat.page.getByText(/sen(t|ding) again/i)).toBeVisible(DETECTION);
  endSecondOutage();
  await expect.poll(() => agent.prompts(alpha), DETECTION).toHaveLength(2);
  await (await agent.nextRun(alpha)).finish('Out again');
  await expect(chat.rows).toHaveText(
    [...alphaRows, 'Count', 'one two', 'Into the tunnel', 'Out again'],
    DETECTION,
  );
  await turns.expectOnly(alpha, ['Count', 'Into the tunnel']);
});

for (const event of ['online', 'visibilitychange']) {
  test(`"${event}" replaces a dead socket before a heartbeat is missed`, async ({ addDevice, alpha }) => {
    const device = await addDevice();
    const { chat, turns } = await device.openWindow(alpha);
    // The ticks that count missed heartbeats never come.
    await chat.page.addInitScript(() => Object.assign(window, { setInterval: () => 0 }));
    await chat.reload();
    await expectMode(chat, MODES.socket);
    const run = await turns.start(alpha, 'Count', 'one');
    device.link.silenceConnections();
    await run.say('two\u200b ');
    await chat.page.evaluate((name) => dispatchEvent(new Event(name)), event);
    await expect(chat.rows.last()).toContainText('one two');
  });
}

test('a turn and the queue behind it survive a killed proxy', async ({
  addDevice,
  proxyProcess,
  host,
  agent,
  alpha,
}) => {
  const { chat, turns } = await (await addDevice()).openWindow(alpha);
  const run = await turns.start(alpha, 'Count', 'one');
  await chat.send(host === 'hermes' ? '/queue Next' : 'Next');
  await expect(chat.queue).toHaveText(['Next']);
  await proxyProcess.kill();
  await run.say('two\u200b ');
  await proxyProcess.start();
  await expect(chat.rows.last()).toContainText('one two', DETECTION);
  await run.finish('three');
  await turns.finish(await agent.nextRun(alpha), 'four');
  await expect(chat.rows).toHaveText([...alphaRows, 'Count', 'one two three', 'Next', 'four']);
  await expectMode(chat, MODES.socket);
  await turns.expectOnly(alpha, ['Count', 'Next']);
});

test('a send whose key dies with the proxy is found on the server', async ({
  addDevice,
  proxyProcess,
  agent,
  alpha,
}) => {
  const device = await addDevice();
  const { chat, turns } = await device.openWindow(alpha);
  let endOutage = (): void => {};
  device.link.chooseFault = (chunk) => {
    if (!chunk.includes('Turnkeep-Key-Status: honoured')) return { type: 'forward' };
    endOutage = device.link.beginOutage();
    return { type: 'silence' };
  };
  await chat.send('Only once');
  const run = await agent.nextRun(alpha);
  await expect(chat.page.getByText(/sen(t|ding) again/i)).toBeVisible(DETECTION);
  await proxyProcess.kill();
  await run.finish('Heard you');
  await proxyProcess.start();
  device.link.chooseFault = () => ({ type: 'forward' });
  endOutage();
  await expect(chat.rows).toHaveText([...alphaRows, 'Only once', 'Heard you'], DETECTION);
  await expect(chat.unsent).toHaveCount(0);
  await turns.expectOnly(alpha, ['Only once']);
});
