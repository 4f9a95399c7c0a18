// A queued message's buttons apply to that message, and its text is readable.
import { calls, expect, test } from '../support/fixtures.ts';

test('Send now after a removal sends the message that was clicked', async ({ chat, turns, agent, alpha }) => {
  await chat.visit(alpha);
  await turns.start(alpha, 'Question', 'Partial');
  for (const text of ['alpha', 'bravo', 'charlie']) await chat.enqueue(text);
  await chat.removeQueued('alpha');
  await expect(chat.queue).toHaveText(['bravo', 'charlie']);
  await chat.sendQueuedNow('bravo');
  expect((await agent.nextRun(alpha)).prompt).toMatch(/bravo$/);
  await expect(chat.queue).toHaveText(['charlie']);
});

test('a double click on Remove removes one message', { tag: '@app-only' }, async ({
  chat,
  page,
  turns,
  alpha,
}) => {
  await chat.visit(alpha);
  await turns.start(alpha, 'Question', 'Partial');
  for (const text of ['alpha', 'bravo', 'charlie']) await chat.enqueue(text);
  // The list is anchored at its bottom, so bravo's button moves under the pointer.
  await page.getByRole('button', { name: 'Remove' }).last().dblclick({ delay: 50 });
  await expect(chat.queue).toHaveText(['alpha', 'bravo']);
});

test('a double click on Undo removes one turn', { tag: '@app-only' }, async ({
  chat,
  page,
  network,
  long,
}) => {
  await chat.visit(long);
  const undo = network.holdRequest(calls.truncate(long));
  await page.getByRole('button', { name: 'Undo' }).dblclick();
  await undo.reached();
  await undo.release();
  expect(network.requests(calls.truncate(long))).toHaveLength(1);
});

test('at phone width a paused message has room for its text', async ({ chat, page, turns, alpha }) => {
  await chat.visit(alpha);
  await turns.start(alpha, 'Question', 'Partial');
  await chat.enqueue('A queued message that is long enough to fill the width of a phone');
  await chat.stopButton.click();
  await expect(chat.stopButton).toBeHidden();
  await page.setViewportSize({ width: 360, height: 740 });
  await expect.poll(async () => (await chat.queue.boundingBox())?.width).toBeGreaterThan(150);
});
