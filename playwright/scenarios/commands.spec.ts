import { alphaRows, calls, expect, expectUntouched, test } from '../support/fixtures.ts';
import type { Network } from '../support/network.ts';
import type { Conversation } from '../support/server.ts';

/** Hermes WebUI runs /background and /btw in-process on every backend, so with a gateway they need stubs. */
const sideTest = test.extend<{ needsStub: boolean }>({
  needsStub: async ({ host, backend }, use) => use(host === 'hermes' && backend === 'gateway'),
});

function stubBackground(network: Network, conversation: Conversation, prompt: string, answer: string) {
  const task = { task_id: 'task-1', prompt };
  const unreadResults = [{ ...task, answer, completed_at: Date.now() / 1000 }];
  const reply = { ...task, stream_id: 'task-stream', session_id: 'task-session' };
  network.answer(calls.background(conversation), () => reply);
  network.answer(calls.backgroundResults(conversation), () => ({ results: unreadResults.splice(0) }));
}

function stubSideQuestion(network: Network, conversation: Conversation, answer: string) {
  const ids = { stream_id: 'aside-stream', session_id: 'aside-session' };
  network.answer(calls.aside(conversation), () => ({ ...ids, parent_session_id: conversation.id }));
  network.answerStream(calls.turnStream, [
    ['token', { text: answer }],
    ['done', { session: { session_id: ids.session_id, messages: [] }, ephemeral: true, answer }],
  ]);
}

sideTest(
  'a background result is kept for its owner',
  async ({ chat, agent, network, needsStub, alpha, beta }) => {
    const prompt = `Count the files of ${alpha.id}`;
    if (needsStub) stubBackground(network, alpha, prompt, 'There are twelve');
    const results = network.holdRequest(calls.backgroundResults(alpha));
    await chat.visit(alpha);
    await chat.send(`/background ${prompt}`);
    if (!needsStub) await (await agent.waitForRun(prompt)).finish('There are twelve');
    await results.reached();
    await chat.open(beta);
    const hasResult = async (response) =>
      calls.backgroundResults(alpha).matches(response.request()) &&
      (await response.json()).results.length > 0;
    await Promise.all([chat.page.waitForResponse(hasResult), results.release()]);
    await network.settle();
    await expectUntouched(chat, beta);
    await chat.open(alpha);
    await expect(chat.transcript).toContainText('There are twelve');
    await chat.reload();
    await expect(chat.transcript).toContainText('There are twelve');
    await expect(chat.outcome('result-observed')).toHaveCount(1);
  },
);

sideTest(
  'a /btw answer shows only where it was asked',
  async ({ chat, agent, network, server, needsStub, alpha, beta }) => {
    const question = `What day is it in ${alpha.id}?`;
    if (needsStub) stubSideQuestion(network, alpha, 'It is Tuesday');
    const answer = network.holdRequest(calls.turnStream);
    await chat.visit(alpha);
    await chat.send(`/btw ${question}`);
    const streamId = new URL((await answer.reached()).url()).searchParams.get('stream_id');
    await chat.open(beta);
    if (!needsStub) {
      await (await agent.waitForRun(question)).finish('It is Tuesday');
      await expect
        .poll(() => server.get('chat/stream/status', { stream_id: streamId }))
        .toMatchObject({ active: false });
    }
    await answer.release();
    await expectUntouched(chat, beta);
    await chat.open(alpha);
    await expect(chat.transcript).toContainText('It is Tuesday');
    await expect(chat.outcome('result-observed')).toHaveCount(1);
  },
);

test("a command's row says what became of it", async ({ chat, network, alpha }) => {
  await chat.visit(alpha);
  const rename = network.holdResponse(calls.rename(alpha));
  await chat.send('/title Renamed');
  await rename.reached();
  await expect(chat.outcome('accepted')).toHaveCount(1);
  await rename.release();
  await expect(chat.outcome('result-observed')).toHaveCount(1);
  await expect(chat.outcome('accepted')).toHaveCount(0);
});

test('a steer that arrives too late gives the text back', async ({ chat, turns, agent, network, alpha }) => {
  await chat.visit(alpha);
  const run = await turns.start(alpha, 'Format it', 'Using');
  const steer = network.holdRequest(calls.steer(alpha));
  await chat.send('/steer use tabs');
  await steer.reached();
  await turns.finish(run, 'spaces');
  await steer.release();
  await chat.expectOffered('use tabs');
  expect(await agent.prompts(alpha)).toEqual(['Format it']);
});

test('a late steer does not replace newer typing', async ({ chat, turns, network, alpha }) => {
  await chat.visit(alpha);
  const run = await turns.start(alpha, 'Format it', 'Using');
  const steer = network.holdRequest(calls.steer(alpha));
  await chat.send('/steer use tabs');
  await steer.reached();
  await turns.finish(run, 'spaces');
  await chat.type('Newer words');
  await steer.release();
  await chat.expectOffered('use tabs', 'Newer words');
});

test('a steer submitted after the turn ended is not dropped', async ({
  chat,
  turns,
  agent,
  network,
  alpha,
}) => {
  await chat.visit(alpha);
  const run = await turns.start(alpha, 'Format it', 'Using');
  await chat.type('/steer use tabs');
  await run.finish('spaces');
  await expect(chat.rows).toHaveText([...alphaRows, 'Format it', 'Using spaces']);
  await chat.submit();
  await network.settle();
  // The text is either sent as a prompt or offered again, and the request may start late.
  await expect(async () => {
    const prompts = await agent.prompts(alpha);
    if (prompts.length === 1) expect(await chat.getOfferedText()).toContain('use tabs');
    else expect(prompts).toEqual(['Format it', 'use tabs']);
  }).toPass({ timeout: 10_000 });
});
