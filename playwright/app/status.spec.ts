import { execFileSync } from 'node:child_process';
import type { AppPage } from '../pages/app.ts';
import { turnkeepBinary } from '../support/settings.ts';
import { expect, test } from './fixtures.ts';

async function record(app: AppPage) {
  await app.button('Turnkeep status').click();
  await expect(app.page.getByRole('dialog')).toContainText('A trace holds your text');
  await app.button('Record a trace').click();
  await app.button('Close').click();
}

async function replay(app: AppPage) {
  const downloading = app.page.waitForEvent('download');
  await app.button('Download trace').click();
  const trace = await (await downloading).path();
  return execFileSync(turnkeepBinary, ['replay', trace], { encoding: 'utf8' }).trimEnd();
}

test('a trace replays to the decisions that the panel shows', async ({
  app,
  page,
  turns,
  network,
  alpha,
  beta,
}) => {
  await app.visit(alpha);
  await app.type('Typed before');
  await record(app);
  await app.expectDraft('Typed before');
  const run = await turns.start(alpha, 'A private thought', 'Half');
  await app.open(beta);
  await app.open(alpha);
  await turns.finish(run, 'and half');
  await network.settle();

  await app.button('Turnkeep status').click();
  const printed = await replay(app);
  expect(printed).toContain('send accepted');
  expect(printed).toBe(await page.getByRole('log', { name: 'Recent decisions' }).textContent());
});

test('recording stops at its limit, says so, and the trace still replays', async ({ app, page }) => {
  await app.visit();
  await record(app);
  // Each edit is a frame of 8 MB. The text never enters the box, which would be slow to lay out.
  await app.composer.evaluate((box) => {
    let text = '';
    Object.defineProperty(box, 'value', { get: () => text, set() {} });
    for (let edits = 17; edits >= 0; edits--) {
      text = `${edits % 10}`.repeat(edits && 8 << 20);
      box.dispatchEvent(new Event('input'));
    }
  });
  await app.button('Turnkeep status').click();
  await expect(page.getByRole('dialog')).toContainText('Recording stopped at the limit of 128 MB.');
  expect(await replay(app)).toContain('visit begun');
});
