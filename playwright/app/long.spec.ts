import { plainTurns } from '../support/transcripts.ts';
import { expect, test } from './fixtures.ts';

test('of 10,000 rows few are drawn, and a token changes only the live row', async ({
  app,
  turns,
  server,
}) => {
  const huge = await server.seed('Huge', plainTurns('Huge', 1, 5000));
  const row = (text: string) => app.transcript.getByText(text, { exact: true });
  await app.visit(huge);
  await app.jumpToStart();
  await expect(row('Huge question 1')).toBeInViewport();

  await app.transcript.evaluate((scroller) => scroller.scrollTo(0, -scroller.scrollHeight / 2));
  await expect(app.rows.filter({ hasText: /^Huge answer 2[45]\d\d$/ }).first()).toBeAttached();
  expect(await app.rows.count()).toBeLessThan(300);

  const run = await turns.start(huge, 'One more', 'Here');
  await expect(row('Huge answer 5000')).toBeInViewport();
  await expect(app.rows.filter({ hasText: /^Huge answer 2[45]\d\d$/ })).toHaveCount(0);
  const changed = await app.transcript.evaluateHandle((transcript) => {
    const statuses = new Set<unknown>();
    new MutationObserver((changes) => {
      for (const { target } of changes)
        statuses.add(target.parentElement?.closest('article')?.dataset.status);
    }).observe(transcript, { subtree: true, childList: true, characterData: true, attributes: true });
    return statuses;
  });
  for (const word of ['it', 'is']) await turns.stream(run, word);
  expect(await changed.evaluate((statuses) => [...statuses])).toEqual(['live']);
});

test('the row being read stays put as older rows load and an answer grows', async ({ app, turns, long }) => {
  await app.visit(long);
  const run = await turns.start(long, 'One more', 'Here');
  const row = app.transcript.getByText('Long question 26', { exact: true });
  await app.button(/^Load older/).scrollIntoViewIfNeeded();
  const top = async () => Math.round((await row.boundingBox())?.y ?? Number.NaN);
  const before = await top();
  await turns.stream(run, `${'line\n'.repeat(20)}end`);
  expect(Math.abs((await top()) - before)).toBeLessThan(2);
  await app.loadOlder();
  await expect(app.rows.first()).toHaveText('Long question 11');
  expect(Math.abs((await top()) - before)).toBeLessThan(2);
});

test("a selection lasts while its rows are far away, and Find's shortcut renders every loaded row", async ({
  app,
  page,
  server,
}) => {
  const getRow = (text: string) => app.transcript.getByText(text, { exact: true });
  await app.visit(await server.seed('Many', plainTurns('Many', 1, 300)));
  await app.jumpToStart();
  await expect(getRow('Many question 1')).toBeInViewport();
  await app.transcript.evaluate((scroller) => scroller.scrollTo(0, -scroller.scrollHeight / 2));
  const middleRow = app.rows.filter({ hasText: /^Many answer 1[45]\d$/ }).first();
  await middleRow.selectText();
  const selectedText = await middleRow.textContent();
  await app.transcript.evaluate((scroller) => scroller.scrollTo(0, 0));
  await expect(getRow('Many answer 288')).toBeAttached();
  expect(await page.evaluate(() => getSelection()?.toString().trim())).toBe(selectedText);

  await expect(getRow('Many answer 80')).toHaveCount(0);
  await page.keyboard.press('ControlOrMeta+f');
  await expect(app.rows).toHaveCount(600);
  await expect(getRow('Many answer 300')).toBeInViewport();
});
