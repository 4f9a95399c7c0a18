// A steer, a side question, a goal's status and a turn that the agent began are each shown as what they are.
import { alphaRows, calls, expect, IN_PROCESS, test } from '../support/fixtures.ts';

test(
  'a steer that the agent read says so above the answer, and leaves with its turn',
  IN_PROCESS,
  async ({ chat, turns, alpha }) => {
    await chat.visit(alpha);
    const run = await turns.startInProcess(alpha, 'Format it');
    const tool = await run.startBlockingTool();
    await expect(chat.toolCalls.first()).toBeAttached();
    await chat.send('/steer use tabs');
    await expect(chat.steers).toHaveText([/use tabs.*Accepted/]);
    await run.completeTool(tool);
    await turns.finish(run, 'With tabs');
    const listTexts = async () => (await chat.transcript.innerText()).match(/Format it|use tabs|With tabs/g);
    await expect(chat.steers).toHaveText([/use tabs.*Read by the agent/]);
    await expect.poll(listTexts).toEqual(['Format it', 'use tabs', 'With tabs']);
    await chat.reload();
    await expect.poll(listTexts).toEqual(['Format it', 'use tabs', 'With tabs']);
    await chat.expectDraft('');
    await chat.undo();
    await expect(chat.rows).toHaveText(alphaRows);
    await expect(chat.steers).toHaveCount(0);
  },
);

test(
  'a steer that the agent did not read says so, and its text returns once',
  IN_PROCESS,
  async ({ chat, turns, openTab, alpha }) => {
    await chat.visit(alpha);
    const run = await turns.startInProcess(alpha, 'Format it');
    await turns.stream(run, 'Almost done');
    await chat.send('/steer use tabs');
    await expect(chat.steers).toHaveCount(1);
    const second = await openTab(alpha);
    await turns.finish(run, 'With spaces');
    for (const tab of [chat, second]) {
      await expect(tab.steers).toHaveText([/use tabs.*no sign that the agent read/]);
      await tab.expectDraft('use tabs');
      await expect(tab.unsent).toHaveCount(0);
    }
  },
);

test(
  'a side question gets its answer after a reload',
  IN_PROCESS,
  async ({ chat, agent, network, alpha }) => {
    const question = `What day is it in ${alpha.id}?`;
    await chat.visit(alpha);
    const stream = network.holdRequest(calls.turnStream);
    await chat.send(`/btw ${question}`);
    await stream.reached();
    stream.lift();
    await chat.reload();
    await (await agent.waitForRun(question)).finish('It is Tuesday');
    await expect(chat.transcript.getByText('It is Tuesday')).toHaveCount(1);
  },
);

test(
  'a side question whose stream the server has forgotten has an unknown outcome',
  IN_PROCESS,
  async ({ chat, agent, network, alpha }) => {
    const question = `What day is it in ${alpha.id}?`;
    await chat.visit(alpha);
    network.refuse(calls.turnStream, 404);
    await chat.send(`/btw ${question}`);
    await expect(chat.outcome('unknown')).toContainText(question);
    await (await agent.waitForRun(question)).finish('It is Tuesday');
  },
);

test('a command that the server refuses says that it failed', async ({ chat, network, alpha }) => {
  await chat.visit(alpha);
  network.refuse(calls.rename(alpha), 400);
  await chat.send('/title Better');
  await expect(chat.outcome('failed')).toContainText('/title Better');
  await expect(chat.outcome('result-observed')).toHaveCount(0);
});

test("a goal's status stays until the next turn ends", { tag: '@app-only' }, async ({
  chat,
  turns,
  alpha,
}) => {
  const status = chat.transcript.locator('[data-kind="goal"]');
  await chat.visit(alpha);
  const run = await turns.start(alpha, 'Reach it');
  await run.emit({ event: 'goal.status', text: 'Goal achieved' });
  await turns.finish(run, 'Reached');
  await expect(status).toHaveText('Goal achieved');
  await expect(status.getByRole('button')).toHaveCount(0);
  await turns.complete(alpha, 'Thanks', 'Welcome');
  await expect(status).toHaveCount(0);
});

test("the prompt of a turn that the agent began is not the user's", async ({
  chat,
  page,
  server,
  host,
  network,
}) => {
  const woken = await server.seed('Woken', [
    { role: 'user', content: 'The build has ended', _source: 'process_wakeup' },
    { role: 'assistant', content: 'It passed' },
  ]);
  await chat.visit(woken);
  await expect(chat.transcript).toContainText('The build has ended');
  await expect(
    chat.transcript.getByRole('button', { name: /^(Edit|Retry)/, includeHidden: true }),
  ).toHaveCount(0);
  if (host === 'app') return;
  await chat.retry();
  await expect(page.getByText('the agent began this turn')).toBeVisible();
  expect(network.requests(calls.truncate(woken))).toHaveLength(0);
});
