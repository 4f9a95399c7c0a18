// What the page shows while a send has no reply, and after a reply that is not a success.
import { alphaRows, calls, directTest, expect, test } from '../support/fixtures.ts';

const START_URL = '**/api/chat/start';

test('a 409 that names no stream shows its reason and returns the draft', async ({
  chat,
  page,
  network,
  alpha,
}) => {
  const json = { type: 'agent_runtime_stale', error: 'Restart the server to load the updated agent' };
  let requestCount = 0;
  await page.route(START_URL, (route) => {
    requestCount++;
    return route.fulfill({ status: 409, json });
  });
  await chat.visit(alpha);
  await chat.send('Question');
  await expect(page.getByText(json.error).first()).toBeVisible();
  await chat.expectDraft('Question');
  await network.settle();
  await expect(chat.queue).toHaveCount(0);
  expect(requestCount).toBe(1);
});

directTest(
  'a delivered send that is answered with 524 runs once',
  async ({ chat, page, turns, agent, alpha }) => {
    await page.route(
      START_URL,
      async (route) => {
        await route.fetch();
        await route.fulfill({ status: 524, contentType: 'text/html', body: '<h1>A timeout occurred</h1>' });
      },
      { times: 1 },
    );
    await chat.visit(alpha);
    await chat.send('Only once');
    await turns.finish(await agent.nextRun(alpha), 'Received');
    await expect(chat.rows).toHaveText([...alphaRows, 'Only once', 'Received']);
    await chat.expectDraft('');
    await expect(chat.unsent).toHaveCount(0);
    await turns.expectOnly(alpha, ['Only once']);
  },
);

for (const reply of ['arrives', 'is lost']) {
  test(`Stop before the reply to chat/start stops the turn if that reply ${reply}`, async ({
    chat,
    agent,
    network,
    server,
    alpha,
  }) => {
    await chat.visit(alpha);
    const start = network.holdResponse(calls.start(alpha));
    await chat.send('Stop me');
    await start.reached();
    await agent.nextRun(alpha);
    await chat.stopButton.click();
    await (reply === 'arrives' ? start.release() : start.refuse(504));
    await server.waitUntilIdle(alpha);
    await expect.poll(() => agent.stops(alpha)).toEqual([true]);
    await expect(chat.stopButton).toBeHidden();
    await expect(chat.rows.filter({ hasText: 'Stop me' })).toHaveCount(1);
    await chat.expectDraft('');
  });
}

directTest(
  'no activity indicator remains after a send becomes unsent',
  async ({ chat, page, network, alpha }) => {
    const indicators = page
      .locator('.pulse, .session-state-indicator.is-streaming')
      .filter({ visible: true });
    await chat.visit(alpha);
    const start = network.holdRequest(calls.start(alpha));
    await chat.send('Lost');
    await start.reached();
    await expect(indicators).not.toHaveCount(0);
    await start.refuse(504);
    await expect(chat.unsent).toContainText(['Lost']);
    await expect(indicators).toHaveCount(0);
    await expect(chat.stopButton).toBeHidden();
  },
);

directTest(
  'Restore keeps an unsent text that is a substring of the draft',
  async ({ chat, network, alpha }) => {
    await chat.visit(alpha);
    network.dropRequest(calls.start(alpha));
    await chat.send('no');
    await expect(chat.unsent).toHaveCount(1);
    await chat.type('not now');
    await chat.unsent.getByRole('button', { name: 'Restore' }).click();
    await chat.expectDraft(/^(no\s+not now|not now\s+no)$/);
  },
);

test('a prompt that begins with a path waits for a rewrite', async ({
  chat,
  page,
  host,
  turns,
  agent,
  network,
  alpha,
}) => {
  await chat.visit(alpha);
  await turns.complete(alpha, 'Remove me', 'Removed soon');
  const undo = network.holdRequest(calls.truncate(alpha));
  await chat.undo();
  await undo.reached();
  await chat.send('/var/log is full');
  await expect(chat.queue).toHaveText(['/var/log is full']);
  if (host === 'app') await expect(page.getByRole('status').getByText('is being changed')).toBeVisible();
  expect(network.requests(calls.start(alpha))).toHaveLength(1);
  await undo.release();
  await turns.finish(await agent.nextRun(alpha), 'Cleaned');
  await expect(chat.rows).toHaveText([...alphaRows, '/var/log is full', 'Cleaned']);
});
