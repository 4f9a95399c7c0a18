import { contentOf } from '../pages/chat.ts';
import type { Run } from '../support/agent.ts';
import { alphaRows, calls, directTest, expect, expectUntouched, test } from '../support/fixtures.ts';
import { waitForDatabaseWrites } from '../support/storage.ts';
import { withFiles } from '../support/turns.ts';

/** These begin with a turn running in Alpha. */
const busy = test.extend<{ run: Run }>({
  run: async ({ chat, turns, alpha, beta: _beta }, use) => {
    await chat.visit(alpha);
    await use(await turns.start(alpha, 'First', 'Working'));
  },
});

busy('queued messages go in order, one at a time', async ({ chat, turns, agent, run, alpha }) => {
  await chat.enqueue('Second');
  await chat.enqueue('Third');
  await run.finish('done');
  const second = await agent.nextRun(alpha);
  await turns.stream(second, 'Two');
  await expect(chat.queue).toHaveText(['Third']);
  await second.finish('done');
  await turns.finish(await agent.nextRun(alpha), 'Three done');
  await chat.expectLastRows(['First', 'Working done', 'Second', 'Two done', 'Third', 'Three done']);
  await turns.expectOnly(alpha, ['First', 'Second', 'Third']);
});

busy('queued messages can be edited, reordered and removed', async ({ chat, agent, run, alpha }) => {
  for (const text of ['Keep', 'Change', 'Drop']) await chat.enqueue(text);
  await chat.removeQueued('Drop');
  await chat.editQueued('Change', 'Edited');
  await chat.moveQueuedUp('Edited');
  await expect(chat.queue).toHaveText(['Edited', 'Keep']);
  await run.finish('done');
  expect((await agent.nextRun(alpha)).prompt).toBe('Edited');
  await expect(chat.queue).toHaveText(['Keep']);
});

busy('draining leaves the composer alone', async ({ chat, agent, run, alpha }) => {
  await chat.enqueue('Second');
  await chat.attach('notes.txt');
  await chat.type('Still typing');
  await run.finish('done');
  expect((await agent.nextRun(alpha)).prompt).toBe('Second');
  await chat.expectDraft('Still typing', 'notes.txt');
});

busy('a queued message keeps its file over a reload', async ({ chat, agent, network, run, alpha }) => {
  await chat.enqueue('Read this', 'notes.txt');
  await network.settle();
  await waitForDatabaseWrites(chat.page);
  await chat.reload();
  await expect(chat.queue).toHaveText(['Read this']);
  await run.finish('done');
  expect((await agent.nextRun(alpha)).prompt).toMatch(withFiles('Read this', 'notes.txt'));
  expect((await network.uploadedSizes()).at(-1)).toBe(contentOf('notes.txt').length);
});

busy(
  'a queued message goes only to its own conversation',
  async ({ chat, agent, network, server, run, alpha, beta }) => {
    await chat.enqueue('Then test');
    await chat.open(beta);
    await run.finish('done');
    await expect.poll(() => server.transcript(alpha)).toContain('First');
    await network.settle();
    await expectUntouched(chat, beta);
    await chat.open(alpha);
    await network.settle();
    if ((await agent.prompts(alpha)).length === 1) await chat.expectOffered('Then test');
    else expect(await agent.prompts(alpha)).toEqual(['First', 'Then test']);
    expect(await agent.prompts(beta)).toEqual([]);
  },
);

busy('Send now sends one message and leaves the rest', async ({ chat, turns, agent, run: _run, alpha }) => {
  await chat.enqueue('One');
  await chat.enqueue('Two');
  await chat.sendQueuedNow('Two');
  await turns.stream(await agent.nextRun(alpha), 'Answering two');
  await chat.expectLastRows(['Two', 'Answering two']);
  await expect(chat.queue).toHaveText(['One']);
  expect(await agent.prompts(alpha)).toEqual(['First', 'Two']);
  expect(await agent.stops(alpha)).toEqual([true, false]);
});

for (const ending of ['Stop', 'an error']) {
  busy(`${ending} pauses the queue`, async ({ chat, agent, network, run, alpha }) => {
    await chat.enqueue('Later');
    await (ending === 'Stop' ? chat.stopButton.click() : run.fail('The model fell over'));
    await expect(chat.stopButton).toBeHidden();
    await network.settle();
    await expect(chat.queue).toHaveText(['Later']);
    expect(await agent.prompts(alpha)).toEqual(['First']);
    await chat.sendQueuedNow('Later');
    expect((await agent.nextRun(alpha)).prompt).toBe('Later');
  });
}

test('a message written offline waits, then goes once', async ({ chat, turns, agent, network, alpha }) => {
  await chat.visit(alpha);
  const goOnline = await network.goOffline();
  await chat.enqueue('From the tunnel', 'notes.txt');
  await chat.expectDraft('');
  await goOnline();
  await turns.finish(await agent.nextRun(alpha), 'Welcome back');
  await expect(chat.rows).toHaveText([...alphaRows, /^From the tunnel/, 'Welcome back']);
  await turns.expectOnly(alpha, [withFiles('From the tunnel', 'notes.txt')]);
});

test('a 409 queues the message with its file', async ({ chat, turns, agent, network, server, alpha }) => {
  await chat.visit(alpha);
  const start = network.holdRequest(calls.start(alpha));
  await chat.send('Read this', 'notes.txt');
  await start.reached();
  await server.post('chat/start', { session_id: alpha.id, message: 'From elsewhere' });
  const other = await agent.nextRun(alpha);
  await start.release();
  await expect(chat.queue).toHaveText(['Read this']);
  await turns.stream(other, 'Busy');
  await other.finish('no more');
  await turns.finish(await agent.nextRun(alpha), 'Read it');
  await turns.expectOnly(alpha, ['From elsewhere', withFiles('Read this', 'notes.txt')]);
});

directTest(
  'a 409 for this very message queues nothing',
  async ({ chat, turns, agent, network, server, alpha }) => {
    await chat.visit(alpha);
    const start = network.holdRequest(calls.start(alpha));
    await chat.send('Only once');
    // A browser repeats a request by itself when a reused connection breaks.
    await server.post('chat/start', (await start.reached()).postDataJSON());
    await start.release();
    await expect(chat.queue).toHaveText([]);
    await turns.finish(await agent.nextRun(alpha), 'Heard you');
    await expect(chat.rows).toHaveText([...alphaRows, 'Only once', 'Heard you']);
    await turns.expectOnly(alpha, ['Only once']);
  },
);

busy('a queued command runs as a command', { tag: '@hermes-only' }, async ({ chat, agent, run, alpha }) => {
  await chat.enqueue('/title Renamed later');
  await chat.enqueue('Second');
  await run.finish('done');
  await expect(chat.title).toHaveText('Renamed later');
  await agent.nextRun(alpha);
  expect(await agent.prompts(alpha)).toEqual(['First', 'Second']);
});
