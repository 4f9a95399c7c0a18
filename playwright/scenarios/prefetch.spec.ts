import { calls, expect, test } from '../support/fixtures.ts';
import { plainTurns, turnTexts } from '../support/transcripts.ts';

const HERMES_ONLY = { tag: '@hermes-only' };
test.use({ savesData: false });
test.beforeEach(({ hasTurnkeep }) => test.skip(!hasTurnkeep, 'The stock page reads nothing before a visit'));

test(
  'a recent conversation shows before its visit has a reply',
  HERMES_ONLY,
  async ({ chat, network, alpha, beta }) => {
    await chat.visit(alpha);
    await expect.poll(() => network.requests(calls.transcriptRead(beta))).toHaveLength(1);
    await network.settle();
    const isAboutBeta = (request) => `${request.url()}${request.postData?.()}`.includes(beta.id);
    expect(network.requests({ name: 'any request about Beta', matches: isAboutBeta })).toHaveLength(1);

    const read = network.holdRequest(calls.read(beta));
    await chat.click(beta);
    await read.reached();
    await expect(chat.rows).toHaveText(turnTexts('Beta', 1));
    await expect(chat.selected).toHaveText([beta.title]);
  },
);

test(
  'three conversations are read while idle, and another under the pointer',
  HERMES_ONLY,
  async ({ chat, network, server }) => {
    const conversations = [];
    for (const name of ['Older', 'Third', 'Second', 'First', 'Home'])
      conversations.push(await server.seed(name, plainTurns(name, 1)));
    const countReads = () =>
      conversations.slice(0, 4).map((each) => network.requests(calls.read(each)).length);
    await chat.visit(conversations[4]);
    await expect.poll(countReads).toEqual([0, 1, 1, 1]);
    await network.settle();
    await chat.sidebarRow(conversations[0]).hover();
    await expect.poll(countReads).toEqual([1, 1, 1, 1]);
  },
);

test(
  'a conversation is not read ahead during its turn, and is read again after it',
  HERMES_ONLY,
  async ({ chat, network, server, agent, alpha, beta, long }) => {
    await server.post('chat/start', { session_id: beta.id, message: 'Elsewhere' });
    const run = await agent.nextRun(beta);
    await chat.visit(alpha);
    await expect.poll(() => network.requests(calls.read(long))).toHaveLength(1);
    await network.settle();
    expect(network.requests(calls.read(beta))).toEqual([]);

    await run.finish('Done elsewhere');
    await server.waitUntilIdle(beta);
    await chat.page.evaluate('renderSessionList()');
    await expect.poll(() => network.requests(calls.transcriptRead(beta))).toHaveLength(1);
    await network.settle();
    network.holdRequest(calls.read(beta));
    await chat.click(beta);
    await expect(chat.rows).toHaveText([...turnTexts('Beta', 1), 'Elsewhere', 'Done elsewhere']);
  },
);

test(
  'a failed read ahead shows no error, and the visit reads again',
  HERMES_ONLY,
  async ({ chat, network, alpha, beta }) => {
    const refusal = network.refuse(calls.read(beta), 404);
    await chat.visit(alpha);
    await refusal.reached();
    await network.settle();
    refusal.lift();
    await expect(chat.page.locator('#toast.show')).toHaveCount(0);
    await chat.open(beta);
    await expect(chat.rows).toHaveText(turnTexts('Beta', 1));
  },
);
