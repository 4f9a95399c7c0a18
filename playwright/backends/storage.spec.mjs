// What the backends keep in the browser: who takes a turn over, and when a transcript is removed.
import { expect } from '@playwright/test';
import { test } from './fixtures.mjs';

/** Returns the JSON of all that the transcripts' database holds. */
const dumpDatabase = (tab) =>
  tab.page.evaluate(async () => {
    if (!(await indexedDB.databases()).some(({ name }) => name === 'turnkeep-transcripts')) return '';
    const waitForResult = (request) =>
      new Promise((resolve) => request.addEventListener('success', () => resolve(request.result)));
    const database = await waitForResult(indexedDB.open('turnkeep-transcripts'));
    const reads = [...database.objectStoreNames].map((name) =>
      waitForResult(database.transaction(name).objectStore(name).getAll()),
    );
    database.close();
    return JSON.stringify(await Promise.all(reads));
  });

test('another tab takes over the turn of a tab that closes', async ({ tab, openTab, isPersistent }) => {
  const other = await openTab();
  const round = await tab.startTurn('one', 'A');
  await other.expectRows('one', 'A');
  await tab.page.close();
  round.streamText('B');
  round.finish();
  await other.expectIdle();
  await other.expectRows('one', isPersistent ? 'AB' : /^AB?$/);
});

test('a sign-out in one tab ends the turn in another, and removes the transcript', async ({
  tab,
  openTab,
}) => {
  const other = await openTab('b');
  await tab.startTurn('secret prompt', 'secret answer');
  await expect.poll(() => dumpDatabase(tab)).toContain('secret answer');
  await other.page.evaluate(() => window.core.signOut());
  await tab.expectRows();
  expect(await dumpDatabase(tab)).not.toContain('secret');
});

test('delete removes the transcript and the running turn', async ({ tab, openTab }) => {
  await tab.startTurn('secret prompt', 'secret answer');
  const other = await openTab('b');
  await other.page.evaluate(() => window.core.chat('a').delete());
  await expect.poll(() => dumpDatabase(tab)).not.toContain('secret');
});

// Otherwise two tabs would read in turn without end, if the server's reply differs each time.
test('a read that finds a changed history does not make other tabs read', {
  tag: '@persistent-only',
}, async ({ tab, server }) => {
  (await tab.startTurn('one', 'A')).finish();
  await tab.expectIdle();
  const readHistory = () =>
    tab.page.evaluate(async () => {
      const announcements = [];
      BroadcastChannel.prototype.postMessage = (message) => message.threadId && announcements.push(message);
      const { rows } = await window.backend.read('a', { limit: 0, before: 0 });
      return [rows.length, announcements];
    });
  await expect.poll(readHistory).toEqual([2, []]);
  server.transcripts.get('a').length = 1;
  expect(await readHistory()).toEqual([1, []]);
});

test.describe('with a stateless server', { tag: '@stateless-only' }, () => {
  test('a turn that a reload cuts off says so, also after another reload', async ({ tab, server }) => {
    await tab.startTurn('one', 'A');
    for (const _ of [1, 2]) {
      await tab.reload();
      await tab.expectText('errors', /^The connection closed [^.]+ cannot be resumed\.$/);
      await tab.expectRows('one', 'A');
    }
    await tab.send('two');
    await server.takeRound();
    expect(server.requests[1].body.messages).toHaveLength(3);
  });

  test('a profile does not see the transcripts of another', async ({ tab }) => {
    (await tab.startTurn('one', 'A')).finish();
    await tab.expectIdle();
    const describeProfile = (profile) =>
      tab.page.evaluate(async (name) => {
        await window.core.switchProfile(name);
        const { rows } = await window.backend.read('a', { limit: 0, before: 0 });
        return [rows.length, (await window.backend.listConversations()).map(({ id }) => id)];
      }, profile);
    expect(await describeProfile('other')).toEqual([0, []]);
    expect(await describeProfile('default')).toEqual([2, ['a']]);
  });

  test('two tabs that send at once take turns', async ({ tab, openTab, server }) => {
    const tabs = [tab, await openTab()];
    await Promise.all(
      tabs.map(({ page }, index) =>
        page.evaluate((text) => window.core.chat('a').hold({ text, files: [] }).submit(), `from ${index}`),
      ),
    );
    const expectedRows = [];
    for (const answer of ['A', 'B']) {
      const round = await server.takeRound();
      round.streamText(answer);
      round.finish();
      expectedRows.push(round.prompt, answer);
    }
    for (const each of tabs) await each.expectRows(...expectedRows);
    expect(server.requests.map(({ body }) => body.messages.length)).toEqual([1, 3]);
    expect(expectedRows.toSorted()).toEqual(['A', 'B', 'from 0', 'from 1']);
  });

  test('a page whose storage is blocked still sends its history', async ({ context, openTab, server }) => {
    await context.addInitScript(() => {
      IDBFactory.prototype.open = () => {
        throw new DOMException('Site data is blocked', 'SecurityError');
      };
    });
    const tab = await openTab();
    (await tab.startTurn('one', 'A')).finish();
    await tab.send('two');
    await server.takeRound();
    expect(server.requests[1].body.messages).toHaveLength(3);
  });
});
