import { calls, expect, seeded, test } from './fixtures.ts';

test.use({ ownSidebar: false });

test('the composer has the focus on load and after New chat', async ({ app, alpha }) => {
  await app.visit(alpha);
  await expect(app.composer).toBeFocused();
  for (const _from of ['a conversation', 'a new chat']) {
    await app.newChat();
    await expect(app.composer).toBeFocused();
  }

  await app.visit(seeded('cache-subagent', 'Measure repeated queries'));
  await expect(app.composer).toBeDisabled();
  await app.newChat();
  await expect(app.composer).toBeFocused();
});

test('the focus stays in the queue as its items move and leave', async ({ app, page, turns, alpha }) => {
  const getItem = (text: string) => page.locator('.queue li', { hasText: text });
  await app.visit(alpha);
  const run = await turns.start(alpha, 'Go', 'Working');
  for (const text of ['one', 'two', 'three', 'four']) await app.enqueue(text);

  await app.button('Move up', getItem('three')).press('Enter');
  await expect(app.queue).toHaveText(['one', 'three', 'two', 'four']);
  await expect(app.button('Move up', getItem('three'))).toBeFocused();
  await page.keyboard.press('Enter');
  await expect(getItem('three')).toBeFocused();

  await app.button('Remove', getItem('one')).press('Enter');
  await expect(getItem('two')).toBeFocused();

  await app.button('Remove', getItem('three')).focus();
  await run.finish();
  await expect(app.queue).toHaveText(['two', 'four']);
  await expect(getItem('two')).toBeFocused();

  await app.button('Remove', getItem('four')).press('Enter');
  await expect(getItem('two')).toBeFocused();
  await app.button('Remove', getItem('two')).press('Enter');
  await expect(app.composer).toBeFocused();
});

test('the composer gets the focus after Resume, and after the last unsent item', async ({
  app,
  network,
  turns,
  alpha,
}) => {
  await app.visit(alpha);
  const start = network.holdRequest(calls.start(alpha));
  await app.send('Refused');
  await start.reached();
  await app.type('Newer');
  await start.refuse(503);
  await app.button('Discard').press('Enter');
  await expect(app.composer).toBeFocused();

  await turns.start(alpha, 'Go', 'Working');
  await app.enqueue('Later');
  await app.stopButton.click();
  await app.button('Resume').press('Enter');
  await expect(app.composer).toBeFocused();
});

test('a malformed URL gets a plain message and a new chat', async ({ app, page }) => {
  await page.goto('session/%E0%A4');
  await expect(app.notice('This address is not a valid link to a conversation')).toBeVisible();
  await expect(app.title).toHaveText('New chat');
  await expect(app.composer).toBeFocused();
  expect(new URL(page.url()).pathname).toBe('/');
});
