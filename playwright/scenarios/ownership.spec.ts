import { alphaRows, betaRows, calls, expect, expectUntouched, test } from '../support/fixtures.ts';
import { plainTurns, turnTexts } from '../support/transcripts.ts';
import { withFiles } from '../support/turns.ts';

test('command-result-after-switch', async ({ chat, network, alpha, beta }) => {
  await chat.visit(alpha);
  const rename = network.holdResponse(calls.rename(alpha));
  await chat.send('/title Renamed');
  await rename.reached();
  await chat.open(beta);
  await rename.release();
  await expectUntouched(chat, beta);
  await chat.open({ ...alpha, title: 'Renamed' });
});

test('undo-after-switch', async ({ chat, network, long, beta }) => {
  await chat.visit(long);
  await network.settle();
  const request = network.holdResponse({
    name: 'the undo',
    matches: (sent) => /session\/(undo|truncate)$/.test(sent.url()),
  });
  await chat.undo();
  await request.reached();
  const reread = network.holdResponse(calls.transcriptRead(long));
  await request.release();
  await chat.open(beta);
  await reread.release();
  await expectUntouched(chat, beta);
  await chat.open(long);
  await chat.expectLastRows(turnTexts('Long', 39));
});

test('refresh-after-switch', async ({ chat, network, alpha, beta }) => {
  await chat.visit(alpha);
  await network.settle();
  const refresh = network.holdResponse(calls.read(alpha));
  const goOnline = await network.goOffline();
  await goOnline();
  await refresh.reached();
  await chat.open(beta);
  await refresh.release();
  await expectUntouched(chat, beta);
});

test('upload-ends-after-switch', async ({ chat, turns, agent, network, alpha, beta }) => {
  await chat.visit(alpha);
  const upload = network.holdRequest(calls.upload);
  const start = network.holdRequest(calls.start(alpha));
  await chat.send('Read this', 'notes.txt');
  await upload.reached();
  await chat.open(beta);
  await upload.release();
  await start.reached();
  await expectUntouched(chat, beta);
  await start.release();
  const run = await agent.nextRun(alpha);
  expect(run.prompt).toMatch(withFiles('Read this', 'notes.txt'));
  await chat.open(alpha);
  await turns.finish(run, 'Read it');
  await expect(chat.rows).toHaveText([...alphaRows, /^Read this/, 'Read it']);
});

test('a switch during upload keeps the workspace', async ({ chat, agent, network, server, alpha }) => {
  const beta = await server.seed('Beta', plainTurns('Beta', 1), {
    workspace: await server.otherWorkspace(alpha),
  });
  expect(beta.workspace).not.toBe(alpha.workspace);
  await chat.visit(alpha);
  const upload = network.holdRequest(calls.upload);
  await chat.send('Read this', 'notes.txt');
  await upload.reached();
  await chat.open(beta);
  await upload.release();
  await agent.nextRun(alpha);
  expect((await server.session(alpha)).workspace).toBe(alpha.workspace);
});

test('a switch during the start leaves each Stop with its own turn', async ({
  chat,
  turns,
  agent,
  network,
  alpha,
  beta,
}) => {
  await chat.visit(beta);
  await turns.start(beta, 'To Beta', 'Working');
  await chat.open(alpha);
  const start = network.holdResponse(calls.start(alpha));
  await chat.send('To Alpha');
  await start.reached();
  await chat.open(beta);
  await network.settle();
  await start.release();
  await chat.stopButton.click();
  const stops = async () => ({ alpha: await agent.stops(alpha), beta: await agent.stops(beta) });
  await expect.poll(stops).toEqual({ alpha: [false], beta: [true] });
});

test('a message sent during another start goes to its own agent', async ({
  chat,
  agent,
  network,
  alpha,
  beta,
}) => {
  await chat.visit(alpha);
  const start = network.holdResponse(calls.start(alpha));
  await chat.send('To Alpha');
  await start.reached();
  await chat.open(beta);
  await chat.send('To Beta');
  await start.release();
  await expect.poll(() => agent.prompts(beta)).toEqual(['To Beta']);
  await expect(chat.rows).toContainText([...betaRows, 'To Beta']);
  await chat.open(alpha);
  await expect(chat.queue).toHaveText([]);
  expect(await agent.prompts(alpha)).toEqual(['To Alpha']);
});

test('a result that lands while the next conversation loads stays out of it', async ({
  chat,
  network,
  alpha,
  beta,
}) => {
  await chat.visit(alpha);
  const rename = network.holdResponse(calls.rename(alpha));
  const load = network.holdResponse(calls.read(beta));
  await chat.send('/title Renamed');
  await rename.reached();
  await chat.click(beta);
  await load.reached();
  await rename.release();
  await load.release();
  await expectUntouched(chat, beta);
});

test('a slow load does not replace a later one', async ({ chat, network, alpha, beta, long }) => {
  await chat.visit(alpha);
  const load = network.holdResponse(calls.read(long));
  await chat.click(long);
  await load.reached();
  await chat.open(beta);
  await load.release();
  await expectUntouched(chat, beta);
});

test('a slow load does not pull the user out of a new chat', async ({
  chat,
  agent,
  network,
  server,
  alpha,
  beta,
}) => {
  await chat.visit(beta);
  const load = network.holdResponse(calls.read(alpha));
  await chat.click(alpha);
  await load.reached();
  await chat.newChat();
  await network.settle();
  await load.release();
  await expect(chat.rows).toHaveText([]);
  await chat.send('Hello');
  const made = await server.adopt(await chat.conversationId(beta));
  expect((await agent.nextRun(made)).prompt).toBe('Hello');
  expect(await agent.prompts(alpha)).toEqual([]);
});

test('a slow New chat does not pull the user out of a later one', async ({ chat, network, alpha, beta }) => {
  await chat.visit(alpha);
  const create = network.holdRequest(calls.create);
  await chat.newChat();
  await network.settle();
  await chat.open(beta);
  await create.release();
  await expectUntouched(chat, beta);
});

test('an edit that ends after a switch keeps its text', async ({ chat, agent, network, alpha, beta }) => {
  await chat.visit(alpha);
  const truncate = network.holdResponse(calls.truncate(alpha));
  await chat.editLastPrompt('Edited question');
  await truncate.reached();
  await chat.open(beta);
  await truncate.release();
  await expectUntouched(chat, beta);
  await chat.click(alpha);
  await expect(chat.title).toHaveText(alpha.title);
  await network.settle();
  if ((await agent.prompts(alpha)).length > 0) await expect(chat.rows).toContainText(['Edited question']);
  else await chat.expectOffered('Edited question');
  expect(await agent.prompts(beta)).toEqual([]);
});

test('a Clear that ends after a switch', { tag: '@hermes-only' }, async ({
  hermes,
  network,
  alpha,
  beta,
}) => {
  await hermes.visit(alpha);
  const clear = network.holdResponse(calls.clear(alpha));
  await hermes.clear();
  await clear.reached();
  await hermes.open(beta);
  await clear.release();
  await expectUntouched(hermes, beta);
});

test('a slow read does not undo a rename', async ({ chat, network, alpha, beta }) => {
  await chat.visit(alpha);
  await chat.open(beta);
  const read = network.holdResponse(calls.read(alpha));
  await chat.sidebarRow(alpha).click();
  await read.reached();
  await chat.send('/title Renamed');
  await network.settle();
  await read.release();
  await expect(chat.title).toHaveText('Renamed');
});
