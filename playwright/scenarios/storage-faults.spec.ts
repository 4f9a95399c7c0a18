import type { BrowserContext, Page } from '@playwright/test';
import { calls, expect, test } from '../support/fixtures.ts';
import { databaseText, visitBlank } from '../support/storage.ts';

const NOT_KEPT_NOTICE = 'Drafts are not being kept';

/** Records each connection that a tab opens. Returns a function that closes those of one tab. */
async function trackConnections(context: BrowserContext): Promise<(page: Page) => Promise<void>> {
  await context.addInitScript(() => {
    const { open } = IDBFactory.prototype;
    IDBFactory.prototype.open = function (name, version) {
      const request = open.call(this, name, version);
      request.addEventListener('success', () =>
        addEventListener('close-connections', () => request.result.close()),
      );
      return request;
    };
  });
  return (page) => page.evaluate(() => void dispatchEvent(new Event('close-connections')));
}

/** Keeps a readwrite transaction open in another tab, until the returned function is called. */
async function blockStore(context: BrowserContext): Promise<() => Promise<void>> {
  const page = await context.newPage();
  await visitBlank(page);
  await page.evaluate(
    () =>
      new Promise<void>((resolve) => {
        const request = indexedDB.open('turnkeep');
        request.onsuccess = () => {
          const store = request.result.transaction('records', 'readwrite').objectStore('records');
          const repeatRead = (): void => store.get(0).addEventListener('success', repeatRead);
          store.get(0).addEventListener('success', () => resolve(repeatRead()));
        };
      }),
  );
  return () => page.close();
}

const removeWebLocks = (context: BrowserContext): Promise<unknown> =>
  context.addInitScript(() => Reflect.deleteProperty(Navigator.prototype, 'locks'));

test('without Web Locks, another tab leaves a slow send alone', async ({
  chat,
  context,
  openTab,
  network,
  turns,
  agent,
  alpha,
}) => {
  await removeWebLocks(context);
  await chat.visit(alpha);
  const second = await openTab(alpha);
  const pongs = await second.page.evaluateHandle(() => {
    const counter = { count: 0, channel: new BroadcastChannel('turnkeep') };
    counter.channel.onmessage = ({ data }) => data.pong && counter.count++;
    return counter;
  });
  const upload = network.holdRequest(calls.upload);
  await chat.send('Slow', 'notes.txt');
  await upload.reached();
  // A tab counts as closed after three unanswered pings.
  await expect.poll(() => pongs.evaluate(({ count }) => count)).toBeGreaterThan(4);
  await second.expectDraft('');
  await upload.release();
  await turns.finish(await agent.nextRun(alpha), 'Arrived');
  for (const tab of [chat, second]) {
    await tab.expectDraft('');
    await expect(tab.unsent).toHaveCount(0);
  }
  await turns.expectOnly(alpha, [/^Slow/]);
});

test("without Web Locks, a closed tab's send returns in the other tab", async ({
  chat,
  context,
  openTab,
  network,
  alpha,
}) => {
  await removeWebLocks(context);
  await chat.visit(alpha);
  const second = await openTab(alpha);
  const upload = network.holdRequest(calls.upload);
  await chat.attach('notes.txt');
  await second.expectDraft('', 'notes.txt');
  await chat.send('Interrupted');
  await upload.reached();
  await second.expectDraft('');
  await chat.close();
  await second.expectDraft('Interrupted', 'notes.txt');
});

test('closed connections reopen, and one of two tabs sends a queued message', async ({
  chat,
  context,
  openTab,
  network,
  turns,
  agent,
  alpha,
}) => {
  const closeConnections = await trackConnections(context);
  await chat.visit(alpha);
  const run = await turns.start(alpha, 'First', 'Working');
  await chat.enqueue('Queued');
  const second = await openTab(alpha);
  await expect(second.queue).toHaveText(['Queued']);
  for (const tab of [chat, second]) await closeConnections(tab.page);
  await run.finish('done');
  await turns.finish(await agent.nextRun(alpha), 'Once');
  await chat.type('Typed afterwards');
  await expect.poll(() => databaseText(chat.page)).toContain('Typed afterwards');
  expect(network.requests(calls.start(alpha))).toHaveLength(2);
  for (const tab of [chat, second]) await expect(tab.notice(NOT_KEPT_NOTICE)).toHaveCount(0);
});

test('with the store blocked, a queued message is sent once, also after a reload', async ({
  chat,
  context,
  openTab,
  turns,
  agent,
  alpha,
}) => {
  await chat.visit(alpha);
  const run = await turns.start(alpha, 'First', 'Working');
  await chat.enqueue('Queued');
  const second = await openTab(alpha);
  await expect(second.queue).toHaveText(['Queued']);
  const unblockStore = await blockStore(context);
  await run.finish('done');
  await turns.finish(await agent.nextRun(alpha), 'Once');
  await expect(second.queue).toHaveText([]);
  await expect(chat.notice(NOT_KEPT_NOTICE)).toHaveCount(1);
  await second.close();
  await visitBlank(chat.page);
  await unblockStore();
  await chat.visit(alpha);
  await expect(chat.unsent).toHaveCount(0);
  await turns.expectOnly(alpha, ['First', 'Queued']);
});

test('with the store blocked, the page loads and sends, and later shows the stored draft', async ({
  chat,
  context,
  turns,
  alpha,
  beta,
}) => {
  await chat.visit(beta);
  await chat.attach('stored.txt');
  await expect.poll(() => databaseText(chat.page)).toContain('stored.txt');
  const unblockStore = await blockStore(context);
  await chat.visit(alpha);
  await expect(chat.notice(NOT_KEPT_NOTICE)).toHaveCount(1);
  await turns.complete(alpha, 'Hello', 'Hi there');
  await unblockStore();
  await chat.open(beta);
  await chat.expectDraft('', 'stored.txt');
});

test('a damaged record is reported once, and drafts are still kept', async ({ chat, page, alpha }) => {
  await chat.visit(alpha);
  await page.evaluate(
    () =>
      new Promise((resolve) => {
        const request = indexedDB.open('turnkeep');
        request.onsuccess = () => {
          const transaction = request.result.transaction('records', 'readwrite');
          transaction.objectStore('records').put({ record: { draft: 7 } }, ['default', 'damaged', 'draft/']);
          transaction.oncomplete = resolve;
        };
      }),
  );
  await chat.reload();
  await expect(chat.notice('')).toHaveText([/damaged/]);
  await chat.type('Still kept');
  await expect.poll(() => databaseText(page)).toContain('Still kept');
  await chat.reload();
  await chat.expectDraft('Still kept');
  await expect(chat.notice('')).toHaveCount(0);
});
