import { textOf } from '../pages/chat.ts';
import { calls, expect, test } from '../support/fixtures.ts';
import { turnTexts } from '../support/transcripts.ts';

const allRows = turnTexts('Long', 1, 40);
const turnsIn = (markdown: string) => markdown.match(/Long (question|answer) \d+/g);

test('turn-during-full-load', async ({ chat, turns, network, long }) => {
  await chat.visit(long);
  await network.settle();
  const history = network.holdResponse(calls.transcriptRead(long));
  await chat.jumpToStart();
  await history.reached();
  history.lift();
  await turns.complete(long, 'One more', 'Here it is');
  await history.release();
  await expect(chat.rows).toHaveText([...allRows, 'One more', 'Here it is']);
});

test('an older page that arrives after a new turn', async ({ chat, turns, network, long }) => {
  await chat.visit(long);
  await network.settle();
  const older = network.holdResponse(calls.transcriptRead(long));
  await chat.loadOlder();
  await older.reached();
  older.lift();
  await turns.complete(long, 'One more', 'Here it is');
  await older.release();
  await chat.expectLastRows([...turnTexts('Long', 11, 40), 'One more', 'Here it is']);
  await expect(chat.rows.filter({ hasText: /^\s*Long question 11\s*$/ })).toHaveCount(1);
});

test('a full load from before an undo does not bring the turn back', async ({ chat, network, long }) => {
  await chat.visit(long);
  await network.settle();
  const history = network.holdResponse(calls.transcriptRead(long));
  await chat.jumpToStart();
  await history.reached();
  history.lift();
  await chat.undo();
  await chat.expectLastRows(turnTexts('Long', 39));
  await history.release();
  await expect(chat.rows).toHaveText(turnTexts('Long', 1, 39));
});

test('an edit after an undo cuts at the right row', async ({ chat, turns, agent, server, long }) => {
  await chat.visit(long);
  await chat.undo();
  await chat.expectLastRows(turnTexts('Long', 39));
  await chat.editLastPrompt('Edited question');
  await turns.finish(await agent.nextRun(long), 'Edited answer');
  expect(await server.transcript(long)).toEqual([
    ...turnTexts('Long', 1, 38),
    'Edited question',
    'Edited answer',
  ]);
});

test('a rewrite made elsewhere shows on the next visit', async ({ chat, server, long, beta }) => {
  await chat.visit(long);
  await chat.open(beta);
  await server.post('session/truncate', { session_id: long.id, keep_count: 4 });
  await chat.open(long);
  await expect(chat.rows).toHaveText(turnTexts('Long', 1, 2));
});

test('download-holds-oldest-turn', async ({ chat, long }) => {
  await chat.visit(long);
  expect(turnsIn(await chat.download())).toEqual(allRows);
});

test('download-double-click', async ({ chat, page, network, long }) => {
  await chat.visit(long);
  const files: Promise<string>[] = [];
  page.on('download', (download) => files.push(textOf(download)));
  const history = network.holdResponse(calls.fullRead(long));
  await (await chat.showDownload()).dblclick();
  await network.settle();
  await history.release();
  await expect.poll(() => files.length).toBeGreaterThan(0);
  await network.settle();
  expect((await Promise.all(files)).map(turnsIn)).toEqual([allRows]);
});

test('a download whose read fails gives no short file', async ({ chat, page, network, long }) => {
  await chat.visit(long);
  const files: Promise<string>[] = [];
  page.on('download', (download) => files.push(textOf(download)));
  const outage = network.refuse(calls.fullRead(long), 503);
  const button = await chat.showDownload();
  await button.click();
  await network.settle();
  outage.lift();
  await button.click();
  await expect.poll(() => files.length).toBeGreaterThan(0);
  // A retry may have served the first click too.
  for (const file of await Promise.all(files)) expect(turnsIn(file)).toEqual(allRows);
});
