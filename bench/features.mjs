// Each feature through the public API, including a read of the view. This runs in Node and in a page.
import { connect } from '../dist/backend.js';
import { statusOf } from '../dist/inspect.js';
import { lineageOf } from '../dist/lineage.js';
import {
  cloneThroughJson,
  createNonLatinTokens,
  createSessions,
  createTokens,
  createTranscript,
  createWriteRows,
} from './inputs.mjs';
import {
  assertSameResult,
  getMedian,
  measureDuration,
  measureTasks,
  sampleAlternately,
  waitForNextTask,
  waitForWrites,
} from './measure.mjs';

let lastId = 0;
export const createId = () => `id-${++lastId}`;

/** Connects a backend that never answers. A core abridges old rows only if it has a backend. */
export function connectIdleBackend(core) {
  const waitForever = () => new Promise(() => {});
  connect(core, { read: waitForever, start: waitForever, follow: waitForever, cancel: waitForever });
}

/** Opens a new conversation with these rows, and returns it with the time that the rows took. */
export async function loadHistory(core, rows) {
  const chat = core.open(createId());
  const commit = () => chat.ticket().commit({ rows, workspace: '/w' });
  return { chat, ...(await measureTasks(commit, () => chat.view.artifacts.complete)) };
}

export function startTurn(chat) {
  const streamId = createId();
  chat.draft.edit(`Go on, ${streamId}`);
  chat.send().accepted({ streamId });
  return chat.stream(streamId);
}

/** Streams an answer to a subscriber that reads the view. Returns the time for one token, and the text. */
export function streamTokens(chat, texts, readText = (view) => view.live.text) {
  const stream = startTurn(chat);
  let text;
  const unsubscribe = chat.subscribe((view) => {
    text = readText(view);
  });
  const time = measureDuration(() => {
    for (let i = 0; i < texts.length; i++) stream.push({ type: 'token', seq: i + 1, text: texts[i] });
  });
  unsubscribe();
  return { time: time / texts.length, text };
}

export const getLastRowText = (view) => view.rows.at(-1).message.content;

export function appendRows(chat, rows) {
  const { total } = chat.view.history;
  chat.ticket().commit({ rows, offset: total, total: total + rows.length });
}

const DEFAULT_CALL_COUNT = 200;

/** The median time of a call that can be repeated. `prepare` and `cleanUp` are not timed. */
export async function measureRepeatedCall(call, { prepare, cleanUp, count = DEFAULT_CALL_COUNT } = {}) {
  const times = [];
  for (let i = 0; i < 2 * count; i++) {
    const input = prepare ? prepare(i) : i;
    let result;
    const start = performance.now();
    result = call(input);
    if (result instanceof Promise) result = await result;
    if (i >= count) times.push(performance.now() - start);
    const cleaning = cleanUp?.(result);
    if (cleaning instanceof Promise) await cleaning;
    // Without the wait, the backlog of transactions would time out, and the core would treat storage as failed.
    if (i % 20 === 19) await ('document' in globalThis ? waitForWrites() : waitForNextTask());
  }
  return getMedian(times);
}

const createTokenBenchmark = (texts, readText) => (chat) => {
  const { time, text } = streamTokens(chat, texts, readText);
  assertSameResult(text, texts.join(''), 'the answer');
  return time;
};

/** Each gets a conversation of its own, and the rows that it holds. */
const FEATURES = {
  Token: createTokenBenchmark(createTokens(20_000)),
  'Token, non-Latin': createTokenBenchmark(createNonLatinTokens(20_000)),
  'Token, reading `view.rows`': createTokenBenchmark(createTokens(2000), getLastRowText),
  'Tool call, start and end'(chat) {
    const stream = startTurn(chat);
    const call = (i) => {
      const tool = { id: `t${i}`, name: 'write_file', args: { path: `new-${i % 20}.js`, content: 'x' } };
      stream.push({ ...tool, type: 'tool' });
      stream.push({ ...tool, type: 'toolDone', text: '{"bytes_written":1}' });
      return chat.view.artifacts;
    };
    return measureRepeatedCall(call, { count: 50 });
  },
  'Draft edit': (chat) =>
    measureRepeatedCall((i) => {
      chat.draft.edit(`A draft, version ${i}`);
      return chat.view.draft;
    }),
  'Attach and detach a file'(chat) {
    const file = new File(['text'], 'a.txt');
    return measureRepeatedCall(() => {
      chat.draft.attach(file);
      chat.draft.detach(file);
      return chat.view.draft;
    });
  },
  Send: (chat) =>
    measureRepeatedCall(() => [chat.send(), chat.view.rows], {
      prepare: (i) => chat.draft.edit(`Prompt ${i}`),
      cleanUp: ([send]) => send.failed(new Error('refused')),
    }),
  'End a turn with its stored rows': (chat) =>
    measureRepeatedCall(
      ({ stream, rows }) => {
        stream.push({ type: 'done' });
        appendRows(chat, rows);
        return chat.view.rows;
      },
      {
        count: 20,
        prepare() {
          const stream = startTurn(chat);
          stream.push({ type: 'token', text: 'Done.' });
          return {
            stream,
            rows: cloneThroughJson(
              chat.view.rows.slice(-2).map(({ message: { role, content } }) => ({ role, content })),
            ),
          };
        },
      },
    ),
  'Queue a message'(chat) {
    startTurn(chat);
    const submit = () => {
      chat.hold({ text: 'Next' }).submit();
      return chat.view.queue;
    };
    return measureRepeatedCall(submit, { cleanUp: ([{ id }]) => chat.outbox.discard(id) });
  },
  'Add a command row': (chat) =>
    measureRepeatedCall(() => [chat.note({ role: 'assistant', content: '/help' }, '/help'), chat.view.rows], {
      cleanUp: ([id]) => chat.removeNote(id),
    }),
  'Return to a conversation': (chat, _rows, core) =>
    measureRepeatedCall(() => core.open(chat.id).view.rows, { prepare: () => core.open('elsewhere') }),
  'Commit the newest 30 rows again': (chat, rows) =>
    measureRepeatedCall(
      (page) => {
        chat.ticket().commit({ rows: page, offset: rows.length - 30, total: rows.length });
        return chat.view.rows;
      },
      { prepare: () => cloneThroughJson(rows.slice(-30)) },
    ),
  'Commit a first page of 30 rows': (_chat, rows, core) =>
    measureRepeatedCall(
      (chat) => {
        chat.ticket().commit({ rows: rows.slice(-30), offset: rows.length - 30, total: rows.length });
        return [chat, chat.view.rows];
      },
      { prepare: () => core.open(createId()), cleanUp: ([chat]) => chat.delete() },
    ),
  'One new file call': (chat) =>
    measureRepeatedCall(
      (rows) => {
        appendRows(chat, rows);
        return chat.view.artifacts;
      },
      { count: 20, prepare: (i) => cloneThroughJson(createWriteRows(createId(), `src/part-${i}.js`)) },
    ),
  Export: (chat) => measureRepeatedCall(() => chat.export(), { count: 20 }),
  'Sidebar lineage of that many sessions'(_chat, rows, core) {
    const list = createSessions(rows.length, 0.2);
    return measureRepeatedCall(() => lineageOf(core).sidebar(list), { count: 20 });
  },
  'Classify a chain that long'(_chat, rows, core) {
    const chain = rows.map((_, i) => ({
      id: `s${i}`,
      parent_session_id: i ? `s${i - 1}` : null,
      end_reason: 'compression',
      started_at: i,
      ended_at: i + 1,
    }));
    assertSameResult(lineageOf(core).classify(chain).length, 1, 'the number of chains');
    return measureRepeatedCall(() => lineageOf(core).classify(chain), { count: 5 });
  },
};

export async function measureFeatures(createCore) {
  const core = await createCore({ profile: createId() });
  const inputs = [30, 10_000].map((count) => createTranscript('mixed', count));
  const results = [];
  for (const [name, feature] of Object.entries(FEATURES)) {
    const sides = inputs.map((rows) => async () => {
      const { chat } = await loadHistory(core, rows);
      const time = await feature(chat, rows, core);
      chat.delete();
      return time;
    });
    results.push([name, ...(await sampleAlternately(sides, { rounds: 3, warmUpRounds: 1 })).map(getMedian)]);
  }
  await core.close();
  return results;
}

/** The time to start a core from a compiled module: empty, and with 16 drafts and live answers stored. */
export async function measureStartup(createCore, module) {
  const profile = createId();
  const writer = await createCore({ module, profile });
  const ids = Array.from({ length: 16 }, createId);
  for (const id of ids) {
    streamTokens(writer.open(id), createTokens(2000));
    writer.chat(id).draft.edit(`A draft in ${id}`);
  }
  await writer.close();
  const createSampler = (name, draft) => () =>
    measureRepeatedCall(() => createCore({ module, profile: name }), {
      count: 5,
      cleanUp(core) {
        assertSameResult(core.chat(ids[0]).view.draft.text, draft, 'the restored draft');
        core.close();
      },
    });
  const stored =
    'document' in globalThis ? await createSampler(profile, `A draft in ${ids[0]}`)() : undefined;
  return [await createSampler(createId(), '')(), stored];
}

export const HISTORY_INPUTS = [
  ['mixed', 1000],
  ['mixed', 10_000],
  ['mixed', 100_000],
  ['prose', 10_000],
  ['tool-heavy', 10_000],
  ['non-Latin', 10_000],
  ['one 20 MB result', 30],
  ['one 20 MB answer', 30],
];

/** For each input: the total time, the longest task, and the module's memory after one load. */
export async function measureHistoryLoads(createCore) {
  const results = [];
  for (const [shape, count] of HISTORY_INPUTS) {
    const core = await createCore({ storage: false });
    connectIdleBackend(core);
    const rows = createTranscript(shape, count);
    const measureLoad = async () => {
      const { chat, ...times } = await loadHistory(core, rows);
      assertSameResult(chat.view.rows.length, count, 'the number of rows');
      const { memoryBytes } = statusOf(core);
      chat.delete();
      return { ...times, memoryBytes };
    };
    const { memoryBytes } = await measureLoad();
    const [runs] = await sampleAlternately([measureLoad], {
      rounds: count > 10_000 ? 3 : 9,
      warmUpRounds: count > 10_000 ? 0 : 3,
    });
    const [total, longest] = ['total', 'longest'].map((field) => getMedian(runs.map((run) => run[field])));
    results.push({ total, longest, memoryBytes });
    await core.close();
  }
  return results;
}
