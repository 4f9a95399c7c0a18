// The rows of the comparison table in docs/backends.md. A scenario must pass where its cell says yes, and fail where
// it says no.
import { readFileSync } from 'node:fs';
import { expect } from '@playwright/test';
import { test } from './fixtures.mjs';

const DOC_LINES = readFileSync(new URL('../../docs/backends.md', import.meta.url), 'utf8').split('\n');

test.beforeEach(({ client, isPersistent }, { title }) => {
  const cells = DOC_LINES.find((line) => line.startsWith(`| ${title} |`))
    .split('|')
    .slice(2, -1);
  test.fail(cells[(isPersistent ? 2 : 0) + (client === 'turnkeep' ? 1 : 0)].trim() === 'no');
});

function finishRound(round, text) {
  round.streamText(text);
  round.finish();
}

test('An answer never shows in another conversation', async ({ tab, server }) => {
  const round = await tab.startTurn('one', 'A');
  await tab.open('b');
  const otherRound = await tab.startTurn('two', 'B');
  finishRound(round, 'X');
  finishRound(otherRound, 'Y');
  await tab.expectRows('two', 'BY');
  expect(server.requests[1].body.messages).toHaveLength(1);
});

test('A turn goes on while another conversation is open', async ({ tab }) => {
  const round = await tab.startTurn('one', 'A');
  await tab.open('b');
  round.streamText('B');
  await tab.open('a');
  await tab.expectRows('one', 'AB');
  finishRound(round, 'C');
  await tab.expectRows('one', 'ABC');
  await tab.expectIdle();
});

test('Each conversation keeps its own draft and files', async ({ tab }) => {
  await tab.compose('for a', 'a.txt');
  await tab.open('b');
  await tab.expectDraft('');
  await tab.open('a');
  await tab.expectDraft('for a', 'a.txt');
});

test('A draft and its file survive a reload', async ({ tab, server }) => {
  await tab.compose('one', 'a.txt');
  await tab.waitForStorage();
  await tab.reload();
  await tab.expectDraft('one', 'a.txt');
  await tab.click('send');
  expect((await server.takeRound()).fileNames).toEqual(['a.txt']);
  expect(JSON.stringify(server.requests[0].body)).toContain(btoa('bytes'));
});

test('A refused message survives a reload', async ({ tab, server }) => {
  server.interceptNextRun((response) => response.writeHead(401).end('Sign in'));
  const refusal = tab.page.waitForResponse((response) => response.status() === 401);
  await tab.send('one', 'a.txt');
  await refusal;
  await expect(tab.page.locator('#errors:not(:empty), #files:not(:empty)')).toBeVisible();
  await tab.waitForStorage();
  await tab.reload();
  await tab.expectDraft('one', 'a.txt');
});

test('A message sent during a turn waits for its end', async ({ tab, server }) => {
  const round = await tab.startTurn('one', 'A');
  await tab.send('two', 'a.txt');
  await tab.expectText('queue', 'two');
  round.finish();
  const next = await server.takeRound();
  finishRound(next, 'B');
  await tab.expectRows('one', 'A', 'two', 'B');
  expect([next.fileNames, server.requests.length]).toEqual([['a.txt'], 2]);
});

test('A queued message survives a reload', async ({ tab, isPersistent }) => {
  await tab.startTurn('one', 'A');
  await tab.send('two');
  await tab.reload();
  await tab.expectText('queue', isPersistent ? 'two' : 'two (paused)');
});

test('The transcript survives a reload', async ({ tab, server }) => {
  (await tab.startTurn('one', 'A')).finish();
  await tab.expectIdle();
  await tab.reload();
  await tab.expectRows('one', 'A');
  await tab.send('two');
  finishRound(await server.takeRound(), 'B');
  await tab.expectRows('one', 'A', 'two', 'B');
  expect(server.requests[1].body.messages).toHaveLength(3);
});

test('A reload in mid-turn keeps the prompt and the partial answer', async ({ tab }) => {
  const round = await tab.startTurn('one', 'A');
  round.streamText('B');
  await tab.expectRows('one', 'AB');
  await tab.reload();
  await tab.expectRows('one', 'AB');
});

test('The answer goes on after a reload', async ({ tab, server }) => {
  const round = await tab.startTurn('one', 'A');
  await tab.reload();
  round.streamText('B');
  await tab.expectRows('one', 'AB');
  finishRound(round, 'C');
  await tab.expectRows('one', 'ABC');
  await tab.expectIdle();
  expect(server.requests).toHaveLength(1);
});

test('An approval survives a reload', async ({ tab, server }) => {
  (await tab.startTurn('one', 'A')).requestApproval('a.txt');
  await tab.expectIdle();
  await tab.reload();
  await tab.click('approve');
  const round = await server.takeRound();
  expect(round.toolResults).toEqual(['wrote a.txt']);
  round.streamText('B');
  await tab.expectText('rows', 'oneAB');
  finishRound(round, 'C');
  await tab.expectIdle();
  await tab.expectText('rows', 'oneABC');
});

test('A tab opened in mid-turn shows the answer grow', async ({ tab, openTab }) => {
  const round = await tab.startTurn('one', 'A');
  const other = await openTab();
  round.streamText('B');
  await other.expectRows('one', 'AB');
  finishRound(round, 'C');
  for (const each of [tab, other]) {
    await each.expectRows('one', 'ABC');
    await each.expectIdle();
  }
});

test('An open tab shows a turn that another tab starts, and can stop it', async ({ tab, openTab }) => {
  const other = await openTab();
  const round = await tab.startTurn('one', 'A');
  await other.expectRows('one', 'A');
  await other.click('stop');
  await expect.poll(() => round.signal.aborted).toBe(true);
  for (const each of [tab, other]) {
    await each.expectIdle();
    await each.expectRows('one', 'A');
  }
});

test('Two tabs share a queue, and send its message once', async ({ tab, openTab, server }) => {
  const other = await openTab();
  const round = await tab.startTurn('one', 'A');
  await tab.send('two');
  await other.expectText('queue', 'two');
  round.finish();
  finishRound(await server.takeRound(), 'B');
  for (const each of [tab, other]) {
    await each.expectRows('one', 'A', 'two', 'B');
    await each.expectIdle();
  }
  expect(server.requests).toHaveLength(2);
});
