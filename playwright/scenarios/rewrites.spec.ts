import { alphaRows, calls, expect, test } from '../support/fixtures.ts';
import { turnTexts } from '../support/transcripts.ts';

test('an edit replaces the last turn of a long conversation', async ({
  chat,
  turns,
  agent,
  server,
  long,
}) => {
  await chat.visit(long);
  await chat.editLastPrompt('Edited question');
  await turns.finish(await agent.nextRun(long), 'Edited answer');
  await chat.expectLastRows([...turnTexts('Long', 39), 'Edited question', 'Edited answer']);
  expect(await server.transcript(long)).toEqual([
    ...turnTexts('Long', 1, 39),
    'Edited question',
    'Edited answer',
  ]);
});

test('undo removes the last turn', async ({ chat, server, long }) => {
  await chat.visit(long);
  await chat.undo();
  await chat.expectLastRows(turnTexts('Long', 38, 39));
  expect(await server.transcript(long)).toEqual(turnTexts('Long', 1, 39));
});

test('an edit whose read of the history fails says so, and keeps its text', { tag: '@hermes-only' }, async ({
  chat,
  page,
  network,
  long,
}) => {
  await chat.visit(long);
  network.refuse(calls.transcriptRead(long), 403);
  await chat.editLastPrompt('Edited question');
  await expect(page.locator('#toast')).toContainText('Edit failed: Refused');
  await chat.expectOffered('Edited question');
});

test('an edit waits for a draft write, which could undo it', { tag: '@hermes-only' }, async ({
  chat,
  turns,
  agent,
  network,
  server,
  alpha,
}) => {
  await chat.visit(alpha);
  const write = network.holdRequest(calls.saveDraft(alpha));
  await chat.type('Next thought');
  await write.reached();
  await chat.editLastPrompt('Edited question');
  await network.settle();
  expect(await server.transcript(alpha)).toEqual(alphaRows);
  await write.release();
  await turns.finish(await agent.nextRun(alpha), 'Edited answer');
  expect(await server.transcript(alpha)).toEqual(['Edited question', 'Edited answer']);
});

test('an edit that the server refuses keeps its text', async ({ chat, network, server, alpha }) => {
  await chat.visit(alpha);
  network.refuse(calls.truncate(alpha), 503);
  await chat.editLastPrompt('Edited question');
  await chat.expectOffered('Edited question');
  await expect(chat.rows).toHaveText(alphaRows);
  expect(await server.transcript(alpha)).toEqual(alphaRows);
});

test('an edit in a short conversation leaves the draft alone', async ({ chat, turns, agent, alpha }) => {
  await chat.visit(alpha);
  await chat.type('Next thought');
  await chat.editLastPrompt('Edited question');
  await turns.finish(await agent.nextRun(alpha), 'Edited answer');
  await expect(chat.rows).toHaveText(['Edited question', 'Edited answer']);
  await chat.expectDraft('Next thought');
  await expect(chat.unsent).toHaveCount(0);
});

test("an undo's late read leaves the next answer on screen", { tag: '@hermes-only' }, async ({
  chat,
  turns,
  network,
  alpha,
}) => {
  await chat.visit(alpha);
  const undo = network.holdResponse(calls.fullRead(alpha));
  await chat.undo();
  await undo.reached();
  await turns.start(alpha, 'Start again', 'Half an answer');
  const counts = await chat.watchCount('Half an answer');
  await undo.release();
  await expect(chat.rows).toHaveText(['Start again', /^Half an answer/]);
  expect(await counts()).toEqual([1]);
});

test('a message waits for an undo, which would remove its turn', async ({
  chat,
  turns,
  agent,
  network,
  alpha,
}) => {
  await chat.visit(alpha);
  const undo = network.holdRequest(calls.truncate(alpha));
  await chat.undo();
  await undo.reached();
  await chat.enqueue('Start again');
  await undo.release();
  await turns.finish(await agent.nextRun(alpha), 'Afresh');
  await expect(chat.rows).toHaveText(['Start again', 'Afresh']);
});
