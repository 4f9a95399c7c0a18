// Seeded inputs. Each goes through JSON, so that its strings and objects are laid out as a response's are.

export function createRandom(seed) {
  let state = Math.imul(seed + 1, 0x9e3779b1);
  const getNextFraction = () => {
    state = (Math.imul(state, 1664525) + 1013904223) >>> 0;
    return state / 2 ** 32;
  };
  const nextInt = (limit) => Math.floor(getNextFraction() * limit);
  return {
    nextInt,
    nextBoolean: (probability) => getNextFraction() < probability,
    pickItem: (list) => list[nextInt(list.length)],
  };
}

const ENGLISH = 'the request fails when a "cached" token is reused, so we should check `load()` first.\n';
const CODE = 'const rows = await load("a1", { limit: 30 }); if (!rows.length) return `none`;\n';
const JAPANESE =
  'キャッシュした トークンを 再利用すると 失敗します。 まず проверим загрузку 😀 を 確認します。\n';

export const cloneThroughJson = (value) => JSON.parse(JSON.stringify(value));

function createTextGenerator(random, source) {
  const words = source.split(' ');
  const pool = Array.from({ length: 4000 }, () => random.pickItem(words)).join(' ');
  return (length) => {
    const start = random.nextInt(pool.length);
    const text = pool.repeat(Math.ceil(length / pool.length) + 1).slice(start, start + length);
    return text.toWellFormed();
  };
}

export const createToolRows = (id, name, args, result) => [
  {
    role: 'assistant',
    content: '',
    tool_calls: [{ id, type: 'function', function: { name, arguments: JSON.stringify(args) } }],
  },
  { role: 'tool', tool_call_id: id, content: JSON.stringify(result) },
];

export const createWriteRows = (id, path, content = 'text') =>
  createToolRows(id, 'write_file', { path, content }, { bytes_written: content.length });

/** Stock Hermes WebUI lists at most 50 files, and both sides must give the same list. */
const FILE_COUNT = 40;

function createTurns(count, { prose, code = CODE, callCount, scale = 1 }) {
  const random = createRandom(count);
  const [createProse, createCode] = [createTextGenerator(random, prose), createTextGenerator(random, code)];
  const pickSize = (mean) => Math.floor((scale * mean) / 2 + random.nextInt(scale * mean));
  const pickPath = () => `src/part-${random.nextInt(FILE_COUNT)}.js`;
  const rows = [];
  while (rows.length < count) {
    rows.push({ role: 'user', content: createProse(pickSize(200)) });
    for (let remainingCalls = callCount; remainingCalls > 0; remainingCalls--) {
      const id = `call_${rows.length}`;
      rows.push(
        ...(remainingCalls % 2
          ? createWriteRows(id, pickPath(), createCode(pickSize(3000)))
          : createToolRows(id, 'read_file', { path: pickPath() }, { content: createCode(pickSize(3000)) })),
      );
    }
    const diff = random.nextBoolean(0.05) ? `\n\`\`\`diff\n+++ b/${pickPath()}\n@@\n+x\n\`\`\`\n` : '';
    rows.push({ role: 'assistant', content: createProse(pickSize(callCount ? 1500 : 2700)) + diff });
  }
  return rows.slice(0, count).map((row, index) => ({ ...row, timestamp: 1.7e9 + index }));
}

/** Transcripts by shape. 10,000 rows of any of the first four are about 15 MB of UTF-8. */
const SHAPES = {
  mixed: (count) => createTurns(count, { prose: ENGLISH, callCount: 2 }),
  prose: (count) => createTurns(count, { prose: ENGLISH, callCount: 0 }),
  'tool-heavy': (count) => createTurns(count, { prose: ENGLISH, callCount: 24, scale: 0.85 }),
  'non-Latin': (count) => createTurns(count, { prose: JAPANESE, code: JAPANESE, callCount: 2, scale: 0.42 }),
  'one 20 MB result': (count) => [
    ...SHAPES.mixed(count - 2),
    ...createToolRows(
      'huge',
      'terminal',
      { command: 'cat log' },
      { output: createTextGenerator(createRandom(1), CODE)(20e6) },
    ),
  ],
  'one 20 MB answer': (count) => [
    ...SHAPES.mixed(count - 1),
    { role: 'assistant', content: createTextGenerator(createRandom(1), ENGLISH)(20e6) },
  ],
};

export const createTranscript = (shape, count) => cloneThroughJson(SHAPES[shape](count));

export function createTokens(count, source = ENGLISH) {
  const random = createRandom(count);
  const words = source.replaceAll('`', '').split(' ');
  return cloneThroughJson(
    Array.from({ length: count }, (_, i) => random.pickItem(words) + (i % 80 === 79 ? '\n\n' : ' ')),
  );
}

export const createNonLatinTokens = (count) => createTokens(count, JAPANESE);

/** A session list in which `linkedFraction` of the conversations have continuations, a fork or subagents. */
export function createSessions(count, linkedFraction) {
  const random = createRandom(count);
  const rows = [];
  const addSession = (fields) => {
    const id = (random.nextInt(2 ** 24) * 2 ** 24 + rows.length).toString(16);
    const timestamp = 1.7e9 + random.nextInt(1e7);
    const row = {
      session_id: id,
      title: `Chat ${id}`,
      message_count: 4,
      updated_at: timestamp,
      last_message_at: timestamp,
    };
    rows.push({ ...row, profile: 'default', pinned: false, archived: false, ...fields });
    return rows.at(-1);
  };
  while (rows.length < count) {
    const root = addSession();
    const parentFields = { parent_session_id: root.session_id };
    const kind = random.nextBoolean(linkedFraction)
      ? random.pickItem(['chain', 'chain', 'fork', 'agents', 'agents'])
      : '';
    if (kind === 'fork') addSession({ ...parentFields, session_source: 'fork' });
    for (let n = 1 + random.nextInt(3), parent = root; kind === 'chain' && n > 0; n--) {
      parent.pre_compression_snapshot = true;
      parent = addSession({
        parent_session_id: parent.session_id,
        _lineage_root_id: root.session_id,
        _compression_segment_count: (parent._compression_segment_count ?? 1) + 1,
      });
    }
    for (let n = 1 + random.nextInt(3); kind === 'agents' && n > 0; n--) {
      addSession({
        ...parentFields,
        relationship_type: 'child_session',
        session_source: 'other',
        raw_source: 'subagent',
      });
    }
  }
  return cloneThroughJson(rows.slice(0, count).sort((a, b) => b.last_message_at - a.last_message_at));
}
