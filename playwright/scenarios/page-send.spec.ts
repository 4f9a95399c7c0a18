// A message that has waited reaches the agent with all that Hermes WebUI adds to one sent at once.
import { calls, expect, test } from '../support/fixtures.ts';

test.describe('in Hermes WebUI', { tag: '@hermes-only' }, () => {
  test('a quote goes with its message when the server is down', async ({
    chat,
    page,
    turns,
    agent,
    network,
    alpha,
  }) => {
    await chat.visit(alpha);
    const goOnline = await network.goOffline();
    await chat.rows.last().selectText();
    await page.locator('#selectedTextReplyBtn').click();
    await chat.send('Why this?');
    await expect(chat.queue).toHaveCount(1);
    await goOnline();
    const run = await agent.nextRun(alpha);
    expect(run.prompt).toMatch(/Why this\?.*> Alpha answer 1/s);
    await turns.finish(run, 'Because');
    await chat.send('Thanks');
    expect((await agent.nextRun(alpha)).prompt).toBe('Thanks');
  });

  test('a queued message does not take the quote of the next one', async ({
    chat,
    page,
    turns,
    agent,
    alpha,
  }) => {
    await chat.visit(alpha);
    const run = await turns.start(alpha, 'First', 'Working');
    await chat.send('/queue Second');
    await expect(chat.queue).toHaveText(['Second']);
    await chat.rows.nth(1).selectText();
    await page.locator('#selectedTextReplyBtn').click();
    await run.finish('done');
    const second = await agent.nextRun(alpha);
    expect(second.prompt).toBe('Second');
    await turns.finish(second, 'Two');
    await chat.send('Third');
    expect((await agent.nextRun(alpha)).prompt).toMatch(/Third.*> Alpha answer 1/s);
  });

  test('a prompt queued after /use goes with the skill', async ({ chat, page, turns, agent, alpha }) => {
    await page.route('**/api/skills', (route) => route.fulfill({ json: { skills: [{ name: 'haiku' }] } }));
    await page.route('**/api/skills/content?*', (route) =>
      route.fulfill({ json: { content: 'Write a haiku.' } }),
    );
    await chat.visit(alpha);
    const run = await turns.start(alpha, 'First', 'Working');
    await chat.send('/queue /use haiku');
    await chat.send('/queue About rain');
    await expect(chat.queue).toHaveText(['/use haiku', 'About rain']);
    await run.finish('done');
    const second = await agent.nextRun(alpha);
    expect(second.prompt).toMatch(/FORCED SKILL CONTEXT: haiku.*Write a haiku\..*About rain$/s);
    await turns.finish(second, 'Drops');
    await expect(chat.rows.filter({ hasText: 'About rain' })).toHaveCount(1);
  });

  test('Combine leaves a paused queue paused, and keeps every file', async ({
    chat,
    page,
    turns,
    agent,
    network,
    alpha,
  }) => {
    await chat.visit(alpha);
    await turns.start(alpha, 'First', 'Working');
    await chat.send('/queue One', 'one.txt');
    await expect(chat.queue).toHaveText(['One']);
    await chat.send('/queue Two', 'two.txt');
    await expect(chat.queue).toHaveText(['One', 'Two']);
    await chat.stopButton.click();
    await expect(chat.stopButton).toBeHidden();
    await page.getByRole('button', { name: 'Combine' }).click();
    await expect(chat.queue).toHaveText([/One\s+Two/]);
    await network.settle();
    expect(network.requests(calls.start(alpha))).toHaveLength(1);
    await page.getByRole('button', { name: 'Resume' }).click();
    expect((await agent.nextRun(alpha)).prompt).toMatch(/One\s+Two.*one.*two/s);
  });

  test('Send now is bound to its message while the card keeps the focus', async ({
    chat,
    page,
    turns,
    agent,
    alpha,
  }) => {
    await chat.visit(alpha);
    await turns.start(alpha, 'First', 'Working');
    for (const text of ['alpha', 'bravo', 'charlie']) await chat.send(`/queue ${text}`);
    await expect(chat.queue).toHaveCount(3);
    await page.getByTitle('Remove from queue').first().click();
    await chat.sendQueuedNow('bravo');
    expect((await agent.nextRun(alpha)).prompt).toBe('bravo');
    await expect(chat.queue).toHaveText(['charlie']);
  });

  test('Regenerate and then /retry show one turn if the answer is immediate and the same', async ({
    hermes,
    agent,
    server,
    network,
    alpha,
  }) => {
    await hermes.visit(alpha);
    for (const startTurn of [
      () => hermes.send('Again'),
      () => hermes.regenerate(),
      () => hermes.send('/retry'),
    ]) {
      // The turn is over before the page learns its stream id.
      const start = network.holdResponse(calls.start(alpha));
      await startTurn();
      await (await agent.nextRun(alpha)).finish('The same');
      await server.waitUntilIdle(alpha);
      await start.release();
      await expect(hermes.stopButton).toBeHidden();
      await expect(hermes.rows).toHaveText(['Alpha question 1', 'Alpha answer 1', 'Again', 'The same']);
    }
  });
});
