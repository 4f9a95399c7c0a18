// Behaviour of the stock page that the differential test showed to be missing through the proxy.
import { alphaRows, expect, test } from '../support/fixtures.ts';

test('rows hidden by /clear return when the next turn ends @hermes-only', async ({ chat, turns, alpha }) => {
  await chat.visit(alpha);
  await chat.send('/help');
  await chat.send('/clear');
  await expect(chat.rows).toHaveCount(0);
  await turns.complete(alpha, 'Next question', 'Next answer');
  await expect(chat.rows).toHaveText([...alphaRows, 'Next question', 'Next answer']);
});

test("a download during a turn ends with the turn's prompt @hermes-only", async ({ chat, turns, alpha }) => {
  await chat.visit(alpha);
  await turns.start(alpha, 'Next question', 'So far');
  expect((await chat.download()).match(/Next question/g)).toHaveLength(1);
});

test('a turn that fails off screen raises the error banner @hermes-only', async ({ chat, turns, alpha }) => {
  await chat.visit(alpha);
  const run = await turns.start(alpha, 'Next question', 'So far');
  await chat.newChat();
  await chat.conversationId(alpha);
  await run.fail('Provider error');
  await expect(chat.page.locator('#bgErrorBanner')).toContainText(alpha.title);
});
