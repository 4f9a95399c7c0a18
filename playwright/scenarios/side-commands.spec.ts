// Commands and cards whose rows are not turns.
import type { Page } from '@playwright/test';
import { formatVerdict } from '../support/agent.ts';
import { alphaRows, calls, expect, test } from '../support/fixtures.ts';
import { plainTurns } from '../support/transcripts.ts';

const AGENT_ONLY = { tag: ['@hermes-only', '@agent-only'] };

const findRowsWith = (page: Page, actionTitle: string) =>
  page
    .locator('#msgInner [data-msg-idx]')
    .filter({ has: page.getByTitle(actionTitle, { exact: true }) })
    .locator('.msg-body');

test(
  'after /btw, Regenerate is on the real answer',
  AGENT_ONLY,
  async ({ hermes, page, turns, agent, server, alpha }) => {
    await hermes.visit(alpha);
    await turns.complete(alpha, 'Plan it', 'The plan');
    await hermes.send(`/btw What day is it in ${alpha.id}?`);
    await (await agent.waitForRun(`What day is it in ${alpha.id}?`)).finish('It is Tuesday');
    await expect(page.locator('.msg-btw-answer')).toHaveText('It is Tuesday');
    await expect(findRowsWith(page, 'Regenerate response')).toHaveText(['The plan']);
    await expect(findRowsWith(page, 'Edit message')).toHaveText(['Plan it']);
    expect(await server.transcript(alpha)).toEqual([...alphaRows, 'Plan it', 'The plan']);
  },
);

test(
  'a background result that arrives in mid-turn leaves the turn its answer and its work log',
  AGENT_ONLY,
  async ({ hermes, page, turns, agent, server, alpha }) => {
    const prompt = `Count the files of ${alpha.id}`;
    await hermes.visit(alpha);
    await hermes.send(`/background ${prompt}`);
    const backgroundRun = await agent.waitForRun(prompt);
    const run = await turns.start(alpha, 'Plan it', 'Looking');
    await run.useTool('terminal', { command: 'true' });
    await backgroundRun.finish('There are twelve');
    await expect(hermes.transcript).toContainText('There are twelve');
    await run.finish('The plan');
    await expect(findRowsWith(page, 'Regenerate response')).toHaveText(['The plan']);
    const answer = page.locator('.assistant-turn', { hasText: 'The plan' });
    await expect(answer.locator('.tool-worklog-summary')).toHaveCount(1);
    await expect(hermes.transcript.getByText('There are twelve')).toBeVisible();
    await expect(hermes.transcript.getByText('The plan')).toBeVisible();
    await expect
      .poll(async () => (await server.session(alpha)).messages.at(-1))
      .toMatchObject({ content: 'The plan', _anchor_activity_scene: { final_answer: 'The plan' } });
  },
);

test("a command's result takes neither Edit nor Regenerate from the last turn", {
  tag: '@hermes-only',
}, async ({ hermes, page, turns, agent, server, alpha }) => {
  await hermes.visit(alpha);
  await turns.complete(alpha, 'Plan it', 'The plan');
  await hermes.send('/help');
  await expect(hermes.transcript).toContainText('/background');
  await expect(findRowsWith(page, 'Regenerate response')).toHaveText(['The plan']);
  await expect(findRowsWith(page, 'Edit message')).toHaveText(['Plan it']);
  await hermes.regenerate();
  await (await agent.nextRun(alpha)).finish('A better plan');
  await expect.poll(() => server.transcript(alpha)).toEqual([...alphaRows, 'Plan it', 'A better plan']);
  await expect(findRowsWith(page, 'Regenerate response')).toHaveText(['A better plan']);
});

test('a steer leaves Regenerate on the answer', AGENT_ONLY, async ({ hermes, page, turns, alpha }) => {
  await hermes.visit(alpha);
  const run = await turns.start(alpha, 'Format it');
  const tool = await run.startBlockingTool();
  await expect(page.locator('#liveAssistantTurn .tool-card-row').first()).toBeAttached();
  await hermes.send('/steer use tabs');
  await expect(page.locator('.steer-indicator')).toContainText('use tabs');
  await run.completeTool(tool);
  expect(await run.getToolResult(tool)).toContain('use tabs');
  await turns.finish(run, 'With tabs');
  await expect(findRowsWith(page, 'Regenerate response')).toHaveText(['With tabs']);
  await expect(hermes.transcript.getByText('/steer')).toHaveCount(0);
  await hermes.expectDraft('');
  await hermes.undo();
  await expect(hermes.rows).toHaveText(alphaRows);
  await expect(hermes.transcript).not.toContainText('use tabs');
});

test('a steer that the agent never read returns to the composer', async ({
  chat,
  turns,
  backend,
  network,
  alpha,
}) => {
  // The gateway backend declines every steer, and the real agent accepts this one and then drops it.
  if (backend === 'gateway') network.answer(calls.steer(alpha), () => ({ accepted: true }));
  await chat.visit(alpha);
  const run = await turns.start(alpha, 'Format it', 'Using');
  await chat.send('/steer use tabs');
  await expect(chat.steers).toBeVisible();
  await network.settle();
  await run.finish('spaces');
  await chat.expectDraft('use tabs');
  await expect(chat.page.getByText('no sign that the agent read your steer')).toBeVisible();
  await expect(chat.outcome('result-observed')).toHaveCount(0);
  await expect(chat.rows).toHaveText([...alphaRows, 'Format it', 'Using spaces']);
});

test(
  'the choice on a clarify card leaves with its turn',
  AGENT_ONLY,
  async ({ hermes, page, turns, alpha }) => {
    await hermes.visit(alpha);
    const run = await turns.start(alpha, 'Paint it');
    const question = await run.askQuestion('Which colour?', ['Crimson', 'Azure']);
    await page.locator('.clarify-choice', { hasText: 'Azure' }).click();
    expect(await run.getToolResult(question)).toContain('Azure');
    await run.finish('Painted');
    await expect(hermes.rows).toHaveText([...alphaRows, 'Paint it', 'Painted']);
    await hermes.reload();
    await expect(hermes.rows).toHaveText([...alphaRows, 'Paint it', 'Painted']);
  },
);

test('an answered approval does not show on another device', { tag: '@hermes-only' }, async ({
  hermes,
  page,
  turns,
  browser,
  chatOn,
  baseURL,
  alpha,
}) => {
  await hermes.visit(alpha);
  const run = await turns.start(alpha, 'Clean up');
  const tool = await run.requestApproval();
  await page.locator('#approvalBtnOnce').click();
  await run.completeTool(tool);
  await turns.stream(run, 'Removed');

  const device = await browser.newContext({ baseURL: baseURL as string, serviceWorkers: 'block' });
  const other = chatOn(await device.newPage());
  await other.page.addInitScript(() => {
    new MutationObserver(() => {
      if (document.querySelector('#approvalCard.visible'))
        document.documentElement.dataset.approvalShown = '';
    }).observe(document, { subtree: true, attributeFilter: ['class'] });
  });
  await other.visit(alpha);
  await turns.in(other).stream(run, 'everything');
  await expect(other.page.locator('html')).not.toHaveAttribute('data-approval-shown');
  await device.close();
});

test(
  'a goal continues if the sidebar refreshes before its verdict',
  AGENT_ONLY,
  async ({ hermes, agent, network, server, alpha }) => {
    const goal = `Finish the report ${alpha.id}`;
    const verdict = await agent.holdCompletion('verdict', goal);
    await hermes.visit(alpha);
    await hermes.send(`/goal ${goal}`);
    await (await agent.nextRun(alpha)).finish('First part');
    await verdict.waitForRequest();
    await hermes.refreshSidebarFor(await server.seed('Other', plainTurns('Other', 1)));
    await expect(hermes.stopButton).toBeHidden();
    await network.settle();
    await verdict.reply(formatVerdict('continue'));
    const continuation = await agent.nextRun(alpha);
    expect(continuation.prompt).toContain(goal);
    await continuation.finish('Second part');
    await expect(hermes.rows.filter({ hasText: /^(First|Second) part$/ })).toHaveText([
      'First part',
      'Second part',
    ]);
    await expect(hermes.stopButton).toBeHidden();
    expect(await agent.prompts(alpha)).toHaveLength(2);
  },
);

test('a background result arrives after its conversation has a new id', { tag: '@app-only' }, async ({
  chat,
  turns,
  agent,
  alpha,
}) => {
  await chat.visit(alpha);
  await chat.send(`/background Count ${alpha.id}`);
  const task = await agent.waitForRun(`Count ${alpha.id}`);
  await chat.send('Long turn');
  const run = await agent.waitForRun('Long turn');
  await run.emit({ event: 'session.compress' });
  await turns.finish(run, 'Compressed');
  await chat.conversationId(alpha);
  await task.finish('There are twelve');
  await expect(chat.transcript).toContainText('There are twelve');
  await expect(chat.outcome('result-observed')).toHaveCount(1);
});
