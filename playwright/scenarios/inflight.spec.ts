import {
  alphaRows,
  betaRows,
  calls,
  directTest,
  expect,
  expectUntouched,
  test,
} from '../support/fixtures.ts';
import { plainTurns } from '../support/transcripts.ts';

for (const [name, first, second] of [
  ['previous-answer-survives-mid-turn', 'First prompt', 'Second prompt'],
  ['same-prompt-twice', 'Go on', 'Go on'],
] as const) {
  for (const way of ['switch', 'reload']) {
    test(`${name} (${way})`, async ({ chat, turns, network, alpha, beta }) => {
      const earlier = [...alphaRows, first, 'First reply', second];
      await chat.visit(alpha);
      await turns.complete(alpha, first, 'First reply');
      const run = await turns.start(alpha, second, 'Second');
      if (way === 'reload') {
        await chat.reload();
      } else {
        await chat.open(beta);
        await chat.open(alpha);
      }
      await network.settle();
      await expect(chat.rows).toHaveText([...earlier, 'Second']);
      await turns.finish(run, 'reply');
      await expect(chat.rows).toHaveText([...earlier, 'Second reply']);
    });
  }
}

test('sidebar-refresh-during-switch-back', async ({ chat, turns, network, server, alpha, beta }) => {
  await chat.visit(alpha);
  const run = await turns.start(alpha, 'Take your time', 'Nearly');
  await chat.open(beta);
  const transcript = network.holdRequest(calls.transcriptRead(alpha));
  const stream = network.holdRequest(calls.conversationStream(alpha));
  await chat.click(alpha);
  await expect(chat.selected).toHaveText([alpha.title]);
  await network.settle();
  await run.finish('there');
  await server.waitUntilIdle(alpha);
  await chat.refreshSidebarFor(await server.seed('Gamma', plainTurns('Gamma', 1)));
  await transcript.release();
  await stream.release();
  await expect(chat.rows).toHaveText([...alphaRows, 'Take your time', 'Nearly there']);
  await expect(chat.stopButton).toBeHidden();
});

directTest('start-reply-lost', async ({ chat, turns, agent, network, alpha }) => {
  await chat.visit(alpha);
  network.dropReply(calls.start(alpha));
  await chat.send('Only once');
  const run = await agent.nextRun(alpha);
  await chat.stopButton.or(chat.queue).first().waitFor();
  await expect(chat.queue).toHaveText([]);
  await run.finish('Heard you');
  await expect(chat.rows).toHaveText([...alphaRows, 'Only once', 'Heard you']);
  await expect(chat.stopButton).toBeHidden();
  await expect(chat.unsent).toHaveCount(0);
  await chat.expectDraft('');
  await turns.expectOnly(alpha, ['Only once']);
});

test('a turn that ends while the user is away shows once', async ({
  chat,
  turns,
  network,
  server,
  alpha,
  beta,
}) => {
  await chat.visit(alpha);
  const run = await turns.start(alpha, 'ping', 'pong');
  await chat.open(beta);
  await run.finish('and done');
  await server.waitUntilIdle(alpha);
  await network.settle();
  await expectUntouched(chat, beta);
  await chat.open(alpha);
  await network.settle();
  await expect(chat.rows).toHaveText([...alphaRows, 'ping', 'pong and done']);
  await expect(chat.stopButton).toBeHidden();
});

test('a prompt repeated after a missed ending is a new turn', async ({
  chat,
  turns,
  server,
  alpha,
  beta,
}) => {
  await chat.visit(alpha);
  const run = await turns.start(alpha, 'ping', 'pong');
  await chat.open(beta);
  await run.finish('one');
  await server.waitUntilIdle(alpha);
  await chat.open(alpha);
  await chat.expectLastRows(['pong one']);
  await expect(chat.stopButton).toBeHidden();
  await turns.start(alpha, 'ping', 'again');
  await chat.open(beta);
  await chat.open(alpha);
  await expect(chat.rows).toHaveText([...alphaRows, 'ping', 'pong one', 'ping', 'again']);
});

for (const reads of ['late', 'stale']) {
  test(`a turn that ends during the switch back shows whole (${reads} reads)`, async ({
    chat,
    turns,
    network,
    server,
    alpha,
    beta,
  }) => {
    await chat.visit(alpha);
    const run = await turns.start(alpha, 'Take your time', 'Nearly');
    await chat.open(beta);
    await network.settle();
    const load =
      reads === 'late' ? network.holdRequest(calls.read(alpha)) : network.holdResponse(calls.read(alpha));
    await chat.click(alpha);
    await load.reached();
    await run.finish('there');
    await server.waitUntilIdle(alpha);
    await load.release();
    await expect(chat.rows).toHaveText([...alphaRows, 'Take your time', 'Nearly there']);
    await expect(chat.stopButton).toBeHidden();
  });
}

test('text before tool calls survives a switch and a reload', async ({ chat, turns, alpha, beta }) => {
  const steps = ['Look around', 'Checking:', /one\.txt/, 'Reading:', /two\.txt/];
  await chat.visit(alpha);
  const run = await turns.start(alpha, 'Look around');
  await run.say('Checking:');
  await run.useTool('read_file', { path: 'one.txt' });
  await run.say('Reading:');
  await run.useTool('search_files', { pattern: 'two.txt' });
  await chat.expectLastRows(steps, chat.rowsAndTools);
  await chat.open(beta);
  await chat.open(alpha);
  await chat.expectLastRows(steps, chat.rowsAndTools);
  await chat.reload();
  await chat.expectLastRows(steps, chat.rowsAndTools);
  await turns.finish(run, 'All good');
  // Hermes WebUI folds the turn once more as it settles.
  await expect(async () => {
    await chat.expectUnfolded(['Look around', 'one.txt', 'two.txt']);
    const texts = await chat.rows.allTextContents();
    expect(texts.join(' ')).toMatch(/Look around\s+Checking:\s*Reading:\s*All good\s*$/);
    expect(texts.filter((text) => text.includes('Checking:'))).toHaveLength(1);
  }).toPass({ timeout: 20_000 });
});

test('two conversations stream at once', async ({ chat, turns, alpha, beta }) => {
  await chat.visit(alpha);
  const alphaRun = await turns.start(alpha, 'To Alpha', 'From');
  await chat.open(beta);
  const betaRun = await turns.start(beta, 'To Beta', 'From');
  await alphaRun.say('Alpha.');
  await turns.finish(betaRun, 'Beta');
  await expect(chat.rows).toHaveText([...betaRows, 'To Beta', 'From Beta']);
  await chat.open(alpha);
  await chat.expectLastRows(['To Alpha', /^From Alpha\.?$/]);
  await turns.finish(alphaRun, ' Done.');
  await expect(chat.rows).toHaveText([...alphaRows, 'To Alpha', 'From Alpha. Done.']);
});

test('a replayed stream shows its text once', async ({ chat, turns, network, alpha }) => {
  await chat.visit(alpha);
  const run = await turns.start(alpha, 'Plan', 'Step one.');
  const counts = await chat.watchCount('Step one.');
  const replay = network.replayFromStart();
  for (const [index, words] of ['Step two.', 'Step three.'].entries()) {
    network.cutStreams();
    await replay.reached(index + 1);
    await turns.stream(run, words);
  }
  await turns.finish(run, 'Done.');
  await chat.expectLastRows(['Plan', 'Step one. Step two. Step three. Done.']);
  expect(await counts()).toEqual([1]);
});

test('an answer that ends while the link is down shows whole', async ({
  chat,
  turns,
  agent,
  network,
  server,
  alpha,
}) => {
  await chat.visit(alpha);
  const run = await turns.start(alpha, 'Story', 'Once');
  const reconnect = network.holdRequest(calls.turnStream);
  network.cutStreams();
  await run.finish('upon a time');
  await server.waitUntilIdle(alpha);
  await reconnect.release();
  await expect(chat.rows).toHaveText([...alphaRows, 'Story', 'Once upon a time']);
  await expect(chat.stopButton).toBeHidden();
  expect(await agent.stops(alpha)).toEqual([false]);
});

test('the answer stays on screen until its stored copy is in hand', async ({
  chat,
  turns,
  network,
  server,
  alpha,
}) => {
  await chat.visit(alpha);
  const run = await turns.start(alpha, 'Hi', 'Hello there');
  const counts = await chat.watchCount('Hello there');
  const reconnect = network.holdRequest(calls.turnStream);
  const transcript = network.holdResponse(calls.transcriptRead(alpha));
  network.cutStreams();
  await run.finish('friend');
  await server.waitUntilIdle(alpha);
  await chat.refreshSidebarFor(await server.seed('Gamma', plainTurns('Gamma', 1)));
  await transcript.release();
  await reconnect.release();
  await expect(chat.rows).toHaveText([...alphaRows, 'Hi', 'Hello there friend']);
  expect(await counts()).toEqual([1]);
});

test('Stop keeps the prompt and the partial answer', async ({ chat, turns, network, server, alpha }) => {
  const kept = [...alphaRows, 'Scan logs', 'Looking', 'app.log'];
  await chat.visit(alpha);
  const run = await turns.start(alpha, 'Scan logs', 'Looking');
  await run.startTool('read_file', { path: 'app.log' });
  await chat.expectLastRows([/app\.log/], chat.rowsAndTools);
  const transcript = network.holdResponse(calls.transcriptRead(alpha));
  await chat.stopButton.click();
  await server.waitUntilIdle(alpha);
  await network.settle();
  await chat.expectUnfolded(kept);
  await transcript.release();
  await expect(chat.stopButton).toBeHidden();
  await chat.expectUnfolded(kept);
});

test('a prompt that the server masks shows once', async ({ chat, turns, network, alpha, beta }) => {
  await chat.visit(alpha);
  const run = await turns.start(alpha, `Use the key sk-${'madeup'.repeat(6)}`, 'Using');
  await chat.open(beta);
  await chat.open(alpha);
  await network.settle();
  await expect(chat.rows).toHaveText([...alphaRows, /^Use the key/, 'Using']);
  await turns.finish(run, 'it');
  await expect(chat.rows).toHaveText([...alphaRows, /^Use the key/, 'Using it']);
});
