// Only requests prove that the server is unreachable, and one failing endpoint blocks no other.
import type { Page } from '@playwright/test';
import type { Call } from '../support/calls.ts';
import { alphaRows, calls, expect, test } from '../support/fixtures.ts';

const anyRequest: Call = { name: 'any request', matches: () => true };
const getOfflineMessage = (page: Page) =>
  page.getByText(/You are offline|Connection lost/).filter({ visible: true });

test('a prompt is sent although navigator.onLine is false', async ({ chat, page, turns, alpha }) => {
  await page.addInitScript(() => Object.defineProperty(navigator, 'onLine', { get: () => false }));
  await chat.visit(alpha);
  await turns.complete(alpha, 'Before the event', 'First answer');
  await page.evaluate(() => dispatchEvent(new Event('offline')));
  await turns.complete(alpha, 'After the event', 'Second answer');
  await expect(chat.rows).toHaveText([
    ...alphaRows,
    'Before the event',
    'First answer',
    'After the event',
    'Second answer',
  ]);
});

test('dropped draft saves neither block a send nor show the page as offline', async ({
  chat,
  page,
  turns,
  alpha,
}) => {
  let droppedCount = 0;
  await page.route('**/api/session/draft', (route) => {
    droppedCount++;
    return route.abort('connectionreset');
  });
  await chat.visit(alpha);
  const offlineFrameCount = await page.evaluateHandle(() => {
    const counter = { value: 0 };
    new MutationObserver(() => {
      // biome-ignore lint/performance/useDomNodeTextContent: a hidden banner must not count.
      if (/You are offline|Connection lost/.test(document.body.innerText)) counter.value++;
    }).observe(document.body, { subtree: true, childList: true, attributes: true });
    return counter;
  });
  await chat.type('Unsaved');
  await expect.poll(() => droppedCount).toBeGreaterThan(0);
  await turns.complete(alpha, 'Still sent', 'Received');
  expect(await offlineFrameCount.evaluate(({ value }) => value)).toBe(0);
});

for (const state of ['idle', 'in mid-answer']) {
  test(`the page says when the server stops ${state} behind the proxy`, async ({
    chat,
    page,
    turns,
    network,
    alpha,
  }) => {
    await chat.visit(alpha);
    const run = state === 'idle' ? undefined : await turns.start(alpha, 'Question', 'Partial');
    await network.settle();
    const outage = network.refuse(anyRequest, 502);
    network.cutStreams();
    await expect(getOfflineMessage(page)).toBeVisible({ timeout: 15_000 });
    await expect(page.getByRole('img', { name: 'Answering' }).and(page.locator('.transcript *'))).toHaveCount(
      0,
    );
    outage.lift();
    await expect(getOfflineMessage(page)).toBeHidden({ timeout: 15_000 });
    await turns.finish(run ?? (await turns.start(alpha, 'Question', 'Partial')), 'answer');
    await expect(chat.rows).toHaveText([...alphaRows, 'Question', 'Partial answer']);
  });
}

test('failing streams are reported, and the answer resumes', { tag: '@app-only' }, async ({
  chat,
  page,
  turns,
  network,
  alpha,
}) => {
  await chat.visit(alpha);
  const run = await turns.start(alpha, 'Question', 'Partial');
  const refusal = network.refuse(calls.turnStream, 503);
  network.cutStreams();
  await refusal.reached(2);
  const message = page.getByRole('status').getByText('Reconnecting');
  await expect(message).toBeVisible();
  await expect(getOfflineMessage(page)).toBeHidden();
  refusal.lift();
  // The agent is silent, so only the reopened connection can clear the message.
  await expect(message).toBeHidden();
  await turns.finish(run, 'answer');
  await expect(chat.rows).toHaveText([...alphaRows, 'Question', 'Partial answer']);
});
