// With a backend, long texts cross into the module only in part. No result may show it.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { statusOf, trace } from 'turnkeep/inspect';
import { createRandom, createToolRows, createTranscript } from '../../bench/inputs.mjs';
import {
  connectIdleBackend,
  createAssistantRow,
  createUserRow,
  getArtifactPaths,
  openIdleChat,
  startCore,
  startTurn,
  waitUntil,
} from './helpers.mjs';

const PADDING = 'lorem `ipsum` '.repeat(150);
const formatDiff = (path) => `\n\`\`\`DIFF\n--- a/${path}\n+++ b/${path}\n@@\n+x\n\`\`\`\n`;

/** Returns the rows of one message or tool exchange, with evidence at the start, middle or end of long texts. */
function createRows({ pickItem, nextInt }) {
  const path = `file-${nextInt(6)}.ts`;
  const text = pickItem([
    'short',
    PADDING,
    `${PADDING}${nextInt(2)}${PADDING}`,
    PADDING + formatDiff(path) + PADDING,
  ]);
  const args = pickItem([
    { path, content: text },
    { content: text, path },
    { path, old_string: text, new_string: text, dryRun: true },
    { path: `${'deep/'.repeat(50)}${path}`, content: text },
    { patch: `${text}\n*** Delete File: ${path}\n${text}` },
  ]);
  const result = pickItem([
    { output: text },
    { output: text, exit_code: 1 },
    { output: text, error: text },
    { diff: text, files_modified: [path], lint: text },
    { content: [{ text }], isError: true, more: text },
    text,
    `Error: ${text}`,
    `{ ${text}`,
  ]);
  const name = pickItem(['write_file', 'patch', 'terminal', 'read_file']);
  const [call, resultRow] = createToolRows(pickItem(['', 'c1', 'c2']), name, args, result);
  if (typeof result === 'string') resultRow.content = result;
  return pickItem([
    [createUserRow(text)],
    [createAssistantRow(text)],
    [call, resultRow],
    [call, resultRow],
    [{ ...call, tool_calls: [{ ...call.tool_calls[0], result: resultRow.content }] }],
  ]);
}

/** Keys count up through all conversations, so this compares only which rows have kept theirs. */
const summarizeView = ({ rows, artifacts, history }, earlierKeys) => ({
  rows: rows.map(({ key, status, index }) => [earlierKeys.indexOf(key), status, index]),
  artifacts,
  history,
});

test('any sequence of reads gives the view that whole rows give', async (t) => {
  const [wholeCore, abridgingCore] = [await startCore(t), await startCore(t)];
  connectIdleBackend(abridgingCore);
  for (let seed = 0; seed < 150; seed++) {
    const random = createRandom(seed);
    const chats = [wholeCore, abridgingCore].map((core) => core.chat(`seed ${seed}`));
    let rows = [];
    for (let step = 0; step < 12; step++) {
      // The server appends rows, or replaces some, and the page reads any range.
      const start = random.nextBoolean(0.6) ? rows.length : random.nextInt(rows.length);
      rows = rows.toSpliced(start, random.nextInt(3), ...createRows(random), ...createRows(random));
      const offset = random.nextBoolean(0.5) ? 0 : random.nextInt(rows.length);
      const end = random.nextBoolean(0.7) ? rows.length : offset + random.nextInt(rows.length - offset);
      const [expected, actual] = chats.map((chat) => {
        const keys = chat.view.rows.map((row) => row.key);
        const judgement = chat
          .ticket()
          .commit({ rows: structuredClone(rows.slice(offset, end)), offset, total: rows.length });
        return [judgement, summarizeView(chat.view, keys)];
      });
      assert.deepEqual(actual, expected, `seed ${seed}, step ${step}`);
    }
    for (const chat of chats) chat.delete();
  }
});

test('a history in slices crosses in part, and lists the same files', async (t) => {
  const rows = createTranscript('mixed', 3000);
  const { core, chat } = await openIdleChat(t);
  const wholeChat = (await startCore(t)).open('a');
  let frameBytes = 0;
  trace(core, (frame) => {
    frameBytes += frame.length;
  });
  for (const each of [chat, wholeChat]) each.ticket().commit({ rows });
  await waitUntil(() => chat.view.artifacts.complete && wholeChat.view.artifacts.complete);
  assert.deepEqual(chat.view.artifacts, wholeChat.view.artifacts);
  assert.ok(frameBytes < JSON.stringify(rows).length / 4, `${frameBytes} bytes crossed`);
});

test("a huge answer or result does not grow the module's memory", async (t) => {
  for (const shape of ['one 20 MB result', 'one 20 MB answer']) {
    const { core, chat } = await openIdleChat(t);
    chat.ticket().commit({ rows: createTranscript(shape, 30) });
    await waitUntil(() => chat.view.artifacts.complete);
    assert.ok(statusOf(core).memoryBytes < 20e6, shape);
  }
});

test("a page's change to a message is not taken for the server's", async (t) => {
  const { chat } = await openIdleChat(t);
  const createRowsCopy = () => [createUserRow('hi'), createAssistantRow(PADDING)];
  chat.ticket().commit({ rows: createRowsCopy() });
  const { key, message } = chat.view.rows[1];
  message.content = 'Rendered by the page';
  chat.ticket().commit({ rows: createRowsCopy() });
  assert.equal(chat.view.rows[1].key, key);
});

test("a turn's long answer is matched to its stored copy, beside rows that were abridged", async (t) => {
  const { chat } = await openIdleChat(t);
  const rows = [createUserRow('first'), createAssistantRow(PADDING + formatDiff('a.ts'))];
  chat.ticket().commit({ rows });
  const stream = startTurn(chat, 'second');
  stream.push({ type: 'token', text: PADDING });
  stream.push({ type: 'done' });
  const keys = chat.view.rows.map((row) => row.key);
  chat.ticket().commit({ rows: [...rows, createUserRow('second'), createAssistantRow(PADDING)] });
  assert.deepEqual(
    chat.view.rows.map(({ key, status }) => [key, status]),
    keys.map((key) => [key, 'stored']),
  );
  assert.deepEqual(getArtifactPaths(chat), ['a.ts']);
});
