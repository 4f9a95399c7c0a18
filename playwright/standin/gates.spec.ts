// Each test runs twice. Without the adapter it checks for the fault, which shows that the steps cause one.
import { alphaRows, betaRows, calls, expect, expectUntouched } from '../support/fixtures.ts';
import { runSlowly, test } from './fixtures.ts';

const lateWriters = {
  echo: 'a row added after a request',
  timer: 'a row added in a timer',
  sleep: 'a row added after awaiting a timer',
  awaits: 'a row added after 500 awaits',
  chain: 'a row added after a second request',
  assign: 'a writer that replaces the rows and the title',
  scribble: 'a painter that the adapter does not know',
};

for (const adapter of [true, false]) {
  test.describe(adapter ? 'with the adapter' : 'the fault without it', () => {
    test.use({ adapter });
    test.beforeEach(({ chat, alpha, beta: _beta }) => chat.visit(alpha));

    for (const [command, writer] of Object.entries(lateWriters)) {
      test(`${writer} stays with its conversation`, async ({ chat, network, alpha, beta }) => {
        let counts = async (): Promise<number[]> => [];
        await runSlowly({ chat, network }, alpha, `/${command} Late result`, async () => {
          await chat.open(beta);
          counts = await chat.watchCount('Late result');
        });
        if (!adapter) return expect(chat.rows).toHaveText([...betaRows, 'Late result']);
        await expectUntouched(chat, beta);
        expect(await counts(), 'how often any frame showed it').toEqual([0]);
        await chat.click(alpha);
        await expect(chat.rows).toHaveText([...alphaRows, 'Late result']);
      });
    }

    test('a stale read cannot erase a turn', async ({ chat, network, server, alpha }) => {
      const read = network.holdResponse(calls.fullRead(alpha));
      await chat.jumpToStart();
      await read.reached();
      await chat.send('Hello');
      await expect.poll(() => server.transcript(alpha)).toHaveLength(4);
      await expect(chat.stopButton).toBeHidden();
      await read.release();
      await expect(chat.rows).toHaveText(adapter ? await server.transcript(alpha) : alphaRows);
    });

    test.extend({ connectionMode: 'direct' })(
      'a start whose reply is lost is not sent again',
      async ({ chat, network, server, alpha }) => {
        const lost = network.dropReply(calls.start(alpha));
        await chat.send('Hello');
        await lost.reached();
        await server.waitUntilIdle(alpha);
        await network.settle();
        expect(network.requests(calls.start(alpha))).toHaveLength(adapter ? 1 : 2);
        if (adapter) await expect(chat.rows).toHaveText([...alphaRows, 'Hello', /\w/]);
      },
    );

    test('a failed send returns to its own composer', async ({ chat, network, alpha, beta }) => {
      const start = network.holdRequest(calls.start(alpha));
      await chat.send('Read this', 'notes.txt');
      await start.reached();
      await chat.open(beta);
      await start.refuse(503);
      if (adapter) await expectUntouched(chat, beta);
      else await expect(chat.rows).toHaveText([...betaRows, /^Failed/]);
      await chat.open(alpha);
      await expect(chat.rows).toHaveText(alphaRows);
      await (adapter ? chat.expectDraft('Read this', 'notes.txt') : chat.expectDraft(''));
    });

    test("late work writes to its own conversation's composer", async ({ chat, network, alpha, beta }) => {
      await runSlowly({ chat, network }, alpha, '/suggest Try this', async () => {
        await chat.open(beta);
        await chat.type('For Beta');
      });
      await chat.expectDraft(adapter ? 'For Beta' : 'Try this');
      await chat.open(alpha);
      await chat.expectDraft(adapter ? 'Try this' : '');
    });

    test('late work does not replace newer typing', async ({ chat, network, alpha }) => {
      await runSlowly({ chat, network }, alpha, '/suggest Try this', () => chat.type('Newer words'));
      await (adapter ? chat.expectOffered('Newer words', 'Try this') : chat.expectDraft('Try this'));
    });

    test('an edit is sent once and leaves the draft alone', async ({ chat, page, network }) => {
      await chat.type('Still typing');
      await page.evaluate('submitEdit(0, "Edited")');
      await expect(chat.rows).toHaveText(['Edited', /\w/]);
      await network.settle();
      await chat.expectDraft(adapter ? 'Still typing' : '');
      await expect(chat.unsent).toHaveCount(0);
    });

    test.extend({ connectionMode: 'http' })(
      'replayed frames apply once',
      async ({ chat, page, network, alpha }) => {
        // The frames below stand in for the turn, so the server must not tell its own ending.
        network.holdRequest(calls.read(alpha));
        await page.route('**/api/chat/stream?*', (route) => {
          const streamId = new URL(route.request().url()).searchParams.get('stream_id');
          const frames = [1, 2, 1, 2, 3].map(
            (seq) => `id: ${streamId}:${seq}\nevent: token\ndata: {"text":"word${seq} "}\n\n`,
          );
          return route.fulfill({
            contentType: 'text/event-stream',
            body: `retry: 600000\n\n${frames.join('')}`,
          });
        });
        await chat.send('Hello');
        await chat.expectLastRows(['Hello', adapter ? 'word1 word2 word3' : 'word1 word2 word1 word2 word3']);
      },
    );
  });
}
