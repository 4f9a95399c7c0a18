import { contentOf } from '../pages/chat.ts';
import { alphaRows, betaRows, calls, expect, test } from '../support/fixtures.ts';
import { turnTexts } from '../support/transcripts.ts';
import { withFiles } from '../support/turns.ts';

test('a plain turn, then a reload', async ({ chat, turns, server, alpha }) => {
  const rows = [...alphaRows, 'Hello', 'Hi there 🙂 你好'];
  await chat.visit(alpha);
  await turns.complete(alpha, 'Hello', 'Hi there 🙂 你好');
  await expect(chat.rows).toHaveText(rows);
  await chat.reload();
  await expect(chat.rows).toHaveText(rows);
  await chat.expectDraft('');
  expect(await server.transcript(alpha)).toEqual(rows);
});

test('the first message from the start page makes a conversation', async ({ chat, turns, agent, server }) => {
  await chat.visit();
  await chat.send('First words');
  const made = await server.adopt(await chat.conversationId());
  await turns.finish(await agent.nextRun(made), 'Welcome');
  await expect(chat.rows).toHaveText(['First words', 'Welcome']);
  await expect(chat.selected).toHaveCount(1);
  await chat.expectDraft('');
  await turns.expectOnly(made, ['First words']);
});

test('New chat starts an empty conversation', async ({ chat, turns, agent, server, alpha }) => {
  await chat.visit(alpha);
  await chat.newChat();
  await expect(chat.rows).toHaveText([]);
  await chat.send('Fresh start');
  await turns.finish(await agent.nextRun(await server.adopt(await chat.conversationId(alpha))), 'Go on');
  await expect(chat.rows).toHaveText(['Fresh start', 'Go on']);
  await chat.open(alpha);
  await expect(chat.rows).toHaveText(alphaRows);
});

test('a file goes with its prompt', async ({ chat, turns, agent, network, alpha }) => {
  await chat.visit(alpha);
  await chat.send('Read this', 'notes.txt');
  const run = await agent.nextRun(alpha);
  expect(run.prompt).toMatch(withFiles('Read this', 'notes.txt'));
  expect(await network.uploadedSizes()).toEqual([contentOf('notes.txt').length]);
  await turns.finish(run, 'Read it');
  await expect(chat.rows).toHaveText([...alphaRows, /^Read this/, 'Read it']);
  await chat.expectDraft('');
});

test('older pages load in order', async ({ chat, long }) => {
  await chat.visit(long);
  await expect(chat.rows).toHaveText(turnTexts('Long', 26, 40));
  await chat.loadOlder();
  await expect(chat.rows).toHaveText(turnTexts('Long', 11, 40));
  await chat.loadOlder();
  await expect(chat.rows).toHaveText(turnTexts('Long', 1, 40));
});

test('/title renames the conversation', async ({ chat, server, alpha }) => {
  await chat.visit(alpha);
  await chat.send('/title Renamed');
  await expect(chat.title).toHaveText('Renamed');
  await expect(chat.selected).toHaveText(['Renamed']);
  await chat.expectDraft('');
  expect((await server.session(alpha)).title).toBe('Renamed');
});

test('deleting the open conversation leaves the other one', async ({ chat, alpha, beta }) => {
  await chat.visit(alpha);
  await chat.delete(alpha);
  await expect(chat.sidebarRow(alpha)).toBeHidden();
  await expect(chat.transcript).not.toContainText('Alpha');
  await chat.open(beta);
  await expect(chat.rows).toHaveText(betaRows);
});

test('Turnkeep status opens', async ({ chat, page, alpha }) => {
  await chat.visit(alpha);
  await chat.type('A private thought');
  await page.getByRole('button', { name: 'Turnkeep status' }).click();
  const status = page.getByRole('dialog', { name: 'Turnkeep status' });
  await expect(status).toBeVisible();
  await expect(status).not.toContainText(/A private thought|Alpha question/);
});

test.describe(() => {
  const tag = '@hermes-only';

  test('regenerate replaces the last answer', { tag }, async ({ hermes, turns, agent, server, alpha }) => {
    const rows = [...alphaRows, 'Pick a number', 'Nine'];
    await hermes.visit(alpha);
    await turns.complete(alpha, 'Pick a number', 'Four');
    await hermes.regenerate();
    await turns.finish(await agent.nextRun(alpha), 'Nine');
    await expect(hermes.rows).toHaveText(rows);
    expect(await server.transcript(alpha)).toEqual(rows);
  });

  test('/retry sends the last prompt again', { tag }, async ({ chat, turns, agent, server, long }) => {
    await chat.visit(long);
    await chat.send('/retry');
    await turns.finish(await agent.nextRun(long), 'Second try');
    await chat.expectLastRows(['Long answer 39', 'Long question 40', 'Second try']);
    expect(await server.transcript(long)).toEqual([
      ...turnTexts('Long', 1, 39),
      'Long question 40',
      'Second try',
    ]);
  });

  test('Clear empties the conversation', { tag }, async ({ hermes, turns, network, server, long }) => {
    await hermes.visit(long);
    await hermes.clear();
    await expect(hermes.rows).toHaveText([]);
    await turns.complete(long, 'Start over', 'Clean slate');
    await expect(hermes.rows).toHaveText(['Start over', 'Clean slate']);
    expect(await server.transcript(long)).toEqual(['Start over', 'Clean slate']);
    expect(network.requests(calls.clear(long))).toHaveLength(1);
  });

  test('/help answers in the page alone', { tag }, async ({ chat, turns, server, alpha }) => {
    await chat.visit(alpha);
    await chat.send('/help');
    await expect(chat.transcript).toContainText('/undo');
    await chat.expectDraft('');
    await turns.expectOnly(alpha, []);
    expect((await server.transcript(alpha)).join()).not.toContain('/help');
  });
});
