// What stays in sight when a turn ends.
import { alphaRows, calls, expect, test } from '../support/fixtures.ts';

test('Stop ends the turn, and the next one runs', async ({ chat, turns, agent, server, alpha }) => {
  await chat.visit(alpha);
  await turns.start(alpha, 'Count to a million', 'One two');
  await chat.stopButton.click();
  await expect.poll(() => agent.stops(alpha)).toEqual([true]);
  await expect(chat.stopButton).toBeHidden();
  await server.waitUntilIdle(alpha);
  await turns.complete(alpha, 'Count to one', 'Just one');
  await expect(chat.rows).toContainText([...alphaRows, 'Count to a million', 'Count to one', 'Just one']);
});

test('an agent error shows, and the next turn runs', async ({ chat, turns, alpha }) => {
  await chat.visit(alpha);
  const run = await turns.start(alpha, 'Try this');
  await run.fail('The model fell over');
  await expect(chat.transcript).toContainText('The model fell over');
  await expect(chat.stopButton).toBeHidden();
  await turns.complete(alpha, 'Try again', 'Better now');
  await expect(chat.rows.filter({ hasText: 'Try this' })).toHaveCount(1);
});

test('an error leaves the partial answer in sight', async ({
  chat,
  turns,
  server,
  backend,
  hasTurnkeep,
  alpha,
}) => {
  await chat.visit(alpha);
  const run = await turns.start(alpha, 'Try this');
  await run.useTool('read_file', { path: 'notes.txt' });
  await turns.stream(run, 'Half an answer');
  await run.fail('The model fell over');
  await expect(chat.transcript).toContainText('The model fell over');
  // The in-process backend stores the partial answer once, and the prompt again below it. Stock repeats it in the
  // error's work log.
  const isRepeated = backend === 'agent' && !hasTurnkeep;
  await expect(chat.rows.filter({ hasText: 'Half an answer' })).toHaveCount(isRepeated ? 2 : 1);
  if (backend === 'agent')
    expect((await server.transcript(alpha)).filter((row) => row.includes('Half an answer'))).toHaveLength(1);
});

test('a partial answer stays in sight after the next turn', async ({ chat, turns, alpha }) => {
  await chat.visit(alpha);
  const run = await turns.start(alpha, 'Try this');
  await run.useTool('read_file', { path: 'notes.txt' });
  await turns.stream(run, 'Half an answer');
  await chat.stopButton.click();
  await expect(chat.stopButton).toBeHidden();
  await turns.complete(alpha, 'Try again', 'A whole answer');
  await expect(chat.rows.filter({ hasText: 'Half an answer' })).toHaveCount(1);
});

test("a failed turn's tool call shows once, under its own prompt", async ({
  chat,
  turns,
  network,
  alpha,
}) => {
  const expectInPlace = async (): Promise<void> => {
    await chat.expectUnfolded(['Try this', 'notes.txt']);
    await expect(chat.rowsAndTools.filter({ hasText: 'notes.txt' })).toHaveCount(1);
  };
  await chat.visit(alpha);
  const run = await turns.start(alpha, 'Try this');
  await run.useTool('read_file', { path: 'notes.txt' });
  await run.fail('The model fell over');
  await expect(chat.transcript).toContainText('The model fell over');
  const upload = network.holdRequest(calls.upload);
  await chat.send('Try again', 'more.txt');
  await upload.reached();
  await expectInPlace();
  await upload.refuse(503);
  await chat.reload();
  await expectInPlace();
});

test("a command's reply in mid-turn does not hide the answer", async ({ chat, turns, network, alpha }) => {
  await chat.visit(alpha);
  const rename = network.holdResponse(calls.rename(alpha));
  await chat.send('/title Renamed');
  await rename.reached();
  const run = await turns.start(alpha, 'Try this');
  await run.useTool('read_file', { path: 'notes.txt' });
  await turns.stream(run, 'The answer');
  await rename.release();
  await run.finish();
  await expect(chat.stopButton).toBeHidden();
  await network.settle();
  await expect(chat.rows.filter({ hasText: 'The answer' })).toHaveCount(1);
  await chat.expectUnfolded(['Try this', 'notes.txt']);
});
