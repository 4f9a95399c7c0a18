// The calls that need a backend: rewrites, answers to questions, text boxes and the task list. This runs in Node.
import { connect } from '../dist/backend.js';
import { createId, loadHistory, measureRepeatedCall, startTurn } from './features.mjs';
import { createTranscript } from './inputs.mjs';
import { assertSameResult, measureMedians, waitForNextTask } from './measure.mjs';

/** A server that refuses every rewrite, so that the same call can be repeated. */
const createBackend = (rows) => ({
  async read(_id, { limit, before }) {
    const end = before || rows.length;
    const offset = limit ? Math.max(end - limit, 0) : 0;
    return { rows: rows.slice(offset, end), offset, total: rows.length, running: null };
  },
  start: () => new Promise(() => {}),
  follow: () => () => {},
  cancel: async () => {},
  respond: async () => {},
  rewrite: () => Promise.reject(Object.assign(new Error('refused'), { status: 400 })),
});

const getLastPromptKey = (chat) => chat.view.rows.findLast(({ message }) => message.role === 'user').key;

/** Times the synchronous part of a rewrite that is aimed at the last prompt. */
const createRewriteBenchmark = (rewrite) => (chat) => {
  const key = getLastPromptKey(chat);
  return measureRepeatedCall(() => [rewrite(chat, key), chat.view.rewrite], {
    count: 20,
    async cleanUp([ended]) {
      assertSameResult((await ended).error, 'refused', "the rewrite's error");
      for (const { id } of chat.view.unsent) chat.outbox.discard(id);
      chat.draft.edit('');
      await waitForNextTask();
    },
  });
};

const ACTIONS = {
  Undo: createRewriteBenchmark((chat, key) => chat.undo(key)),
  Retry: createRewriteBenchmark((chat, key) => chat.retry(key)),
  'Edit a prompt': createRewriteBenchmark((chat, key) => chat.editPrompt(key, 'Another prompt')),
  Regenerate: createRewriteBenchmark((chat, key) => chat.regenerate(key)),
  Fork: createRewriteBenchmark((chat, key) => chat.fork(key)),
  Clear: createRewriteBenchmark((chat, key) => chat.clear(key)),
  'Answer a question': (chat) =>
    measureRepeatedCall((id) => [chat.respond(id, 'Yes'), chat.view.interactions], {
      count: 50,
      prepare() {
        const id = createId();
        chat.ticket('background').commit({ questions: [{ id, text: 'Go on?' }] });
        return id;
      },
      cleanUp: ([answered]) => answered,
    }),
  'Edit and close a text box'(chat) {
    const key = getLastPromptKey(chat);
    return measureRepeatedCall((i) => {
      chat.inputs.edit(key, `A prompt, version ${i}`);
      chat.inputs.close(key);
      return chat.view.inputs;
    });
  },
  'Update the task list'(chat) {
    const stream = startTurn(chat);
    return measureRepeatedCall((i) => {
      stream.push({ type: 'todos', todos: [{ content: `Step ${i}`, status: 'pending' }] });
      return chat.view.todos;
    });
  },
};

/** Returns each call's name, and its cost with 30 and with 10,000 rows. */
export async function measureActions(createCore) {
  const inputs = [30, 10_000].map((count) => createTranscript('mixed', count));
  const core = await createCore();
  const results = [];
  for (const [name, action] of Object.entries(ACTIONS)) {
    const sides = inputs.map((rows) => async () => {
      connect(core, createBackend(rows));
      const { chat } = await loadHistory(core, rows);
      await waitForNextTask();
      const time = await action(chat);
      chat.delete();
      return time;
    });
    results.push([name, ...(await measureMedians(sides, { rounds: 5, warmUpRounds: 4 }))]);
  }
  await core.close();
  return results;
}
