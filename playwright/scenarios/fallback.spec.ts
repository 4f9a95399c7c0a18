import { alphaRows, expect, test } from '../support/fixtures.ts';
import { turnWith, written } from '../support/transcripts.ts';

const tag = '@hermes-only';

test.describe(() => {
  test.use({ serviceWorkers: 'allow' });

  test('the page works under its service worker', { tag }, async ({ chat, page, turns, alpha }) => {
    await chat.visit(alpha);
    await page.evaluate(() => navigator.serviceWorker.ready.then(() => {}));
    await chat.reload();
    expect(await page.evaluate(() => navigator.serviceWorker.controller?.scriptURL)).toContain('sw.js');
    await turns.complete(alpha, 'Hello', 'Hi there');
    await expect(chat.rows).toHaveText([...alphaRows, 'Hello', 'Hi there']);
  });
});

test.describe(() => {
  // The core may never start in these, so nothing waits for it.
  test.use({ hasTurnkeep: false });

  test('with the module blocked, the page works and says so', { tag }, async ({
    chat,
    page,
    turns,
    alpha,
    beta,
  }) => {
    await page.route(/\.wasm(\?|$)/, (route) => route.abort('blockedbyclient'));
    await chat.visit(alpha);
    await turns.complete(alpha, 'Hello', 'Hi there');
    await chat.type('Kept by the page');
    await chat.open(beta);
    await chat.open(alpha);
    await expect(chat.rows).toHaveText([...alphaRows, 'Hello', 'Hi there']);
    await chat.expectDraft('Kept by the page');
    await expect(chat.notice('Turnkeep')).toHaveCount(1);
  });

  test('with a seam missing, the page works and says so', { tag }, async ({ chat, page, turns, server }) => {
    // As if a later Hermes WebUI had renamed the function.
    await page.route(/\/static\/\w+\.js/, async (route) => {
      const response = await route.fetch();
      const body = (await response.text()).replaceAll('collectSessionArtifacts', 'gatherArtifacts');
      await route.fulfill({ response, body });
    });
    const work = await server.seed('Work', turnWith('Work', 1, written('notes.txt')));
    await chat.visit(work);
    await turns.complete(work, 'Hello', 'Hi there');
    await chat.openArtifacts();
    await chat.expectArtifacts('notes.txt');
    await expect(chat.notice('Turnkeep')).toHaveCount(1);
  });
});
