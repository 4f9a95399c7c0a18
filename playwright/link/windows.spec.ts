// More windows stream than the browser has connections to one host.
import { plainTurns } from '../support/transcripts.ts';
import { expect, MODES, test } from './fixtures.ts';

// Each test alone is about as much as two cores can run.
test.describe.configure({ mode: 'default' });
test.use({ isPainted: false, actionTimeout: 60_000 });

test('ten windows stream while fifty conversations run', { tag: '@gateway-only' }, async ({
  addDevice,
  agent,
  server,
}) => {
  test.slow();
  const device = await addDevice();
  const conversations = [];
  for (let index = 0; index < 50; index++) {
    const conversation = await server.seed(`Busy ${index}`, plainTurns('Busy', 1));
    await server.post('chat/start', { session_id: conversation.id, message: 'Work' });
    conversations.push(conversation);
  }
  const windows = [];
  for (const conversation of conversations.slice(0, 10))
    windows.push({
      conversation,
      run: await agent.nextRun(conversation),
      ...(await device.openWindow(conversation)),
    });
  for (const { turns, run } of windows) await turns.stream(run, 'Working');
  const { chat, turns, conversation } = windows[9];
  await chat.stopButton.click();
  await expect.poll(() => agent.stops(conversation)).toEqual([true]);
  await expect(chat.stopButton).toBeHidden();
  await turns.complete(conversation, 'One more', 'Done');
});

test('without a socket, seven windows stream and can still send', { tag: '@gateway-only' }, async ({
  addDevice,
  server,
}) => {
  test.slow();
  const device = await addDevice();
  device.link.chooseFault = (chunk) => ({ type: chunk.includes('/turnkeep/socket') ? 'cut' : 'forward' });
  const windows = [];
  for (let index = 0; index < 7; index++) {
    const conversation = await server.seed(`Busy ${index}`, plainTurns('Busy', 1));
    const { chat, turns } = await device.openWindow(conversation, MODES.http);
    windows.push({ chat, turns, run: await turns.start(conversation, 'Count', 'one') });
  }
  for (const { turns, run } of windows) await turns.stream(run, 'two');
  for (const { chat, turns, run } of windows.reverse()) {
    await turns.finish(run, 'three');
    await chat.expectLastRows(['Count', 'one two three']);
  }
});
