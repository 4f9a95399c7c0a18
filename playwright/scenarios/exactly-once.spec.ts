// Behind the proxy a send and a rewrite happen once whatever is lost, and the user is not asked.
import { alphaRows, calls, expect, test } from '../support/fixtures.ts';
import { hideProtocol } from '../support/network.ts';
import { plainTurns, turnTexts } from '../support/transcripts.ts';
import { withFiles } from '../support/turns.ts';

for (const connectionMode of ['socket', 'http'] as const) {
  test.describe(`in ${connectionMode} mode`, () => {
    test.use({ connectionMode });

    test('a dropped send goes again by itself', async ({ chat, turns, agent, network, alpha }) => {
      await chat.visit(alpha);
      network.dropRequest(calls.start(alpha));
      await chat.send('Read this', 'notes.txt');
      await turns.finish(await agent.nextRun(alpha), 'Read it');
      await expect(chat.rows).toHaveText([...alphaRows, /^Read this/, 'Read it']);
      await expect(chat.unsent).toHaveCount(0);
      expect(network.requests(calls.upload)).toHaveLength(1);
      await turns.expectOnly(alpha, [withFiles('Read this', 'notes.txt')]);
    });

    test('an undo that another device overtakes removes nothing', async ({
      chat,
      page,
      agent,
      server,
      network,
      alpha,
    }) => {
      const rows = [...alphaRows, 'From the phone', 'To the phone'];
      await chat.visit(alpha);
      const undo = network.holdRequest(calls.truncate(alpha));
      await chat.undo();
      await undo.reached();
      await server.post('chat/start', { session_id: alpha.id, message: 'From the phone' });
      await (await agent.nextRun(alpha)).finish('To the phone');
      await server.waitUntilIdle(alpha);
      const response = page.waitForResponse((each) => calls.truncate(alpha).matches(each.request()));
      await undo.release();
      expect(await server.transcript(alpha)).toEqual(rows);
      expect((await response).status()).toBe(412);
      await expect(page.getByText('The conversation has changed')).toBeVisible();
      await expect(chat.rows).toHaveText(rows);
    });
  });
}

test('a send says that it is being repeated, and continues after a reload', async ({
  chat,
  page,
  turns,
  agent,
  network,
  alpha,
}) => {
  await chat.visit(alpha);
  const outage = network.refuse(calls.start(alpha), 504);
  await chat.send('Keep trying');
  await expect(page.getByText(/sen(t|ding) again/i)).toBeVisible();
  await chat.reload();
  await expect(chat.rows).toHaveText([...alphaRows, 'Keep trying']);
  outage.lift();
  await turns.finish(await agent.nextRun(alpha), 'Arrived');
  await expect(page.getByText(/sen(t|ding) again/i)).toBeHidden();
  const keys = network.requests(calls.start(alpha)).map((request) => request.headers()['idempotency-key']);
  expect(new Set(keys)).toEqual(new Set([expect.any(String)]));
  await turns.expectOnly(alpha, ['Keep trying']);
});

test('a repeat that arrives after the turn has ended starts no other', async ({
  chat,
  turns,
  agent,
  server,
  network,
  alpha,
}) => {
  await chat.visit(alpha);
  const reads = network.holdRequest(calls.read(alpha));
  const repeat = network.holdRequest(calls.start(alpha));
  network.dropReply(calls.start(alpha));
  await chat.send('Only once');
  await repeat.reached();
  await (await agent.nextRun(alpha)).finish('Heard you');
  await server.waitUntilIdle(alpha);
  await repeat.release();
  await reads.release();
  await expect(chat.rows).toHaveText([...alphaRows, 'Only once', 'Heard you']);
  await turns.expectOnly(alpha, ['Only once']);
});

test("a send is not taken for another device's turn with the same text", async ({
  chat,
  turns,
  agent,
  server,
  network,
  alpha,
}) => {
  await chat.visit(alpha);
  const start = network.holdRequest(calls.start(alpha));
  await chat.send('Go on');
  await start.reached();
  await server.post('chat/start', { session_id: alpha.id, message: 'Go on' });
  await (await agent.nextRun(alpha)).finish('For the phone');
  await server.waitUntilIdle(alpha);
  await start.refuse(504);
  await turns.finish(await agent.nextRun(alpha), 'For this page');
  await expect(chat.rows).toHaveText([...alphaRows, 'Go on', 'For the phone', 'Go on', 'For this page']);
});

test('a send is not repeated to a server that has lost its proxy', async ({
  chat,
  page,
  turns,
  agent,
  server,
  network,
  alpha,
}) => {
  await chat.visit(alpha);
  const reads = network.holdRequest(calls.read(alpha));
  const start = network.holdResponse(calls.start(alpha));
  await chat.send('Only once');
  await start.reached();
  await (await agent.nextRun(alpha)).finish('Heard you');
  await server.waitUntilIdle(alpha);
  await page.evaluate(hideProtocol);
  const probe = page.waitForResponse(
    (response) => response.url().endsWith('auth/status') && !response.headers()['turnkeep-token'],
  );
  await start.refuse(504);
  await probe;
  await expect(page.getByText(/sen(t|ding) again/i)).toBeHidden();
  await reads.release();
  await expect(chat.rows).toHaveText([...alphaRows, 'Only once', 'Heard you']);
  await turns.expectOnly(alpha, ['Only once']);
});

test('Stop ends the repeats, and keeps the text', async ({ chat, turns, network, alpha }) => {
  await chat.visit(alpha);
  const outage = network.refuse(calls.start(alpha), 504);
  await chat.send('Never mind');
  await outage.reached(2);
  await chat.stopButton.click();
  await expect(chat.unsent).toContainText(['Never mind']);
  outage.lift();
  await turns.expectOnly(alpha, []);
});

test('a dropped undo goes again, and removes one turn', async ({ chat, server, network }) => {
  const three = await server.seed('Three', plainTurns('Three', 1, 3));
  await chat.visit(three);
  network.dropReply(calls.truncate(three));
  network.dropRequest(calls.truncate(three));
  await chat.undo();
  await expect(chat.rows).toHaveText(turnTexts('Three', 1, 2));
  await expect(chat.pendingRewrite).toBeHidden();
  expect(await server.transcript(three)).toEqual(turnTexts('Three', 1, 2));
});

test('a fork whose reply is lost opens the one fork', async ({ chat, server, network, alpha }) => {
  await chat.visit(alpha);
  network.dropReply(calls.fork);
  await chat.fork();
  const id = await chat.conversationId(alpha);
  const { sessions } = await server.get<{ sessions: Record<string, unknown>[] }>('sessions');
  expect(sessions.filter((row) => row.parent_session_id === alpha.id)).toMatchObject([{ session_id: id }]);
});

test('a regenerate whose reply is lost runs once', async ({ chat, turns, agent, network, alpha }) => {
  await chat.visit(alpha);
  await turns.complete(alpha, 'Plan it', 'The plan');
  network.dropReply(calls.start(alpha));
  await chat.regenerate();
  await turns.finish(await agent.nextRun(alpha), 'A better plan');
  await expect(chat.rows).toHaveText([...alphaRows, 'Plan it', 'A better plan']);
  await turns.expectOnly(alpha, ['Plan it', 'Plan it']);
});
