import { plainTurns, turnWith, written } from '../support/transcripts.ts';
import { alphaRows, calls, expect, expectUntouched, seeded, test } from './fixtures.ts';

test('compression in mid-turn takes the turn, queue, draft and address along', async ({
  app,
  turns,
  agent,
  server,
  alpha,
}) => {
  await app.visit(alpha);
  const run = await turns.start(alpha, 'Go', 'Before');
  await app.enqueue('Next');
  await app.attach('notes.txt');
  await app.type('Still typing');
  await run.emit({ event: 'session.compress' });
  const tip = await server.adopt(await app.conversationId(alpha));
  await turns.stream(run, 'and');
  await expect(app.sidebar.getByRole('link')).toHaveText([`${alpha.title}2 parts`]);
  await expect(app.selected).toHaveText([alpha.title]);
  await expect(app.sidebar.getByRole('img', { name: 'Answering' })).toBeVisible();
  await run.finish('after');
  await turns.finish(await agent.nextRun(tip), 'Done');
  await expect(app.sidebar.getByRole('img', { name: 'Answering' })).toBeHidden();

  await app.visit(alpha);
  expect(await app.conversationId(alpha)).toBe(tip.id);
  await expect(app.rows).toHaveText([...alphaRows, 'Go', 'Before and after', 'Next', 'Done']);
  await app.expectDraft('Still typing', 'notes.txt');
});

test('the sidebar keeps its order while the pointer is over it', async ({
  app,
  turns,
  network,
  alpha,
  beta,
}) => {
  const names = app.sidebar.locator('.name');
  await app.visit(alpha);
  await expect(names).toHaveText([beta.title, alpha.title]);
  const listRead = network.holdRequest(calls.sidebar);
  await turns.start(alpha, 'Go');
  await app.sidebarRow(beta).hover();
  await listRead.release();
  await expect(app.sidebar.getByRole('img', { name: 'Answering' })).toBeVisible();
  await expect(names).toHaveText([beta.title, alpha.title]);
  await app.composer.hover();
  await expect(names).toHaveText([alpha.title, beta.title]);
});

test.describe(() => {
  test.use({ ownSidebar: false });

  test('forks and subagents nest, and a subagent is view-only', async ({ app }) => {
    await app.visit(seeded('cache-subagent', 'Measure repeated queries'));
    await expect(await app.showChildren({ id: 'cache' })).toHaveText([
      'Measure repeated queries',
      'What if we used Redis?',
    ]);
    await expect(app.composer).toBeDisabled();
  });

  test('a stored turn shows its reasoning, and each call with its result', async ({ app }) => {
    await app.visit(seeded('retry', 'Add a retry helper'));
    await app.transcript.getByText('Reasoning').click();
    await expect(app.transcript.getByText('The test suite will settle this.')).toBeVisible();
    const refused = app.transcript.locator('.tool', { hasText: '/etc/retry.conf' });
    await refused.getByText('failed').click();
    await expect(refused.getByText('Write denied')).toBeVisible();
  });
});

test('Back and Forward move between conversations', async ({ app, page, alpha, beta }) => {
  await app.visit(alpha);
  await app.open(beta);
  await page.goBack();
  await expect(app.rows).toHaveText(alphaRows);
  await page.goForward();
  await expectUntouched(app, beta);
});

test('Rename, Retry and /undo change the stored conversation', async ({
  app,
  turns,
  agent,
  server,
  alpha,
}) => {
  await app.visit(alpha);
  await app.rename('Renamed');
  await expect(app.selected).toHaveText(['Renamed']);
  await turns.complete(alpha, 'Pick a number', 'Four');
  await app.button('Retry').click();
  await turns.finish(await agent.nextRun(alpha), 'Nine');
  expect(await server.transcript(alpha)).toEqual([...alphaRows, 'Pick a number', 'Nine']);
  await app.send('/undo');
  await expect(app.rows).toHaveText(alphaRows);
  await expect(app.outcome('result-observed')).toHaveCount(1);
  await expect(app.transcript).toContainText('Removed the last turn.');
});

test('a fork that ends after a switch leaves the user there', async ({ app, network, alpha, beta }) => {
  await app.visit(alpha);
  const fork = network.holdRequest(calls.fork);
  await app.fork();
  await fork.reached();
  await app.open(beta);
  await fork.release();
  await expect(await app.showChildren(alpha)).toHaveCount(1);
  await expectUntouched(app, beta);
});

test('Resume lets a paused queue go', async ({ app, turns, agent, alpha }) => {
  await app.visit(alpha);
  await turns.start(alpha, 'First', 'Working');
  await app.enqueue('Later');
  await app.stopButton.click();
  await expect(app.stopButton).toBeHidden();
  await app.button('Resume').click();
  expect((await agent.nextRun(alpha)).prompt).toBe('Later');
});

test('a refused command comes back with its file, and is never a prompt', async ({ app, turns, alpha }) => {
  await app.visit(alpha);
  await turns.start(alpha, 'First', 'Working');
  await app.send('/btw Why?', 'notes.txt');
  await expect(app.transcript).toContainText('already has an active stream');
  await app.expectOffered('/btw Why?', 'notes.txt');
  await expect(app.queue).toHaveText([]);
});

test('a steer that the turn never heard comes back', async ({ app, network, alpha }) => {
  await app.visit(alpha);
  network.answerStream(calls.turnStream, [
    ['token', { text: 'Spaces' }],
    ['pending_steer_leftover', { text: 'use tabs' }],
    ['done', {}],
  ]);
  await app.send('Format it');
  await app.expectDraft('use tabs');
});

test('a background task is collected after a reload', async ({ app, agent, network, alpha }) => {
  await app.visit(alpha);
  const accepted = app.page.waitForResponse((response) =>
    calls.background(alpha).matches(response.request()),
  );
  await app.send('/background Count');
  const run = await agent.nextRun({ id: (await (await accepted).json()).session_id });
  await network.settle();
  await app.reload();
  await expect(app.outcome('accepted')).toHaveCount(1);
  await run.finish('Twelve');
  await expect(app.transcript).toContainText('Result of “Count”: Twelve');
  await expect(app.outcome('result-observed')).toHaveCount(1);
  await app.expectDraft('');
});

test('an open preview follows a write', async ({ app, turns, network, server }) => {
  const work = await server.seed('Work', turnWith('Work', 1, written('notes.txt')));
  let content = 'before';
  network.answer(calls.fileRead('notes.txt'), () => ({ content }));
  await app.visit(work);
  await app.openArtifacts();
  await app.button('notes.txt').click();
  await expect(app.preview).toHaveText('before');
  const run = await turns.start(work, 'Change it');
  content = '<b>after</b>';
  await run.useTool('write_file', { path: `${work.workspace}/notes.txt` });
  await expect(app.preview).toHaveText(content);
});

test('an artifact jumps to its row, far above the window', async ({ app, server }) => {
  const rows = [
    ...plainTurns('W', 1, 200),
    ...turnWith('W', 201, written('old.txt')),
    ...plainTurns('W', 202, 500),
  ];
  await app.visit(await server.seed('Work', rows));
  await app.openArtifacts();
  await app.button('Show row').click();
  const row = app.transcript.getByRole('article').filter({ hasText: 'old.txt' });
  await expect(row).toBeFocused();
  await expect(row).toBeInViewport();
});
