// Undo, Retry, Edit, Regenerate, Fork and Clear act once, and only on rows that the user has seen.
import type { Agent } from '../support/agent.ts';
import { alphaRows, calls, directTest, expect, test } from '../support/fixtures.ts';
import type { Conversation, Server } from '../support/server.ts';
import { plainTurns, turnTexts } from '../support/transcripts.ts';
import { withFiles } from '../support/turns.ts';

const CHANGED = 'The conversation has changed';

async function runTurnElsewhere(server: Server, agent: Agent, conversation: Conversation) {
  await server.post('chat/start', { session_id: conversation.id, message: 'From the phone' });
  await (await agent.nextRun(conversation)).finish('To the phone');
  await server.waitUntilIdle(conversation);
}

test('a double click on Undo removes one turn', { tag: '@app-only' }, async ({
  chat,
  page,
  server,
  network,
}) => {
  const three = await server.seed('Three', plainTurns('Three', 1, 3));
  await chat.visit(three);
  await page.getByRole('button', { name: 'Undo' }).dblclick({ delay: 100 });
  await expect(chat.rows).toHaveText(turnTexts('Three', 1, 2));
  await network.settle();
  expect(await server.transcript(three)).toEqual(turnTexts('Three', 1, 2));
});

test('a double click on Fork makes one fork', async ({ chat, network, alpha }) => {
  await chat.visit(alpha);
  await chat.fork({ clickCount: 2, delay: 50 });
  await chat.conversationId(alpha);
  await network.settle();
  expect(network.requests(calls.fork)).toHaveLength(1);
});

test('a double click on Regenerate runs the prompt once more', async ({ chat, turns, agent, alpha }) => {
  await chat.visit(alpha);
  await turns.complete(alpha, 'Plan it', 'The plan');
  await chat.regenerate({ clickCount: 2, delay: 50 });
  await turns.finish(await agent.nextRun(alpha), 'A better plan');
  await expect(chat.rows).toHaveText([...alphaRows, 'Plan it', 'A better plan']);
  await turns.expectOnly(alpha, ['Plan it', 'Plan it']);
});

test('a rewrite shows as pending until the server has answered', async ({ chat, network, alpha }) => {
  await chat.visit(alpha);
  const request = network.holdRequest(calls.truncate(alpha));
  await chat.undo();
  await request.reached();
  await expect(chat.pendingRewrite).toBeVisible();
  await request.release();
  await expect(chat.pendingRewrite).toBeHidden();
  await expect(chat.rows).toHaveText([]);
});

directTest("an undo reaches another tab's view", async ({ chat, openTab, server }) => {
  const four = await server.seed('Four', plainTurns('Four', 1, 4));
  await chat.visit(four);
  const second = await openTab(four);
  await chat.undo();
  await expect(second.rows).toHaveText(turnTexts('Four', 1, 3));
});

test('an undo of a turn that another tab has removed removes nothing', async ({
  chat,
  openTab,
  server,
  network,
}) => {
  const four = await server.seed('Four', plainTurns('Four', 1, 4));
  await chat.visit(four);
  const second = await openTab(four);
  const response = network.holdResponse(calls.truncate(four));
  const request = network.holdRequest(calls.truncate(four));
  await chat.undo();
  await request.reached();
  // The second tab must not have caught up by the time of its own undo.
  const reads = network.holdRequest(calls.read(four));
  await request.release();
  await response.reached();
  await second.undo();
  await expect(second.pendingRewrite).toBeVisible();
  await reads.release();
  await expect(second.page.getByText(CHANGED)).toBeVisible();
  await response.release();
  await expect(second.rows).toHaveText(turnTexts('Four', 1, 3));
  expect(await server.transcript(four)).toEqual(turnTexts('Four', 1, 3));
});

for (const action of ['undo', 'retry', 'regenerate', 'clear', 'edit'] as const) {
  test(`${action} leaves a turn from another device that the page has not shown`, async ({
    chat,
    page,
    server,
    agent,
    network,
    alpha,
  }) => {
    await chat.visit(alpha);
    // Hermes WebUI would also learn of the turn from its sidebar's list.
    const reads = network.holdRequest({ name: 'any read', matches: (request) => request.method() === 'GET' });
    await network.settle();
    await runTurnElsewhere(server, agent, alpha);
    await (action === 'edit' ? chat.editLastPrompt('Edited') : chat[action]());
    await reads.release();
    await expect(page.getByText(CHANGED)).toBeVisible();
    await expect(chat.rows).toHaveText([...alphaRows, 'From the phone', 'To the phone']);
    expect(await server.transcript(alpha)).toEqual([...alphaRows, 'From the phone', 'To the phone']);
    await chat.expectDraft(action === 'edit' ? 'Edited' : '');
  });
}

test('Retry and Edit send the attachment again, without a second upload', async ({
  chat,
  turns,
  agent,
  server,
  network,
  alpha,
}) => {
  await chat.visit(alpha);
  await chat.send('Read this', 'notes.txt');
  await turns.finish(await agent.nextRun(alpha), 'Read it');
  await chat.retry();
  await turns.finish(await agent.nextRun(alpha), 'Read it again');
  await chat.editLastPrompt('Read it closely');
  await turns.finish(await agent.nextRun(alpha), 'Read closely');
  const prompts = ['Read this', 'Read this', 'Read it closely'].map((text) => withFiles(text, 'notes.txt'));
  expect(await agent.prompts(alpha)).toEqual(prompts.map((prompt) => expect.stringMatching(prompt)));
  const starts = network.requests(calls.start(alpha)).map((request) => request.postDataJSON());
  expect(starts[1].message).toBe(starts[0].message);
  for (const { attachments } of starts)
    expect(attachments).toMatchObject([{ path: starts[0].attachments[0].path }]);
  expect(await server.transcript(alpha)).toHaveLength(4);
  expect(network.requests(calls.upload)).toHaveLength(1);
});

test('a queued /undo removes the turn that it waited for', { tag: '@hermes-only' }, async ({
  chat,
  turns,
  agent,
  alpha,
}) => {
  await chat.visit(alpha);
  const run = await turns.start(alpha, 'First');
  await chat.enqueue('/undo');
  await chat.enqueue('Second');
  await run.finish('One');
  await turns.finish(await agent.nextRun(alpha), 'Two');
  await expect(chat.rows).toHaveText([...alphaRows, 'Second', 'Two']);
});

directTest(
  'an undo whose reply is lost is not reported as failed',
  async ({ chat, page, network, server }) => {
    const two = await server.seed('Two', plainTurns('Two', 1, 2));
    await chat.visit(two);
    network.dropReply(calls.truncate(two));
    await chat.undo();
    await expect(chat.rows).toHaveText(turnTexts('Two', 1));
    await expect(chat.pendingRewrite).toBeHidden();
    await expect(page.getByText('Undo failed')).toHaveCount(0);
  },
);

directTest('an edit whose reply is lost is still sent', async ({ chat, turns, agent, network, alpha }) => {
  await chat.visit(alpha);
  network.dropReply(calls.truncate(alpha));
  await chat.editLastPrompt('Edited');
  await turns.finish(await agent.nextRun(alpha), 'New answer');
  await expect(chat.rows).toHaveText(['Edited', 'New answer']);
});

test('a prompt that was regenerated and then undone is not stored again', async ({
  chat,
  turns,
  agent,
  server,
  alpha,
}) => {
  await chat.visit(alpha);
  await turns.complete(alpha, 'Plan it', 'The plan');
  await chat.regenerate();
  await turns.finish(await agent.nextRun(alpha), 'A better plan');
  await chat.undo();
  await expect(chat.rows).toHaveText(alphaRows);
  await turns.complete(alpha, 'Something else', 'Done');
  expect(await server.transcript(alpha)).toEqual([...alphaRows, 'Something else', 'Done']);
  await expect(chat.rows).toHaveText([...alphaRows, 'Something else', 'Done']);
});

test('an edit that would remove later turns asks first', { tag: '@app-only' }, async ({
  chat,
  page,
  server,
  agent,
}) => {
  const four = await server.seed('Four', plainTurns('Four', 1, 4));
  await chat.visit(four);
  await page.getByRole('button', { name: 'Edit' }).nth(1).click();
  await page.getByLabel('New text').fill('Edited');
  const questions: string[] = [];
  page.on('dialog', (dialog) => (questions.push(dialog.message()) > 1 ? dialog.accept() : dialog.dismiss()));
  await page.getByRole('button', { name: 'Save' }).click();
  expect(questions).toEqual([expect.stringContaining('later turns (2)')]);
  await expect(page.getByLabel('New text')).toHaveValue('Edited');
  expect(await server.transcript(four)).toEqual(turnTexts('Four', 1, 4));
  await page.getByRole('button', { name: 'Save' }).click();
  await agent.nextRun(four);
  await expect(chat.rows).toHaveText([...turnTexts('Four', 1), 'Edited']);
});
