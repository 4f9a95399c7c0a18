import type { ChatPage } from '../pages/chat.ts';
import type { Run } from '../support/agent.ts';
import { calls, expect, test } from '../support/fixtures.ts';
import { holdBroadcasts } from '../support/storage.ts';

test('a draft shows in the other tab, and leaves it when sent', async ({ chat, openTab, turns, alpha }) => {
  await chat.visit(alpha);
  const second = await openTab(alpha);
  await chat.attach('notes.txt');
  await chat.type('Shared words');
  await second.expectDraft('Shared words', 'notes.txt');
  await turns.start(alpha, 'Shared words');
  await second.expectDraft('');
});

test('both texts are kept when two tabs change one draft', async ({ chat, openTab, network, alpha }) => {
  await chat.visit(alpha);
  const second = await openTab(alpha);
  const releases = [await holdBroadcasts(chat.page), await holdBroadcasts(second.page)];
  await chat.type('From the first tab');
  await second.type('From the second tab');
  for (const release of releases) await release();
  await network.settle();
  for (const tab of [chat, second]) await tab.expectOffered('From the first tab', 'From the second tab');
});

test('each tab comes back to its own conversation and answer', async ({
  chat,
  openTab,
  turns,
  alpha,
  beta,
}) => {
  await chat.visit(alpha);
  await turns.start(alpha, 'To Alpha', 'From Alpha');
  const second = await openTab(beta);
  await turns.in(second).start(beta, 'To Beta', 'From Beta');
  await chat.reload();
  await expect(chat.title).toHaveText(alpha.title);
  await chat.expectLastRows(['To Alpha', 'From Alpha']);
  await second.reload();
  await expect(second.title).toHaveText(beta.title);
  await second.expectLastRows(['To Beta', 'From Beta']);
});

/** These begin with a turn running in Alpha, a message queued behind it, and Alpha open in two tabs. */
const queued = test.extend<{ run: Run; second: ChatPage }>({
  run: async ({ chat, turns, alpha }, use) => {
    await chat.visit(alpha);
    const run = await turns.start(alpha, 'First', 'Working');
    await chat.enqueue('Queued');
    await use(run);
  },
  second: async ({ openTab, alpha, run: _run }, use) => use(await openTab(alpha)),
});

queued('one of two tabs sends a queued message', async ({ turns, agent, network, run, second, alpha }) => {
  await expect(second.queue).toHaveText(['Queued']);
  await run.finish('done');
  await turns.finish(await agent.nextRun(alpha), 'Once');
  await expect(second.queue).toHaveText([]);
  expect(network.requests(calls.start(alpha))).toHaveLength(2);
  await turns.expectOnly(alpha, ['First', 'Queued']);
});

queued(
  'the other tab sends it when the first is closed',
  async ({ chat, turns, agent, run, second, alpha }) => {
    await chat.close();
    await run.finish('done');
    await turns.in(second).finish(await agent.nextRun(alpha), 'Once');
    await turns.in(second).expectOnly(alpha, ['First', 'Queued']);
  },
);

queued(
  'a tab that closes after the server heard it is not repeated',
  async ({ chat, turns, agent, network, run, second, alpha }) => {
    const start = network.holdResponse(calls.start(alpha));
    await run.finish('done');
    const sender = (await start.reached()).frame().page();
    start.lift();
    await sender.close();
    const survivor = sender === chat.page ? second : chat;
    await turns.in(survivor).finish(await agent.nextRun(alpha), 'Once');
    await expect(survivor.unsent).toHaveCount(0);
    await turns.in(survivor).expectOnly(alpha, ['First', 'Queued']);
  },
);

queued(
  'a tab that closes before the server heard it loses nothing',
  async ({ chat, network, run, second, alpha }) => {
    const start = network.holdRequest(calls.start(alpha));
    await run.finish('done');
    const sender = (await start.reached()).frame().page();
    start.lift();
    await sender.close();
    const survivor = sender === chat.page ? second : chat;
    await expect(survivor.unsent.or(survivor.rows).filter({ hasText: 'Queued' })).toHaveCount(1);
  },
);
