import assert from 'node:assert/strict';
import { test } from 'node:test';
import { connect } from 'turnkeep/backend';
import {
  anthropicFormat,
  createLangChainFormat,
  hermesFormat,
  langChainFormat,
  openAiChatFormat,
  openAiResponsesFormat,
} from 'turnkeep/formats';
import { FIXTURES } from './format-fixtures.mjs';
import { createHistory, matchError, openChat, openIdleChat, startCore, startTurn } from './helpers.mjs';

const LONG_TEXT = 'x'.repeat(5000);
const DIFF = '```diff\n--- a/a.ts\n+++ b/a.ts\n@@ -1 +1 @@\n-x\n+y\n```';

const getMessages = (chat) => chat.view.rows.map((row) => row.message);
const listArtifacts = (chat) => chat.view.artifacts.items.map(({ path, status }) => `${path} ${status}`);

for (const [name, { format, createPrompt, createAnswer, createExchange, readText }] of Object.entries(
  FIXTURES,
)) {
  test(`${name}: a turn shows in the host's shape, and its stored copy replaces it`, async (t) => {
    const { chat } = await openChat(t, [], { format });
    const stream = startTurn(chat, 'hi');
    stream.push({ type: 'token', seq: 1, text: 'A' });
    assert.deepEqual(getMessages(chat).map(readText), ['hi', 'A']);
    const keys = chat.view.rows.map((row) => row.key);

    stream.push({ type: 'done', seq: 2 });
    const rows = [createPrompt('hi'), createAnswer('A')];
    chat.ticket().commit({ rows });
    assert.deepEqual(
      chat.view.rows.map(({ key, status }) => [key, status]),
      keys.map((key) => [key, 'stored']),
    );
    for (const [index, message] of getMessages(chat).entries()) assert.equal(message, rows[index]);
  });

  test(`${name}: only the calls that changed a file list it as changed`, async (t) => {
    const calls = [
      ['Write', { file_path: 'write.ts', content: LONG_TEXT }, 'File created successfully'],
      ['edit', { filePath: 'edit.ts', oldString: 'x', newString: 'y' }, 'Edit applied successfully.'],
      ['mcp__filesystem__write_file', { path: 'mcp.ts', content: 'x' }, 'Successfully wrote to mcp.ts'],
      ['edit_file', { path: 'a.ts', edits: [{ oldText: LONG_TEXT }], dryRun: true }, DIFF],
      ['write_file', { path: 'exit.ts' }, JSON.stringify({ output: LONG_TEXT, metadata: { exit_code: 1 } })],
      ['write_file', { path: 'late.ts' }, JSON.stringify({ content: [{ text: LONG_TEXT }], isError: true })],
    ].map(([toolName, args, result], index) => ({ id: `c${index}`, name: toolName, args, result }));
    const { chat } = await openChat(t, [createPrompt(DIFF), ...createExchange(calls), createAnswer('Done')], {
      format,
    });
    assert.deepEqual(listArtifacts(chat), [
      'write.ts changed',
      'edit.ts changed',
      'mcp.ts changed',
      'exit.ts failed',
      'late.ts failed',
    ]);
  });
}

const FOREIGN_MESSAGES = {
  uiMessage: { id: 'm', role: 'user', parts: [{ type: 'text', text: 'hi' }] },
  agUi: { id: 'm', role: 'tool', toolCallId: 'c', content: 'ok' },
  langChain: { type: 'human', content: 'hi' },
  responses: { type: 'function_call', call_id: 'c', name: 'ls', arguments: '{}' },
  custom: { speaker: 'me', words: 'hi' },
  customRole: { role: 'human', content: 'hi' },
};

test('a message of another format is refused by its index, and changes nothing', async (t) => {
  for (const [format, ownName] of [
    [undefined],
    [openAiChatFormat],
    [anthropicFormat],
    [openAiResponsesFormat, 'responses'],
    [langChainFormat, 'langChain'],
  ]) {
    const { chat } = await openChat(t, [], { format });
    const prompt = format?.createPrompt({ id: 'p', text: 'hi', attachments: [] }) ?? null;
    for (const [name, message] of Object.entries(FOREIGN_MESSAGES)) {
      if (name === ownName) continue;
      const commit = () => chat.ticket().commit({ rows: [prompt, message] });
      assert.throws(
        commit,
        matchError('bad-input', /^rows\[1\] .* option format/),
        `${format?.name} ${name}`,
      );
    }
    assert.deepEqual(chat.view.rows, []);
    const push = () => startTurn(chat, 'hi').push({ type: 'done', messages: [FOREIGN_MESSAGES.custom] });
    assert.throws(push, matchError('bad-input', /^messages\[0\] /));
  }
});

test('the Hermes format refuses no message', async (t) => {
  const rows = Object.values(FOREIGN_MESSAGES);
  assert.deepEqual(getMessages((await openChat(t, rows, { format: hermesFormat })).chat), rows);
});

test("a format's own error is the cause of the refusal", async (t) => {
  const format = { ...openAiChatFormat, readMessage: (message) => ({ role: message.author.role }) };
  const { chat } = await openChat(t, [], { format });
  assert.throws(
    () => chat.ticket().commit({ rows: [{}] }),
    (error) => error.code === 'bad-input' && error.cause instanceof TypeError,
  );
  await assert.rejects(startCore(t, { format: 'anthropic' }), matchError('bad-input', /needs a readMessage/));
});

test("an answer's message is made only when the rows are read, once for each change", async (t) => {
  const createAnswer = t.mock.fn(openAiResponsesFormat.createAnswer);
  const { chat } = await openChat(t, [], { format: { ...openAiResponsesFormat, createAnswer } });
  chat.subscribe((view) => view.live?.text);
  const stream = startTurn(chat, 'hi');
  for (const text of 'abc') stream.push({ type: 'token', text });
  assert.equal(createAnswer.mock.callCount(), 0);
  const [, live] = chat.view.rows;
  chat.note({ role: 'system', content: 'A note' });
  assert.equal(chat.view.rows[1], live);
  assert.equal(createAnswer.mock.callCount(), 1);
  stream.push({ type: 'stopped' });
  assert.deepEqual([live.message.status, chat.view.rows[1].message.status], ['in_progress', 'completed']);
});

test('a gap is an empty message of the format, and a newer copy replaces a message whole', async (t) => {
  const { chat } = await openChat(t, [], { format: openAiChatFormat });
  const rows = createHistory(6);
  chat.ticket().commit({ rows: [{ ...rows[0], name: 'me' }], offset: 0, total: 6 });
  chat.ticket().commit({ rows: rows.slice(4), offset: 4, total: 6 });
  chat.ticket().commit({ rows: rows.slice(0, 1), offset: 0, total: 6 });
  assert.deepEqual(getMessages(chat), [rows[0], { role: 'assistant', content: '' }, ...rows.slice(4)]);
});

test('a stored answer shows the ending that its result gives', async (t) => {
  const { chat } = await openIdleChat(t);
  chat
    .ticket()
    .commit({ rows: createHistory(2), endings: [undefined, { ending: 'failed', error: 'Cut off' }] });
  assert.deepEqual(
    chat.view.rows.map(({ ending, error }) => [ending, error]),
    [
      [undefined, undefined],
      ['failed', 'Cut off'],
    ],
  );
});

test('calls that the API runs itself are evidence', async (t) => {
  const createPatchItems = (type, path, status) => [
    { type: 'apply_patch_call', call_id: path, status: 'completed', operation: { type, path, diff: '@@' } },
    { type: 'apply_patch_call_output', call_id: path, status },
  ];
  const items = [
    ...createPatchItems('update_file', 'a.ts', 'completed'),
    ...createPatchItems('delete_file', 'b.ts', 'completed'),
    ...createPatchItems('create_file', 'c.ts', 'failed'),
    { type: 'mcp_call', id: 'm', name: 'write_file', arguments: '{"path":"d.ts"}', error: 'denied' },
  ];
  const responses = await openChat(t, items, { format: openAiResponsesFormat });
  assert.deepEqual(listArtifacts(responses.chat), [
    'a.ts changed',
    'b.ts deleted',
    'c.ts failed',
    'd.ts failed',
  ]);

  const content = [
    { type: 'mcp_tool_use', id: 'm', name: 'write_file', server_name: 'files', input: { path: 'e.ts' } },
    { type: 'mcp_tool_result', tool_use_id: 'm', is_error: false, content: [{ type: 'text', text: 'ok' }] },
  ];
  const anthropic = await openChat(t, [{ role: 'assistant', content }], { format: anthropicFormat });
  assert.deepEqual(listArtifacts(anthropic.chat), ['e.ts changed']);
});

test("local LangChain rows take the host's form", async (t) => {
  const format = createLangChainFormat(({ type, ...data }) => ({ type, data }));
  const { chat } = await openChat(t, [], { format });
  startTurn(chat, 'hi').push({ type: 'tool', id: 'c', name: 'ls', args: { path: '.' } });
  const [prompt, answer] = getMessages(chat);
  assert.equal(prompt.data.content, 'hi');
  assert.deepEqual(answer.data.tool_calls, [{ id: 'c', name: 'ls', args: { path: '.' } }]);
});

test('a backend that names a format refuses a core without one', async (t) => {
  const doNothing = async () => {};
  const backend = {
    format: anthropicFormat,
    read: doNothing,
    start: doNothing,
    follow: doNothing,
    cancel: doNothing,
  };
  const core = await startCore(t);
  assert.throws(() => connect(core, backend), matchError('bad-input', /format 'anthropic'/));
});
