import { createRandom } from '../../bench/inputs.mjs';
import { createCore } from '../../dist/turnkeep.js';
import { rowsOf } from '../../dist/wire.js';
import { expect, test } from '../support/backend.ts';
import { hermesUrl } from '../support/settings.ts';

const WORKSPACE = '/home/me/app';
const TRANSCRIPTS = 500;
// Upstream lists the first 50 files, and a step names up to four.
const STEPS = 12;

const names = [
  'a.js',
  'src/b.ts',
  'docs/read me.md',
  'src/é.css',
  '文書/計画.txt',
  'deep/er/c.d.go',
  '.env.local',
];

const spellings = [
  (path) => path,
  (path) => `./${path}`,
  (path) => `${WORKSPACE}/${path}`,
  (path) => `../app/${path}`,
  (path) => path.replaceAll('/', '\\'),
  (path) => `"${path}"`,
  (path) => ` ${path}\n`,
];

const results = [
  { bytes_written: 4 },
  { success: true },
  { error: 'Permission denied' },
  'ok',
  'Error: no match',
];

const fence = (language, ...lines) =>
  `\`\`\`${language}\n${lines.join('\n')}\n@@ -1 +1 @@\n-old\n+new\n\`\`\``;

/** A transcript, the files that it touches, and the file that each spelling in it stands for. */
function generate(seed) {
  const { pickItem, nextBoolean } = createRandom(seed);
  const rows = [];
  const toolCalls = [];
  const files = new Set();
  /** Null marks a name that upstream lists although no such file was touched. See docs/artifacts.md. */
  const meanings = new Map([['/dev/null', null]]);

  function touched(spell = pickItem(spellings)) {
    const path = pickItem(names);
    files.add(path);
    meanings.set(spell(path), path);
    return spell(path);
  }
  const plain = () => touched((path) => path);
  function decoy(path) {
    meanings.set(path, null);
    return path;
  }

  function call(tool, args, outcome = pickItem(results)) {
    const id = `call-${rows.length}`;
    const name = nextBoolean(0.2) ? `functions.${tool}` : tool;
    const result = typeof outcome === 'string' ? outcome : JSON.stringify(outcome);
    const answer = { role: 'tool', tool_call_id: id, content: result };
    const assistant = (fields) => ({ role: 'assistant', content: '', ...fields });
    pickItem([
      () =>
        rows.push(
          assistant({ tool_calls: [{ id, function: { name, arguments: JSON.stringify(args) } }] }),
          answer,
        ),
      () => rows.push(assistant({ tool_calls: [{ id, name, arguments: args }] }), answer),
      () => rows.push(assistant({ tool_calls: [{ name, args, result }] })),
      () => rows.push(assistant({ tool_calls: [{ name, input: args, output: result }] })),
      () => rows.push(assistant({ content: [{ type: 'tool_use', id, name, input: args }] }), answer),
      () => toolCalls.push({ name, args, snippet: result, assistant_msg_idx: rows.push(assistant()) - 1 }),
    ])();
  }
  const say = (text, role = 'assistant') => rows.push({ role, content: `See \`this\`:\n${text}\nDone.` });
  const diff = (path = plain()) =>
    fence(pickItem(['diff', 'patch', 'DIFF']), `--- a/${path}`, `+++ b/${path}`);

  const steps = [
    () =>
      call(pickItem(['write_file', 'create_file', 'mcp_filesystem_write_file']), {
        path: touched(),
        content: 'x',
      }),
    () => call('write_file', { content: '{"path": "no.js"}', file_path: touched() }),
    () => call(pickItem(['patch', 'edit_file']), { path: touched(), old_string: 'a', new_string: 'b' }),
    () => call('edit_file', { paths: [touched(), touched()] }),
    () => call('edit_file', { source: touched(), destination: touched() }),
    () => call('mcp_filesystem_edit_file', { edits: [{ path: touched() }, { path: touched() }] }),
    () => call('mcp_filesystem_edit_file', { path: decoy('tried.js'), dryRun: true }, 'ok'),
    () => call('write_file', { path: 'node_modules/x/index.js', content: 'x' }),
    () => call('read_file', { path: 'only-read.js' }, { content: 'text' }),
    () => call('terminal', { command: 'git diff' }, diff()),
    () => say(diff()),
    () => say(diff(decoy('pasted.js')), 'user'),
    () => say(`${diff()}\nand\n${diff()}`),
    () => say(fence('diff', '--- /dev/null', `+++ b/${plain()}`)),
    () => say(fence('diff', `+++ ${plain()}\t2027-01-01`)),
    () => say(fence('js', '--- a/not-a-diff.js')),
    () => {
      const path = plain();
      say(fence('diff', `--- ${decoy(`${path}.orig`)}`, `+++ ${path}`));
    },
  ];
  for (let i = 0; i < STEPS; i++) pickItem(steps)();
  return { rows, toolCalls, files, meanings };
}

test('the artifact list misses nothing that stock rightly finds', { tag: '@hermes-only' }, async ({
  page,
  hasTurnkeep,
}) => {
  test.skip(!hasTurnkeep, 'One run compares both sides.');
  const cases = Array.from({ length: TRANSCRIPTS }, (_, seed) => generate(seed));
  await page.goto(hermesUrl);
  const stock = await page.evaluate(
    (all) =>
      all.map(({ rows, toolCalls, spelled }) => {
        Object.assign(S, { messages: rows, toolCalls });
        const spellingOf = new Map(spelled.map((spelling) => [_normalizeArtifactPath(spelling), spelling]));
        return collectSessionArtifacts().map(({ path }) => spellingOf.get(path) ?? path);
      }),
    cases.map(({ rows, toolCalls, meanings }) => ({ rows, toolCalls, spelled: [...meanings.keys()] })),
  );

  const core = await createCore();
  let compared = 0;
  for (const [seed, { rows, toolCalls, files, meanings }] of cases.entries()) {
    const chat = core.open(`seed-${seed}`);
    chat.ticket().commit(rowsOf({ messages: rows, tool_calls: toolCalls, workspace: WORKSPACE }));
    const listed = chat.view.artifacts.items.map(({ path }) => path);
    const rightlyFound = stock[seed]
      .map((spelling) => (meanings.has(spelling) ? meanings.get(spelling) : spelling))
      .filter((path) => path !== null);
    compared += rightlyFound.length;
    expect(
      rightlyFound.filter((path) => !listed.includes(path)),
      `missed, seed ${seed}`,
    ).toEqual([]);
    expect(listed.toSorted(), `listed, seed ${seed}`).toEqual([...files].sort());
  }
  await core.close();
  expect(compared).toBeGreaterThan(5 * TRANSCRIPTS);
});
