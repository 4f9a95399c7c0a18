// An approval or a question waits in its own conversation, and is answered once.
import { calls, expect, IN_PROCESS, test } from '../support/fixtures.ts';

test('an approval survives a switch, a reload and a dropped link', async ({
  chat,
  turns,
  network,
  alpha,
  beta,
}) => {
  await chat.visit(alpha);
  const run = await turns.start(alpha, 'Clean up', 'Looking');
  const call = await run.requestApproval();
  await expect(chat.approvalCard).toContainText('rm -r');
  await chat.open(beta);
  await expect(chat.approvalCard).toBeHidden();
  await expect(chat.findWaitingMark(alpha)).toBeVisible();
  await chat.open(alpha);
  await expect(chat.approvalCard).toBeVisible();
  await chat.reload();
  await expect(chat.approvalCard).toBeVisible();
  network.cutStreams();
  await chat.answerApproval('Allow once');
  await expect(chat.approvalCard).toBeHidden();
  await run.completeTool(call);
  await turns.finish(run, 'Cleaned');
  await expect(chat.findWaitingMark(alpha)).toBeHidden();
  expect(network.requests(calls.approvalResponse(alpha))).toHaveLength(1);
});

test('an answered approval leaves the other tab, and no replay brings it back', async ({
  chat,
  turns,
  openTab,
  browser,
  chatOn,
  baseURL,
  alpha,
}) => {
  await chat.visit(alpha);
  const run = await turns.start(alpha, 'Clean up', 'Looking');
  const second = await openTab(alpha);
  const call = await run.requestApproval();
  await expect(second.approvalCard).toBeVisible();
  await chat.answerApproval('Deny');
  await expect(second.approvalCard).toBeHidden();
  await run.completeTool(call);
  await turns.stream(run, 'Left alone');

  const device = await browser.newContext({ baseURL: baseURL as string, serviceWorkers: 'block' });
  const other = chatOn(await device.newPage());
  await other.visit(alpha);
  await turns.in(other).stream(run, 'as you asked');
  await expect(other.approvalCard).toBeHidden();
  await device.close();
  await run.finish();
});

test('a slow list does not bring an answered approval back', async ({ chat, turns, network, alpha }) => {
  await chat.visit(alpha);
  const run = await turns.start(alpha, 'Clean up', 'Looking');
  const call = await run.requestApproval();
  await expect(chat.approvalCard).toBeVisible();
  const list = network.holdResponse(calls.pendingApprovals(alpha));
  await list.reached();
  await chat.answerApproval('Allow once');
  await expect(chat.approvalCard).toBeHidden();
  await list.release();
  expect(await chat.approvalCard.count()).toBe(0);
  await run.completeTool(call);
  await run.finish('Cleaned');
});

test('an answer that fails leaves the approval pending, and the queue waits', async ({
  chat,
  turns,
  agent,
  network,
  alpha,
}) => {
  await chat.visit(alpha);
  const run = await turns.start(alpha, 'Clean up', 'Looking');
  await chat.enqueue('Next');
  const call = await run.requestApproval();
  const refusal = network.refuse(calls.approvalResponse(alpha), 500);
  await chat.answerApproval('Allow once');
  await refusal.reached();
  refusal.lift();
  expect(await agent.prompts(alpha)).toEqual(['Clean up']);
  await chat.answerApproval('Allow once');
  await run.completeTool(call);
  await run.finish('Cleaned');
  expect((await agent.nextRun(alpha)).prompt).toMatch(/Next$/);
});

test(
  'a half-written answer survives a switch and a reload, and is sent',
  IN_PROCESS,
  async ({ chat, turns, network, alpha, beta }) => {
    await chat.visit(alpha);
    const run = await turns.start(alpha, 'Set it up', 'Looking');
    const call = await run.askQuestion('Which database?', ['SQLite', 'PostgreSQL']);
    await chat.typeAnswer('Whichever is');
    await chat.open(beta);
    await chat.expectDraft('');
    await chat.open(alpha);
    await expect(chat.answerBox).toHaveValue('Whichever is');
    await chat.reload();
    await expect(chat.answerBox).toHaveValue('Whichever is');
    await chat.typeAnswer(' smaller');
    await chat.answerBox.press('Enter');
    await expect(chat.questionCard).toBeHidden();
    await run.completeTool(call);
    await turns.finish(run, 'SQLite then');
    const answers = network
      .requests(calls.questionResponse(alpha))
      .map((request) => request.postDataJSON().response);
    expect(answers).toEqual(['Whichever is smaller']);
    await chat.expectDraft('');
    await expect(chat.unsent).toHaveCount(0);
  },
);

test('a half-written answer outlives its question', IN_PROCESS, async ({ chat, turns, server, alpha }) => {
  await chat.visit(alpha);
  const run = await turns.start(alpha, 'Set it up', 'Looking');
  const call = await run.askQuestion('Which database?', ['SQLite', 'PostgreSQL']);
  await chat.typeAnswer('Whichever is');
  const { pending } = await server.get<{ pending: object }>('clarify/pending', { session_id: alpha.id });
  await server.post('clarify/respond', { ...pending, session_id: alpha.id, response: 'SQLite' });
  await chat.expectDraft('Whichever is');
  await run.completeTool(call);
  await run.finish('SQLite then');
  await expect(chat.questionCard).toBeHidden();
  await chat.expectDraft('Whichever is');
});
