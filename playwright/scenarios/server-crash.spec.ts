// Hermes WebUI is killed in mid-turn. HERMES_RESTART_COMMAND must kill it with SIGKILL, start it again with the
// same state, and exit when it answers. These tests must run alone: `--workers=1`.
import { exec } from 'node:child_process';
import { promisify } from 'node:util';
import type { ChatPage } from '../pages/chat.ts';
import type { Agent } from '../support/agent.ts';
import { calls, expect, test } from '../support/fixtures.ts';
import type { Conversation } from '../support/server.ts';
import type { Turns } from '../support/turns.ts';

const restartCommand = process.env.HERMES_RESTART_COMMAND ?? '';
/** The server repairs a dead turn only 30 seconds after its start, by its own clock. */
const GRACE_PERIOD_MS = 30_000;

const restartServer = () => promisify(exec)(restartCommand);

/** Returns a function that waits for the end of the grace period. It sends no request, since one could repair the turn. */
async function startTurn(chat: ChatPage, turns: Turns, conversation: Conversation, hasToolRound = true) {
  await chat.visit(conversation);
  const run = await turns.start(conversation, 'Old prompt');
  const graceEndMs = Date.now() + GRACE_PERIOD_MS;
  if (hasToolRound) await run.completeTool(await run.startTool('terminal', { command: 'echo output' }));
  await turns.stream(run, 'Partial answer');
  return () =>
    expect.poll(Date.now, { timeout: 2 * GRACE_PERIOD_MS, intervals: [200] }).toBeGreaterThan(graceEndMs);
}

async function expectInterruptedTurn(chat: ChatPage) {
  const readTranscript = async () => {
    const text = await chat.transcript.innerText();
    return text.match(/Old prompt|Partial answer|Response interrupted/g);
  };
  await expect
    .poll(readTranscript, { timeout: 20_000 })
    .toEqual(['Old prompt', 'Partial answer', 'Response interrupted']);
  await expect(chat.stopButton).toBeHidden();
}

async function expectSeparatePrompts(chat: ChatPage, turns: Turns, agent: Agent, conversation: Conversation) {
  const run = await agent.nextRun(conversation);
  const [request] = await run.getModelRequests();
  const prompts = request?.messages
    .filter(({ role }) => role === 'user')
    .map(({ content }) => `${content}`.match(/(Old|Next) prompt/g));
  expect(prompts?.filter(Boolean)).toEqual([['Old prompt'], ['Next prompt']]);
  await turns.finish(run, 'Next answer');
  await expectInterruptedTurn(chat);
}

test.describe('server crash', { tag: ['@hermes-only', '@agent-only'] }, () => {
  test.skip(!restartCommand, 'HERMES_RESTART_COMMAND is not set');
  // The sidebar filter throws while the server is down, and a restarted server is slow to start its first turn.
  test.use({ ownSidebar: false, requestTimeoutMs: 30_000 });
  test.describe.configure({ timeout: 150_000 });

  test('with the conversation open', async ({ chat, turns, agent, network, alpha }) => {
    const waitForGraceEnd = await startTurn(chat, turns, alpha);
    await restartServer();
    await expectInterruptedTurn(chat);
    const streamRequestCount = network.requests(calls.turnStream).length;
    await waitForGraceEnd();
    await expectInterruptedTurn(chat);
    expect(network.requests(calls.turnStream)).toHaveLength(streamRequestCount);
    await chat.send('Next prompt');
    await expectSeparatePrompts(chat, turns, agent, alpha);
  });

  test('with the next prompt sent during the grace period', async ({ chat, turns, agent, alpha }) => {
    const waitForGraceEnd = await startTurn(chat, turns, alpha, false);
    await restartServer();
    await expectInterruptedTurn(chat);
    await chat.send('Next prompt');
    await waitForGraceEnd();
    await expectSeparatePrompts(chat, turns, agent, alpha);
  });

  test('with a reload during the grace period and another after it', async ({
    chat,
    page,
    turns,
    agent,
    alpha,
  }) => {
    const waitForGraceEnd = await startTurn(chat, turns, alpha, false);
    await restartServer();
    await chat.reload();
    await expectInterruptedTurn(chat);
    await page.goto('about:blank');
    await waitForGraceEnd();
    await chat.visit(alpha);
    await expectInterruptedTurn(chat);
    await chat.send('Next prompt');
    await expectSeparatePrompts(chat, turns, agent, alpha);
  });

  test('on another device, after the grace period', async ({
    chat,
    page,
    turns,
    browser,
    chatOn,
    baseURL,
    alpha,
  }) => {
    const waitForGraceEnd = await startTurn(chat, turns, alpha, false);
    await restartServer();
    await expectInterruptedTurn(chat);
    await page.goto('about:blank');
    await waitForGraceEnd();
    const device = await browser.newContext({ baseURL: baseURL as string, serviceWorkers: 'block' });
    const other = chatOn(await device.newPage());
    await other.visit(alpha);
    await expectInterruptedTurn(other);
    await device.close();
  });

  test('with another conversation open', async ({ chat, turns, agent, alpha, beta }) => {
    const waitForGraceEnd = await startTurn(chat, turns, alpha, false);
    await chat.open(beta);
    await restartServer();
    await chat.open(alpha);
    await expectInterruptedTurn(chat);
    await chat.open(beta);
    await waitForGraceEnd();
    await chat.open(alpha);
    await expectInterruptedTurn(chat);
    await chat.send('Next prompt');
    await expectSeparatePrompts(chat, turns, agent, alpha);
  });

  test('after the grace period', async ({ chat, turns, agent, alpha }) => {
    const waitForGraceEnd = await startTurn(chat, turns, alpha);
    await waitForGraceEnd();
    await restartServer();
    await expectInterruptedTurn(chat);
    await chat.reload();
    await expectInterruptedTurn(chat);
    await chat.send('Next prompt');
    await expectSeparatePrompts(chat, turns, agent, alpha);
  });
});
