import type { Route } from '@playwright/test';
import { calls, expect } from '../support/fixtures.ts';
import type { Conversation } from '../support/server.ts';
import { turnWith, written } from '../support/transcripts.ts';
import { runSlowly, test as standin } from './fixtures.ts';

const allGroups = ['transcript', 'drafts', 'artifacts', 'lineage'];
const moduleUrl = '**/turnkeep.wasm';

const test = standin.extend<{ work: Conversation; groupsOn: () => Promise<string[]> }>({
  /** Wrote one file under two spellings, and continues an earlier session. */
  work: async ({ server, network, beta: _beta }, use) => {
    const work = await server.seed('Work', turnWith('Work', 1, written('a.txt'), written('./a.txt')));
    network.amend<{ sessions: { session_id: string }[] }>(calls.sidebar, (list) => {
      const chain = { _lineage_root_id: 'earlier', _lineage_tip_id: work.id };
      const earlier = { session_id: 'earlier', title: 'Earlier', ...chain };
      list.sessions = list.sessions.filter((row) => server.owned.has(row.session_id));
      Object.assign(list.sessions.find((row) => row.session_id === work.id) ?? {}, chain);
      list.sessions.push(earlier);
    });
    await use(work);
  },

  /** Starting in Work, tries one fault of the stand-in for each group, and lists those that do not happen. */
  groupsOn: async ({ chat, network, work, beta }, use) => {
    await use(async () => {
      const files = await chat.artifacts.count();
      await runSlowly({ chat, network }, work, '/echo Late result', async () => {
        await chat.attach('notes.txt');
        await chat.open(beta);
      });
      const faults: Record<string, boolean> = {
        transcript: (await chat.rows.allTextContents()).includes('Late result'),
        drafts: (await chat.files.count()) > 0,
        artifacts: files !== 1,
        lineage: await chat.sidebarRow({ ...work, id: 'earlier' }).isVisible(),
      };
      return allGroups.filter((group) => !faults[group]);
    });
  },
});

/** Beta is on screen after `groupsOn`, and chat must still work there. */
test.afterEach(async ({ chat, beta, work }) => {
  await chat.send('Hello');
  await expect(chat.rows).toContainText([/^Hello/, /\w/]);
  await chat.type('Kept');
  await chat.open(work);
  await chat.open(beta);
  await chat.expectDraft('Kept');
});

test('with every seam there, the core has every group', async ({ chat, work, groupsOn }) => {
  await chat.visit(work);
  expect(await groupsOn()).toEqual(allGroups);
  await expect(chat.notice('Turnkeep')).toHaveCount(0);
});

const missingSeams = [
  // Drafts and artifacts build on the transcript.
  { group: 'transcript', renamed: '_oldestIdx', left: ['lineage'] },
  { group: 'drafts', renamed: '_getSessionQueue', left: ['transcript', 'artifacts', 'lineage'] },
  { group: 'artifacts', renamed: 'collectSessionArtifacts', left: ['transcript', 'drafts', 'lineage'] },
  { group: 'lineage', renamed: '_hasUnreadForSession', left: ['transcript', 'drafts', 'artifacts'] },
];

for (const { group, renamed, left } of missingSeams) {
  test.describe(() => {
    test.use({ renamed });

    test(`without ${renamed}, the page keeps the ${group} and says so`, async ({ chat, work, groupsOn }) => {
      await chat.visit(work);
      expect(await groupsOn()).toEqual(left);
      await expect(chat.notice('Turnkeep')).toHaveText([new RegExp(`${group}.*${renamed}`)]);
    });
  });
}

test('with the module blocked, the page keeps every group and says so', async ({
  chat,
  page,
  work,
  groupsOn,
}) => {
  await page.route(moduleUrl, (route) => route.abort('blockedbyclient'));
  await chat.visit(work);
  expect(await groupsOn()).toEqual([]);
  await expect(chat.notice('Turnkeep is off')).toHaveCount(1);
});

test('a late module takes over a page that is in use', async ({ chat, page, network, work, groupsOn }) => {
  const download = new Promise<Route>((resolve) => page.route(moduleUrl, resolve));
  await chat.visit(work);
  await expect(chat.artifacts).toHaveCount(2);
  await chat.attach('early.txt');
  await chat.type('Typed early');
  await (await download).fallback();
  await expect(page.locator('html')).toHaveAttribute('data-turnkeep', 'on');
  await network.settle();
  await chat.expectDraft('Typed early', 'early.txt');
  await expect(chat.unsent).toHaveCount(0);
  await expect(chat.rows).toHaveText(['Work question 1', 'Work answer 1']);
  expect(await groupsOn()).toEqual(allGroups);
});
