// The whole cost of each feature at a usual size and at ten times that size, in Node. A linear cost grows tenfold.
import { appendRows, connectIdleBackend, createId, loadHistory, startTurn } from './features.mjs';
import { createTokens, createTranscript, createWriteRows } from './inputs.mjs';
import { assertSameResult, measureMedians, waitForNextTask } from './measure.mjs';

function repeatCall(count, call) {
  for (let i = 0; i < count; i++) call(i);
}

function pushToolCall(stream, id, path) {
  const tool = { id, name: 'write_file', args: { path, content: 'x' } };
  stream.push({ ...tool, type: 'tool' });
  stream.push({ ...tool, type: 'toolDone', text: '{"bytes_written":1}' });
}

/** Each has its usual size, and a function that does the work and returns the size that the view then shows. */
const FEATURES = {
  'Files attached to a draft': [
    100,
    (chat, count) => {
      repeatCall(count, (i) => chat.draft.attach(new File(['text'], `${i}.txt`)));
      return chat.view.draft.files.length;
    },
  ],
  'Conversations with a draft': [
    1000,
    (_chat, count, core) => {
      repeatCall(count, (i) => core.chat(`draft ${i}`).draft.edit('A draft'));
      return Array.from({ length: count }, (_, i) => core.chat(`draft ${i}`)).filter(
        ({ view }) => view.draft.text,
      ).length;
    },
  ],
  'Queued messages': [
    100,
    (chat, count) => {
      startTurn(chat);
      repeatCall(count, (i) => chat.hold({ text: `Next ${i}` }).submit());
      return chat.view.queue.length;
    },
  ],
  'Unsent messages': [
    100,
    (chat, count) => {
      chat.draft.edit('A newer draft');
      repeatCall(count, (i) => chat.hold({ text: `Refused ${i}` }).failed(new Error('refused')));
      return chat.view.unsent.length;
    },
  ],
  'Changed files, a row at a time': [
    500,
    (chat, count) => {
      repeatCall(count, (i) => appendRows(chat, createWriteRows(`c${i}`, `src/${i}.js`)));
      return chat.view.artifacts.items.length;
    },
  ],
  'Changes to one file, a row at a time': [
    500,
    (chat, count) => {
      repeatCall(count, (i) => appendRows(chat, createWriteRows(`c${i}`, 'src/a.js')));
      return chat.view.artifacts.items[0].rows.length;
    },
  ],
  'Tool calls in a turn': [
    500,
    (chat, count) => {
      const stream = startTurn(chat);
      repeatCall(count, (i) => pushToolCall(stream, `c${i}`, `src/${i % 40}.js`));
      return chat.view.live.segments.length;
    },
  ],
  'Tool calls in a turn, each to a new file': [
    500,
    (chat, count) => {
      const stream = startTurn(chat);
      repeatCall(count, (i) => pushToolCall(stream, `c${i}`, `src/${i}.js`));
      return chat.view.artifacts.items.length;
    },
  ],
  'Parts in an answer': [
    200,
    (chat, count) => {
      const stream = startTurn(chat);
      repeatCall(count, (i) =>
        stream.push({ type: 'part', name: 'source-url', id: `s${i}`, args: { url: '/' } }),
      );
      return chat.view.live.segments.length;
    },
  ],
  'Tokens in an answer': [
    4000,
    (chat, count) => {
      const stream = startTurn(chat);
      for (const text of createTokens(count)) stream.push({ type: 'token', text: `${text}\0` });
      return chat.view.live.text.split('\0').length - 1;
    },
  ],
  'Keystrokes in a draft': [
    500,
    (chat, count) => {
      repeatCall(count, (i) => chat.draft.edit('x'.repeat(i + 1)));
      return chat.view.draft.text.length;
    },
  ],
  Turns: [
    100,
    (chat, count) => {
      repeatCall(count, (i) => {
        const [content, streamId] = [`Prompt ${i}`, createId()];
        chat.draft.edit(content);
        chat.send().accepted({ streamId });
        const stream = chat.stream(streamId);
        stream.push({ type: 'token', text: 'Done.' });
        stream.push({ type: 'done' });
        appendRows(chat, [
          { role: 'user', content },
          { role: 'assistant', content: 'Done.' },
        ]);
      });
      return chat.view.rows.length / 2;
    },
  ],
  'Command rows': [
    20,
    (chat, count) => {
      repeatCall(count, () => chat.note({ role: 'assistant', content: '/help' }, '/help'));
      return chat.view.rows.length;
    },
  ],
  'Approvals in a read': [
    100,
    (chat, count) => {
      startTurn(chat);
      chat.ticket().commit({ approvals: Array.from({ length: count }, (_, i) => ({ id: `a${i}` })) });
      return chat.view.interactions.length;
    },
  ],
  'Pages of 30 rows by cursor': [
    20,
    (chat, count) => {
      const rows = createTranscript('prose', 30);
      repeatCall(count, (i) => {
        const page = rows.map((row) => ({ ...row, id: createId() }));
        chat.ticket().commit({ rows: page, cursor: i ? `${i}` : undefined, olderCursor: `${i + 1}` });
      });
      return chat.view.history.total / 30;
    },
  ],
};

/** The time includes the saves that follow. A subscriber makes each change build a view. */
async function measureFeature(createCore, name, count) {
  const core = await createCore();
  connectIdleBackend(core);
  const { chat } = await loadHistory(core, []);
  chat.subscribe(() => {});
  const start = performance.now();
  assertSameResult(FEATURES[name][1](chat, count, core), count, name);
  await core.close();
  const time = performance.now() - start;
  await waitForNextTask();
  return time;
}

/** Returns a row for each feature: its name with both sizes, and the time at each. */
export async function measureScaling(createCore) {
  const results = [];
  for (const [name, [count]] of Object.entries(FEATURES)) {
    const counts = [count, 10 * count];
    const sides = counts.map((each) => () => measureFeature(createCore, name, each));
    const label = `${name}: ${counts.map((each) => each.toLocaleString('en')).join(' and ')}`;
    results.push([label, ...(await measureMedians(sides, { rounds: 3, warmUpRounds: 1 }))]);
  }
  return results;
}
