import { alphaRows, calls, directTest, expect, test } from '../support/fixtures.ts';
import { withFiles } from '../support/turns.ts';

/** These begin after a send has failed while a newer draft was in the composer. */
const failed = test.extend({
  chat: async ({ chat, network, alpha, beta: _beta }, use) => {
    await chat.visit(alpha);
    const start = network.holdRequest(calls.start(alpha));
    await chat.send('Read this', 'notes.txt');
    await start.reached();
    await chat.type('Newer draft');
    await start.refuse(503);
    await use(chat);
  },
});

failed('a failed send waits beside a newer draft, in its own conversation', async ({ chat, alpha, beta }) => {
  await chat.expectDraft('Newer draft');
  await expect(chat.unsent).toHaveText([/Read this.*notes\.txt/s]);
  await chat.open(beta);
  await expect(chat.unsent).toHaveCount(0);
  await chat.open(alpha);
  await expect(chat.unsent).toHaveCount(1);
});

failed('Restore brings back text and file after a reload', async ({ chat, agent, alpha }) => {
  await chat.reload();
  await chat.expectDraft('Newer draft');
  await chat.type('');
  await chat.unsent.getByRole('button', { name: 'Restore' }).click();
  await chat.expectDraft('Read this', 'notes.txt');
  await expect(chat.unsent).toHaveCount(0);
  await chat.submit();
  expect((await agent.nextRun(alpha)).prompt).toMatch(withFiles('Read this', 'notes.txt'));
});

failed('Restore does not lose the newer draft', async ({ chat }) => {
  await chat.unsent.getByRole('button', { name: 'Restore' }).click();
  await chat.expectDraft(/Read this/, 'notes.txt');
  await chat.expectOffered('Newer draft');
});

failed('Discard removes the item for good', async ({ chat, network }) => {
  await chat.unsent.getByRole('button', { name: 'Discard' }).click();
  await expect(chat.unsent).toHaveCount(0);
  await chat.reload();
  await chat.expectDraft('Newer draft');
  await network.settle();
  await expect(chat.unsent).toHaveCount(0);
});

directTest(
  'a send that may not have arrived is kept and not repeated',
  async ({ chat, turns, network, alpha }) => {
    await chat.visit(alpha);
    network.dropRequest(calls.start(alpha));
    await chat.send('Did you get this?');
    await expect(chat.unsent).toContainText(['Did you get this?']);
    await expect(chat.rows).toHaveText(alphaRows);
    await turns.expectOnly(alpha, []);
  },
);

test('a send to a conversation that is gone keeps its text', async ({ chat, network, alpha }) => {
  await chat.visit(alpha);
  const start = network.holdRequest(calls.start(alpha));
  await chat.send('Hard to retype');
  await start.reached();
  await start.refuse(404);
  await chat.expectOffered('Hard to retype');
});
