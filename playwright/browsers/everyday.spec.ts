import { turnTexts } from '../support/transcripts.ts';
import { expect, test } from './fixtures.ts';
import { getMutationCount, waitForRoundTrip, watchForText } from './page-functions.ts';

const alphaRows = turnTexts('Alpha', 1);
const betaRows = turnTexts('Beta', 1);
const promptWithFile = /Read this\s+\[Attached files: .*notes[^/]*\.txt\]$/;

test('an answer streams over the socket, and is there after a reload', async ({
  chat,
  agent,
  relay,
  alpha,
}) => {
  await chat.sendMessage('Hello');
  const run = await agent.nextRun(alpha);
  await chat.streamText(run, 'Hi there');
  await chat.expectBusy(true);
  await chat.expectRows([...alphaRows, 'Hello', 'Hi there']);
  await chat.finishTurn(run, '🙂 你好');
  await chat.expectRows([...alphaRows, 'Hello', 'Hi there 🙂 你好']);
  await chat.reloadPage();
  await chat.expectRows([...alphaRows, 'Hello', 'Hi there 🙂 你好']);
  await chat.expectDraft('');
  await chat.expectNotices([]);
  expect(await agent.prompts(alpha)).toEqual(['Hello']);
  expect(relay.countRequests('/api/chat/stream')).toBe(0);
});

test('Stop ends the turn, and the next one runs', async ({ chat, agent, server, alpha }) => {
  await chat.sendMessage('First');
  await chat.streamText(await agent.nextRun(alpha), 'Partial');
  await chat.clickStop();
  await chat.expectBusy(false);
  await expect.poll(() => agent.stops(alpha)).toEqual([true]);
  await server.waitUntilIdle(alpha);
  await chat.sendMessage('Second');
  await chat.finishTurn(await agent.nextRun(alpha), 'Complete');
  expect(await agent.prompts(alpha)).toEqual(['First', 'Second']);
});

test('queued messages are sent once, in order', async ({ chat, agent, alpha }) => {
  await chat.sendMessage('First');
  const firstRun = await agent.nextRun(alpha);
  await chat.streamText(firstRun, 'One');
  await chat.sendMessage('Second');
  await chat.expectQueue(['Second']);
  await chat.sendMessage('Third');
  await chat.expectQueue(['Second', 'Third']);
  await firstRun.finish();
  const secondRun = await agent.nextRun(alpha);
  await chat.streamText(secondRun, 'Two');
  await chat.expectQueue(['Third']);
  await secondRun.finish();
  await chat.finishTurn(await agent.nextRun(alpha), 'Three');
  await chat.expectRows([...alphaRows, 'First', 'One', 'Second', 'Two', 'Third', 'Three']);
  expect(await agent.prompts(alpha)).toEqual(['First', 'Second', 'Third']);
});

test('a switch in mid-turn keeps the answer in its conversation', async ({ chat, agent, alpha, beta }) => {
  await chat.sendMessage('Hello');
  const run = await agent.nextRun(alpha);
  await chat.streamText(run, 'Before');
  await chat.openConversation(beta);
  await run.say('meanwhile ');
  await chat.tab.evaluate(waitForRoundTrip);
  await chat.expectRows(betaRows);
  await chat.expectBusy(false);
  await chat.openConversation(alpha);
  await chat.expectBusy(true);
  await chat.finishTurn(run, 'after');
  await chat.expectRows([...alphaRows, 'Hello', 'Before meanwhile after']);
});

test('each draft survives a switch and a reload', async ({ chat, alpha, beta }) => {
  await chat.typeDraft('For Alpha');
  await chat.openConversation(beta);
  await chat.expectDraft('');
  await chat.typeDraft('For Beta');
  await chat.reloadPage();
  await chat.expectDraft('For Beta');
  await chat.openConversation(alpha);
  await chat.expectDraft('For Alpha');
});

test('a file in a draft survives a reload', { tag: '@not-webkit' }, async ({
  chat,
  agent,
  server,
  alpha,
  notesPath,
}) => {
  await chat.attachFile(notesPath);
  await chat.typeDraft('Read this');
  await chat.expectDraft('Read this', 'notes.txt');
  await expect.poll(() => server.draft(alpha)).toMatchObject({ text: 'Read this' });
  await chat.reloadPage();
  await chat.expectDraft('Read this', 'notes.txt');
  await chat.clickSend();
  expect((await agent.nextRun(alpha)).prompt).toMatch(promptWithFile);
});

// WebKit runs a private session, which cannot store a File in IndexedDB.
test('a file that cannot be stored is reported, and the text survives a reload', {
  tag: '@not-firefox',
}, async ({ chat, notesPath }) => {
  await chat.attachFile(notesPath);
  await chat.expectNotices([/notes\.txt/]);
  await chat.typeDraft('Read this');
  await chat.expectDraft('Read this', 'notes.txt');
  await chat.reloadPage();
  await chat.expectDraft('Read this');
});

test('a file is sent once, and the page loads afterwards', async ({
  chat,
  agent,
  relay,
  alpha,
  notesPath,
}) => {
  await chat.attachFile(notesPath);
  await chat.expectDraft('', 'notes.txt');
  await chat.sendMessage('Read this');
  await chat.finishTurn(await agent.nextRun(alpha), 'Read it');
  await chat.reloadPage();
  await chat.expectRows([...alphaRows, /^Read this/, 'Read it']);
  await chat.expectDraft('');
  await chat.sendMessage('Next');
  await chat.finishTurn(await agent.nextRun(alpha), 'Done');
  expect(await agent.prompts(alpha)).toEqual([expect.stringMatching(promptWithFile), 'Next']);
  expect(relay.countRequests('/api/upload')).toBe(1);
});

test('a reload in mid-turn keeps the answer and the queue', async ({ chat, agent, alpha }) => {
  await chat.sendMessage('First');
  const run = await agent.nextRun(alpha);
  await chat.streamText(run, 'Before');
  await chat.sendMessage('Second');
  await chat.expectQueue(['Second']);
  await chat.reloadPage();
  await chat.expectRows([...alphaRows, 'First', 'Before']);
  await chat.expectQueue(['Second']);
  await chat.streamText(run, 'after');
  await run.finish();
  await chat.finishTurn(await agent.nextRun(alpha), 'Two');
  await chat.expectRows([...alphaRows, 'First', 'Before after', 'Second', 'Two']);
  expect(await agent.prompts(alpha)).toEqual(['First', 'Second']);
});

// Both tabs request the same stream URL. Firefox blocks the second request unless it bypasses the HTTP cache.
test('two tabs follow one turn', async ({ chat, openChat, agent, alpha }) => {
  await chat.sendMessage('Hello');
  const run = await agent.nextRun(alpha);
  await chat.expectBusy(true);
  const secondChat = await openChat(alpha);
  await secondChat.expectBusy(true);
  await secondChat.streamText(run, 'Hi');
  await chat.finishTurn(run, 'there');
  for (const each of [chat, secondChat]) await each.expectRows([...alphaRows, 'Hello', 'Hi there']);
});

test('two tabs share a draft, and one sends the queue', async ({ chat, openChat, agent, relay, alpha }) => {
  await chat.sendMessage('First');
  const run = await agent.nextRun(alpha);
  await chat.streamText(run, 'One');
  const secondChat = await openChat(alpha);
  await secondChat.expectRows([...alphaRows, 'First', 'One']);
  await secondChat.typeDraft('Second');
  await chat.expectDraft('Second');
  await chat.clickSend();
  await secondChat.expectDraft('');
  await secondChat.expectQueue(['Second']);
  await run.finish();
  await chat.finishTurn(await agent.nextRun(alpha), 'Two');
  await chat.expectRows([...alphaRows, 'First', 'One', 'Second', 'Two']);
  await secondChat.expectQueue([]);
  expect(await agent.prompts(alpha)).toEqual(['First', 'Second']);
  expect(relay.countRequests('/api/chat/start')).toBe(2);
});

test('an edit replaces the turn and keeps the draft', async ({ chat, agent, server, alpha }) => {
  await chat.typeDraft('Still typing');
  await chat.editLastPrompt(0, 'Edited');
  await (await agent.nextRun(alpha)).finish('New answer');
  await chat.expectRows(['Edited', 'New answer']);
  await chat.expectDraft('Still typing');
  await expect.poll(() => server.transcript(alpha)).toEqual(['Edited', 'New answer']);
});

test('undo removes only the last turn', { tag: '@not-standin' }, async ({ chat, agent, server, alpha }) => {
  await chat.sendMessage('Hello');
  await chat.finishTurn(await agent.nextRun(alpha), 'Hi');
  await chat.undoLastTurn();
  await chat.expectRows(alphaRows);
  expect(await server.transcript(alpha)).toEqual(alphaRows);
});

test('a history that arrives after a switch is not shown', async ({ chat, relay, alpha, beta }) => {
  const hold = relay.holdResponses(
    ({ pathname, searchParams }) =>
      pathname === '/api/session' &&
      searchParams.get('session_id') === beta.id &&
      searchParams.get('messages') !== '0',
  );
  await chat.clickConversation(beta);
  await hold.waitForResponse();
  await chat.openConversation(alpha);
  await chat.tab.evaluate(watchForText, betaRows[1]);
  hold.release();
  await chat.tab.evaluate(waitForRoundTrip);
  await chat.expectConversation(alpha);
  await chat.expectRows(alphaRows);
  expect(await chat.tab.evaluate(getMutationCount)).toBe(0);
  await chat.openConversation(beta);
  await chat.expectRows(betaRows);
});

test('a send that is accepted after a switch stays in its conversation', async ({
  chat,
  agent,
  relay,
  alpha,
  beta,
}) => {
  const hold = relay.holdResponses(({ pathname }) => pathname === '/api/chat/start');
  await chat.sendMessage('Hello');
  await hold.waitForResponse();
  await chat.openConversation(beta);
  await chat.typeDraft('For Beta');
  hold.release();
  const run = await agent.nextRun(alpha);
  await chat.tab.evaluate(waitForRoundTrip);
  await chat.expectRows(betaRows);
  await chat.expectDraft('For Beta');
  await chat.openConversation(alpha);
  await chat.finishTurn(run, 'Hi');
  await chat.expectRows([...alphaRows, 'Hello', 'Hi']);
  expect(await agent.prompts(alpha)).toEqual(['Hello']);
});
