import type { Locator, Page } from '@playwright/test';
import axe from 'axe-core';
import { toolRows, turnWith, written } from '../support/transcripts.ts';
import { alphaRows, calls, expect, seeded, test } from './fixtures.ts';

const sizes = { desktop: { width: 1280, height: 900 }, phone: { width: 360, height: 740 } };

async function expectAccessible(page: Page) {
  await page.evaluate(axe.source);
  const { violations } = await page.evaluate<axe.AxeResults>('axe.run()');
  expect(violations.flatMap(({ id, nodes }) => nodes.map((node) => `${id}: ${node.html}`))).toEqual([]);
  const overflowing = await page
    .locator('html, .transcript, .dock, .panel')
    .evaluateAll((all) => all.filter((box) => box.scrollWidth > box.clientWidth).map((box) => box.className));
  expect(overflowing, 'what scrolls sideways').toEqual([]);
}

for (const colorScheme of ['light', 'dark'] as const) {
  for (const [size, viewport] of Object.entries(sizes)) {
    test.describe(() => {
      test.use({ colorScheme, viewport });

      test(`axe finds nothing: ${colorScheme}, ${size}`, async ({ app, page, turns, network, server }) => {
        const refused = toolRows('write_file', { path: '/etc/denied' }, { error: 'Write denied' });
        const work = await server.seed(
          'Work',
          turnWith('Work', 1, written(`${'long'.repeat(40)}.txt`), refused),
        );
        await app.visit();
        await expectAccessible(page);

        await app.visit(work);
        const start = network.holdRequest(calls.start(work));
        await app.send('Refused');
        await start.reached();
        await app.type('Newer');
        await start.refuse(503);
        await expect(app.unsent).toHaveCount(1);
        await app.button('Dismiss').waitFor();
        await app.send('/btw');
        await turns.start(work, 'Go', 'unbroken'.repeat(30));
        await app.enqueue('Later', 'notes.txt');
        await app.attach('more.txt');
        await app.openArtifacts();
        await expectAccessible(page);

        await app.button('Dismiss').click();
        await app.setFault('Uploads', 'Fail');
        await expectAccessible(page);
        if (size === 'phone') await app.button('Chats').click();
        await expectAccessible(page);
        await app.button('Turnkeep status').click();
        await expectAccessible(page);
      });
    });
  }
}

async function tabTo(target: Locator, key = 'Tab') {
  for (let presses = 0; presses < 40; presses++) {
    if (await target.evaluate((element) => element === document.activeElement)) break;
    await target.page().keyboard.press(key);
  }
  await expect(target).toBeFocused();
}

test('the keyboard alone opens, sends, stops and edits', async ({
  app,
  page,
  agent,
  server,
  turns,
  alpha,
}) => {
  const { keyboard } = page;
  await app.visit();
  await tabTo(page.getByRole('link', { name: alpha.title }));
  await keyboard.press('Enter');
  await expect(app.rows).toHaveText(alphaRows);

  await tabTo(app.composer);
  for (const key of ['a', 'Shift+Enter', 'b', 'Enter']) await keyboard.press(key);
  const run = await agent.nextRun(alpha);
  expect(run.prompt).toBe('a\nb');
  await turns.stream(run, 'Working');
  await tabTo(app.stopButton);
  await keyboard.press('Enter');
  await expect(app.stopButton).toBeHidden();
  await expect(app.composer).toBeFocused();
  await server.waitUntilIdle(alpha);

  const edit = app.button('Edit').first();
  await tabTo(edit, 'Shift+Tab');
  for (const key of ['Enter', 'x', 'Escape']) await keyboard.press(key);
  await expect(edit).toBeFocused();
  page.once('dialog', (dialog) => dialog.accept());
  for (const key of ['Enter', 'ControlOrMeta+a', 'c', 'Enter']) await keyboard.press(key);
  await turns.finish(await agent.nextRun(alpha), 'Edited');
  await expect(app.rows).toHaveText(['c', 'Edited']);
});

test.describe(() => {
  test.use({ viewport: sizes.phone, hasTouch: true, ownSidebar: false });

  test('at phone width the sidebar is a drawer', async ({ app, page, turns, alpha, beta }) => {
    await app.visit(beta);
    await expect(app.sidebar).toBeHidden();
    await app.button('Chats').tap();
    await page.keyboard.press('Escape');
    await expect(app.sidebar).toBeHidden();
    await app.button('Chats').tap();
    await app.open(alpha);
    await expect(app.sidebar).toBeHidden();
    await turns.complete(alpha, 'Hello', 'Hi there');
    await expect(app.rows.last()).toBeInViewport();
    await expect(app.composer).toBeInViewport({ ratio: 1 });
  });

  test('at phone width every control is at least 44 px each way', async ({ app, page, turns, server }) => {
    const expectLargeTargets = async () => {
      const smallTargets = await page
        .locator('button, select, summary, textarea, nav a')
        .filter({ visible: true })
        .evaluateAll((controls: HTMLElement[]) =>
          controls
            .filter((each) => Math.min(each.offsetWidth, each.offsetHeight) < 44)
            .map((each) => each.outerHTML),
        );
      expect(smallTargets).toEqual([]);
    };
    const work = await server.seed('Work', turnWith('Work', 1, written('a.txt')));
    await app.visit(work);
    await app.openArtifacts();
    await expectLargeTargets();
    await turns.start(work, 'Go', 'Working');
    await app.enqueue('Later');
    await app.beginQueuedEdit('Later', 'Much later');
    await app.attach('a.txt');
    await app.setFault('Uploads', 'Fail');
    await expectLargeTargets();
    await app.button('Chats').tap();
    await expectLargeTargets();
  });

  test("at phone width a file's preview comes into view", async ({ app }) => {
    await app.visit(seeded('retry', 'Add a retry helper'));
    await app.openArtifacts();
    await app.button('src/retry.js').tap();
    await expect(app.preview).toContainText('export async function retry');
    await expect(app.preview).toBeInViewport({ ratio: 0.3 });
  });
});
