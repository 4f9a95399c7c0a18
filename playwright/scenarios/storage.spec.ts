import type { Page } from '@playwright/test';
import { type ChatPage, contentOf } from '../pages/chat.ts';
import { alphaRows, calls, expect, test } from '../support/fixtures.ts';
import {
  blockDatabase,
  databaseText,
  exhaustQuota,
  fillLocalStorage,
  plantDatabase,
  visitBlank,
} from '../support/storage.ts';

const notKept = 'Drafts are not being kept';

test('a full localStorage', async ({ chat, page, turns, alpha }) => {
  await chat.visit(alpha);
  await fillLocalStorage(page);
  await turns.finish(await turns.start(alpha, 'Hello', 'Still'), 'working');
  await expect(chat.rows).toHaveText([...alphaRows, 'Hello', 'Still working']);
});

const faults: Record<string, (page: Page) => Promise<void>> = {
  full: exhaustQuota,
  blocked: blockDatabase,
  corrupt: (page) => plantDatabase(page, 1, 'Not a draft'),
};

for (const [fault, cause] of Object.entries(faults)) {
  test(`with storage ${fault}, chat works and the page says so once`, async ({
    chat,
    page,
    turns,
    alpha,
    beta,
  }) => {
    await cause(page);
    await chat.visit(alpha);
    await chat.attach('notes.txt');
    await turns.complete(alpha, 'Read this', 'Read it');
    await chat.type('Kept in memory');
    await chat.open(beta);
    await chat.open(alpha);
    await chat.expectDraft('Kept in memory');
    await expect(chat.notice(notKept)).toHaveCount(1);
  });
}

test('a newer stored format is left untouched', async ({ chat, page, turns, alpha }) => {
  await plantDatabase(page, 1_000, 'From a later version');
  await chat.visit(alpha);
  await turns.complete(alpha, 'Hello', 'Hi there');
  await expect(chat.notice(notKept)).toHaveCount(1);
  expect(await databaseText(page)).toBe('From a later version');
});

async function leaveDraft(chat: ChatPage, name: string) {
  await chat.attach(`${name}.txt`);
  await chat.type(`Draft for ${name}`);
  await expect.poll(() => databaseText(chat.page)).toContain(contentOf(`${name}.txt`));
  await expect.poll(() => databaseText(chat.page)).toContain(`Draft for ${name}`);
}

test('deleting a conversation deletes what was stored for it', async ({ chat, page, alpha, beta }) => {
  await chat.visit(alpha);
  await leaveDraft(chat, 'doomed');
  await chat.open(beta);
  await leaveDraft(chat, 'spared');
  await chat.delete(alpha);
  await expect.poll(() => databaseText(page)).not.toContain('doomed');
  expect(await databaseText(page)).toContain(contentOf('spared.txt'));
  await expect(chat.notice(notKept)).toHaveCount(0);
});

test('signing out deletes what was stored', async ({ chat, context, network, alpha }) => {
  await chat.visit(alpha);
  await leaveDraft(chat, 'private');
  // A server without a password would let the page straight back in, to fetch its copy of the draft.
  network.refuse(calls.read(alpha), 401);
  await chat.signOut();
  const observer = await context.newPage();
  await visitBlank(observer);
  await expect.poll(() => network.requests(calls.signOut)).toHaveLength(1);
  await expect.poll(() => databaseText(observer)).not.toContain('private');
  await expect
    .poll(() => observer.evaluate(() => JSON.stringify(localStorage)))
    .not.toContain('Draft for private');
});

test('an expired login deletes nothing', async ({ chat, openTab, network, alpha, beta }) => {
  await chat.visit(alpha);
  await leaveDraft(chat, 'later');
  const expired = network.refuse(calls.read(beta), 401);
  await chat.click(beta);
  await expired.reached();
  await network.settle();
  // The tab stays open: closing one that is on its way to the login form can hang the browser.
  expired.lift();
  await (await openTab(alpha)).expectDraft('Draft for later', 'later.txt');
});
