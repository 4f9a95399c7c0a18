// The cases of the conformance suite. Each gets a connected client, and a new conversation that is on screen.
import type { Chat } from 'turnkeep';
import { assertEqual, type Client } from './client.ts';
import type { ConformanceOptions } from './harness.ts';

export interface Case {
  name: string;
  isApplicable?(options: ConformanceOptions): boolean;
  run(client: Client, chat: Chat<unknown>, createClient: () => Promise<Client>): Promise<void>;
}

const listQueue = ({ view }: Chat<unknown>): unknown =>
  view.queue.map(({ text, paused }) => ({ text, paused }));

export const CASES: Case[] = [
  {
    name: 'a turn streams, and is stored once under the keys that it had',
    async run(client, chat) {
      const turn = await client.startTurn(chat, 'one');
      await client.streamTokens(chat, turn, ['A']);
      await client.streamTokens(chat, turn, ['A', 'B'], 'AAB');
      assertEqual(client.describeRows(chat), ['user: one', 'assistant: AAB'], 'The rows of the running turn');
      const liveKeys = chat.view.rows.map(({ key }) => key);
      await turn.finish();
      await client.waitForStoredRows(chat, ['user: one', 'assistant: AAB']);
      const storedKeys = chat.view.rows.map(({ key }) => key);
      assertEqual(
        liveKeys.filter((key) => !storedKeys.includes(key)),
        [],
        'The row keys that were lost',
      );
    },
  },
  {
    name: 'two turns with the same text show twice',
    async run(client, chat) {
      await client.completeTurn(chat, 'again', 'Same');
      await client.completeTurn(chat, 'again', 'Same');
    },
  },
  {
    name: 'text arrives exactly as it was written',
    async run(client, chat) {
      const text = 'a  "b" \\ <i>&amp;</i> %20\n\ndata: [DONE]\n\té 日本語 👩‍👩‍👧 z';
      await client.completeTurn(chat, text, text);
    },
  },
  {
    name: 'queued messages are sent once each, in order',
    async run(client, chat) {
      let turn = await client.startTurn(chat, 'one');
      await client.streamTokens(chat, turn, ['A']);
      client.submitPrompt(chat, 'two');
      client.submitPrompt(chat, 'three');
      for (const [prompt, answer] of [
        ['two', 'B'],
        ['three', 'C'],
      ] as const) {
        await turn.finish();
        turn = await client.takeTurn(prompt);
        await client.streamTokens(chat, turn, [answer]);
      }
      await turn.finish();
      await client.waitForStoredRows(chat, [
        'user: one',
        'assistant: A',
        'user: two',
        'assistant: B',
        'user: three',
        'assistant: C',
      ]);
    },
  },
  {
    name: 'a turn that is followed again repeats and loses no token',
    async run(client, chat) {
      const turn = await client.startTurn(chat, 'one');
      await client.streamTokens(chat, turn, ['A', 'B']);
      client.openNewChat();
      await turn.streamText('C');
      client.core.open(chat.id);
      await client.streamTokens(chat, turn, ['D'], 'ABCD');
      await turn.finish();
      await client.waitForStoredRows(chat, ['user: one', 'assistant: ABCD']);
    },
  },
  {
    name: 'a turn that ends off screen changes only its own conversation',
    async run(client, chat) {
      const turn = await client.startTurn(chat, 'one');
      await client.streamTokens(chat, turn, ['A']);
      const other = client.openNewChat();
      const otherTurn = await client.startTurn(other, 'two');
      await turn.streamText('B');
      await turn.finish();
      await client.streamTokens(other, otherTurn, ['C']);
      await otherTurn.finish();
      await client.waitForStoredRows(other, ['user: two', 'assistant: C']);
      await client.waitForStoredRows(client.core.open(chat.id), ['user: one', 'assistant: AB']);
    },
  },
  {
    name: 'a read during a turn repeats no row, and does not end the turn',
    async run(client, chat) {
      await client.completeTurn(chat, 'one', 'A');
      const turn = await client.startTurn(chat, 'two');
      await client.streamTokens(chat, turn, ['B']);
      const ticket = chat.ticket();
      ticket.commit(await client.backend.read(chat.id, { limit: 0, before: 0 }));
      assertEqual(chat.view.busy, true, 'view.busy after the read');
      assertEqual(
        client.describeRows(chat),
        ['user: one', 'assistant: A', 'user: two', 'assistant: B'],
        'The rows',
      );
      await client.streamTokens(chat, turn, ['C'], 'BC');
      await turn.finish();
    },
  },
  {
    name: 'a read of a range gives the rows at the indexes that it reports',
    async run(client, chat) {
      await client.completeTurn(chat, 'one', 'A');
      await client.completeTurn(chat, 'two', 'B');
      await client.completeTurn(chat, 'three', 'C');
      const { rows: all = [], olderCursor } = await client.backend.read(chat.id, { limit: 0, before: 0 });
      if (olderCursor !== undefined) {
        const pages = [all];
        for (let cursor = olderCursor; cursor && pages.length <= chat.view.rows.length; ) {
          const page = await client.backend.read(chat.id, { limit: 2, before: 0, cursor });
          pages.unshift(page.rows ?? []);
          cursor = page.olderCursor ?? null;
        }
        // Pages may overlap.
        return assertEqual(
          [...new Set(client.describeMessages(pages.flat()))],
          client.describeRows(chat),
          'All pages',
        );
      }
      assertEqual(client.describeMessages(all), client.describeRows(chat), 'The whole transcript');
      for (const range of [
        { limit: 2, before: 0 },
        { limit: 2, before: 3 },
      ]) {
        const {
          rows = [],
          offset = 0,
          total = offset + rows.length,
        } = await client.backend.read(chat.id, range);
        const description = `read(id, ${JSON.stringify(range)})`;
        const endIndex = range.before || all.length;
        const expectedRows = client.describeMessages(all.slice(offset, offset + rows.length));
        assertEqual(
          client.describeMessages(rows),
          expectedRows,
          `The rows of ${description}, at offset ${offset}`,
        );
        assertEqual(total, all.length, `The total of ${description}`);
        assertEqual(
          offset <= endIndex - range.limit && offset + rows.length >= endIndex,
          true,
          `${description} covers its range`,
        );
      }
    },
  },
  {
    name: 'stop ends the turn, keeps its text and pauses the queue',
    async run(client, chat) {
      await client.streamTokens(chat, await client.startTurn(chat, 'one'), ['Partial']);
      client.submitPrompt(chat, 'two');
      chat.stop();
      await client.waitUntilEqual(() => chat.view.busy, false, 'view.busy after stop');
      assertEqual(
        client.describeRows(chat).slice(0, 2),
        ['user: one', 'assistant: Partial'],
        'The stopped turn',
      );
      assertEqual(listQueue(chat), [{ text: 'two', paused: true }], 'The queue');
      chat.outbox.resume();
      await (await client.takeTurn('two')).finish();
    },
  },
  {
    name: 'a failed turn gives its reason and pauses the queue',
    async run(client, chat) {
      const turn = await client.startTurn(chat, 'one');
      await client.waitUntilEqual(() => !!chat.view.live, true, 'The turn is running');
      client.submitPrompt(chat, 'two');
      await turn.fail('Scripted failure');
      const describeState = (): unknown => ({
        busy: chat.view.busy,
        hasReason: [...chat.view.rows.map(({ error }) => error), ...client.describeRows(chat)]
          .join()
          .includes('Scripted failure'),
        prompts: client.describeRows(chat).filter((row) => row.startsWith('user')),
        queue: listQueue(chat),
      });
      const expected = {
        busy: false,
        hasReason: true,
        prompts: ['user: one'],
        queue: [{ text: 'two', paused: true }],
      };
      await client.waitUntilEqual(describeState, expected, 'The view after a failure');
    },
  },
  {
    name: 'another client reads the same transcript',
    isApplicable: ({ storesHistory }) => storesHistory !== false,
    async run(client, chat, createClient) {
      await client.completeTurn(chat, 'one', 'A');
      const other = await createClient();
      await other.waitForStoredRows(other.core.open(chat.id), ['user: one', 'assistant: A']);
    },
  },
  {
    name: 'an edit replaces its turn, and an undo removes it',
    isApplicable: ({ supportsRewrites }) => !!supportsRewrites,
    async run(client, chat) {
      const findKey = (row: string): number =>
        chat.view.rows.find(({ message }) => client.describeMessages([message])[0] === row)?.key ?? 0;
      await client.completeTurn(chat, 'one', 'A');
      await client.completeTurn(chat, 'two', 'B');
      assertEqual(
        (await chat.editPrompt(findKey('user: two'), 'edited')).outcome,
        'done',
        "The edit's outcome",
      );
      const turn = await client.takeTurn('edited');
      await client.streamTokens(chat, turn, ['C']);
      await turn.finish();
      await client.waitForStoredRows(chat, ['user: one', 'assistant: A', 'user: edited', 'assistant: C']);
      assertEqual((await chat.undo(findKey('user: edited'))).outcome, 'done', "The undo's outcome");
      const { rows = [] } = await client.backend.read(chat.id, { limit: 0, before: 0 });
      assertEqual(
        client.describeMessages(rows),
        ['user: one', 'assistant: A'],
        'The transcript after the undo',
      );
    },
  },
];
