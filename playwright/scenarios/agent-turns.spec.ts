// Turns that only the in-process agent has: compression, goals, background tasks, and its ways to end.
import { formatVerdict } from '../support/agent.ts';
import { defaultReplies } from '../support/auxiliary.ts';
import { alphaRows, expect, test } from '../support/fixtures.ts';
import { turnTexts } from '../support/transcripts.ts';

const tag = '@agent-only';

test('compression in mid-turn keeps the rows, the queue and the draft', { tag }, async ({
  chat,
  turns,
  agent,
  long,
}) => {
  const lastRows = ['Long answer 40', 'Keep going', 'Went on', 'Queued', 'Second answer'];
  const summary = await agent.holdCompletion('summary', 'Long question');
  await chat.visit(long);
  const run = await turns.start(long, 'Keep going');
  await chat.enqueue('Queued');
  const compression = run.triggerCompression();
  await summary.waitForRequest();
  await chat.type('Next thought');
  await summary.reply();
  await compression;
  await run.finish('Went on');
  const queuedRun = await agent.nextRun(long);
  expect(queuedRun.prompt).toBe('Queued');
  expect(JSON.stringify(await queuedRun.getModelRequests())).toContain(defaultReplies.summary);
  await turns.finish(queuedRun, 'Second answer');
  await chat.expectLastRows(lastRows);
  await chat.expectDraft('Next thought');
  await chat.reload();
  await chat.expectLastRows(lastRows);
  expect(await chat.download()).toContain('Long question 20\n');
});

test('/compress shortens the context and keeps the transcript', { tag }, async ({
  chat,
  turns,
  server,
  long,
}) => {
  await chat.visit(long);
  await chat.send('/compress');
  await expect
    .poll(() => server.get('session/compress/status', { session_id: long.id }))
    .toMatchObject({ status: 'done' });
  await expect(chat.transcript).toContainText(/compressed|compaction/i);
  const run = await turns.start(long, 'After that');
  const context = JSON.stringify(await run.getModelRequests());
  expect(context).toContain(defaultReplies.summary);
  expect(context).not.toContain('Long question 20');
  await turns.finish(run, 'Still here');
  await chat.expectLastRows(['Long answer 40', 'After that', 'Still here']);
  expect(await server.transcript(long)).toEqual([...turnTexts('Long', 1, 40), 'After that', 'Still here']);
});

test('a goal continues until the judge accepts it', { tag }, async ({ chat, turns, agent, alpha }) => {
  const goal = `Paint the fence of ${alpha.id}`;
  await (await agent.holdCompletion('verdict', goal)).reply(formatVerdict('continue'));
  const lastVerdict = await agent.holdCompletion('verdict', goal);
  await chat.visit(alpha);
  await chat.send(`/goal ${goal}`);
  await (await agent.nextRun(alpha)).finish('Half painted');
  const secondRun = await agent.nextRun(alpha);
  await turns.stream(secondRun, 'All');
  await secondRun.finish('painted');
  await lastVerdict.waitForRequest();
  await lastVerdict.reply(formatVerdict('done'));
  await expect(chat.transcript).toContainText(/goal achieved/i);
  await expect(chat.stopButton).toBeHidden();
  for (const text of ['Half painted', 'All painted']) {
    await expect(chat.rows.filter({ hasText: text })).toHaveCount(1);
  }
  await turns.expectOnly(alpha, [goal, new RegExp(`^\\[Continuing.*${goal}`, 's')]);
});

test('a background task runs beside a turn, and stays out of its context', { tag }, async ({
  chat,
  turns,
  agent,
  server,
  alpha,
}) => {
  const prompt = `Count the files of ${alpha.id}`;
  await chat.visit(alpha);
  await chat.send(`/background ${prompt}`);
  const task = await agent.waitForRun(prompt);
  const run = await turns.start(alpha, 'Meanwhile');
  await task.useTool('terminal', { command: 'ls' });
  await turns.finish(run, 'Working on it');
  await task.finish('There are twelve');
  await expect(chat.transcript).toContainText('There are twelve');
  await expect(chat.rows.filter({ hasText: 'Working on it' })).toHaveCount(1);
  expect(JSON.stringify(await run.getModelRequests())).not.toContain(prompt);
  expect(await server.transcript(alpha)).toEqual([...alphaRows, 'Meanwhile', 'Working on it']);
});

test('Stop interrupts a running command, and the next turn runs', { tag }, async ({
  chat,
  turns,
  server,
  alpha,
}) => {
  const expectEachRowOnce = async () => {
    await chat.expectUnfolded(['Run it', 'Starting', 'curl', 'Never mind', 'Fine']);
    for (const text of ['Run it', 'Starting', 'Never mind', 'Fine']) {
      await expect(chat.rows.filter({ hasText: text })).toHaveCount(1);
    }
  };
  await chat.visit(alpha);
  const run = await turns.start(alpha, 'Run it', 'Starting');
  await run.startBlockingTool();
  await chat.expectLastRows([/curl/], chat.rowsAndTools);
  await chat.stopButton.click();
  await expect(chat.stopButton).toBeHidden();
  await server.waitUntilIdle(alpha);
  await turns.complete(alpha, 'Never mind', 'Fine');
  await expectEachRowOnce();
  await chat.reload();
  await expectEachRowOnce();
});

test('a provider error after a tool call shows the prompt once, and /retry repeats it', { tag }, async ({
  chat,
  turns,
  agent,
  alpha,
}) => {
  await chat.visit(alpha);
  const run = await turns.start(alpha, 'Try this');
  await run.useTool('terminal', { command: 'echo checked' });
  await run.fail('The quota is used up');
  await expect(chat.transcript).toContainText('The quota is used up');
  await expect(chat.stopButton).toBeHidden();
  await expect(chat.rows.filter({ hasText: 'Try this' })).toHaveText(['Try this']);
  await chat.send('/retry');
  const retry = await agent.nextRun(alpha);
  expect(retry.prompt).toBe('Try this');
  await turns.finish(retry, 'It worked');
  await expect(chat.rows).toHaveText([...alphaRows, 'Try this', 'It worked']);
});

test("a new conversation takes the model's title", { tag }, async ({ chat, turns, agent, server }) => {
  const prompt = `Plan trip ${crypto.randomUUID()}`;
  const title = await agent.holdCompletion('title', prompt);
  await chat.visit();
  await chat.send(prompt);
  const conversation = await server.adopt(await chat.conversationId());
  await turns.finish(await agent.nextRun(conversation), 'Take the night train to Vienna');
  await title.reply('Vienna Travel Plan');
  await expect(chat.title).toHaveText('Vienna Travel Plan');
  await expect(chat.selected).toHaveText(['Vienna Travel Plan']);
});
