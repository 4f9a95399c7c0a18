// The adapter's scope depends on when the engine runs microtasks, so each engine gets every kind of continuation.
import { turnTexts } from '../support/transcripts.ts';
import { expect, test } from './fixtures.ts';
import { getMutationCount, watchForText } from './page-functions.ts';

for (const command of ['echo', 'timer', 'sleep', 'awaits', 'chain', 'assign']) {
  test(`the late row of /${command} stays in its conversation`, { tag: '@standin-only' }, async ({
    chat,
    relay,
    alpha,
    beta,
  }) => {
    const hold = relay.holdResponses(({ pathname }) => pathname === '/api/session/rename');
    await chat.sendMessage(`/${command} Late result`);
    await hold.waitForResponse();
    await chat.openConversation(beta);
    await chat.expectRows(turnTexts('Beta', 1));
    await chat.tab.evaluate(watchForText, 'Late result');
    hold.release();
    await chat.expectToast(`Ran /${command}`);
    await chat.expectConversation(beta);
    await chat.expectRows(turnTexts('Beta', 1));
    expect(await chat.tab.evaluate(getMutationCount)).toBe(0);
    await chat.clickConversation(alpha);
    await chat.expectRows([...turnTexts('Alpha', 1), 'Late result']);
  });
}
