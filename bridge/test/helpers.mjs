// Helpers for the tests of the public API. They use the built package, so run `make package` first.
import assert from 'node:assert/strict';
import { readFile } from 'node:fs/promises';
import { setImmediate as nextTask } from 'node:timers/promises';
import { createCore, TurnkeepError, textOf } from 'turnkeep';
import { connect } from 'turnkeep/backend';

const module = await WebAssembly.compile(
  await readFile(new URL(import.meta.resolve('turnkeep/turnkeep.wasm'))),
);

/** A core that is closed when the test ends. `problems` lists the codes that it has reported, and `reports` the objects. */
export async function startCore(t, options) {
  const problems = [];
  const reports = [];
  const onProblem = (problem) => {
    problems.push(problem.code);
    reports.push(problem);
  };
  const core = await createCore({ module, onProblem, ...options });
  t.after(() => core.close());
  return Object.assign(core, { problems, reports });
}

/** Conversation `a`, on screen with these rows. */
export async function openChat(t, rows = [], options = {}) {
  const core = await startCore(t, options);
  const chat = core.open('a');
  chat.ticket().commit({ rows });
  return { core, chat };
}

/** Connects a backend that never answers, so that the test commits every result itself. */
export function connectIdleBackend(core) {
  const waitForever = () => new Promise(() => {});
  connect(core, { read: waitForever, start: waitForever, follow: waitForever, cancel: waitForever });
}

/** As `openChat`, in a core that has an idle backend. */
export async function openIdleChat(t, rows = []) {
  const { core, chat } = await openChat(t, rows);
  connectIdleBackend(core);
  return { core, chat };
}

/** Conversation `a` in a new core, once it has been read through this backend. */
export async function openConnectedChat(t, backend, options = {}) {
  const core = await startCore(t, options);
  connect(core, backend);
  const chat = core.open('a');
  await waitUntil(() => chat.view.history.loaded);
  return { core, chat };
}

export const createUserRow = (content, more) => ({ role: 'user', content, ...more });
export const createAssistantRow = (content, more) => ({ role: 'assistant', content, ...more });
export const createHistory = (count, name = 'row') =>
  Array.from({ length: count }, (_, i) => (i % 2 ? createAssistantRow : createUserRow)(`${name} ${i}`));
export const createFileWriteRow = (path) =>
  createAssistantRow('', {
    tool_calls: [
      { id: `call ${path}`, function: { name: 'write_file', arguments: JSON.stringify({ path }) } },
    ],
  });
export const createFile = (name = 'a.txt') =>
  new File([`bytes of ${name}`], name, { type: 'text/plain', lastModified: 7 });

export const getRowTexts = (chat) => chat.view.rows.map((row) => textOf(row.message.content));
export const getTexts = (items) => items.map((item) => item.text);
export const getArtifactPaths = (chat) => chat.view.artifacts.items.map((item) => item.path);

/** Sends the text as a page with no backend does, and returns the accepted turn's stream. */
export function startTurn(chat, text, streamId = 'r1') {
  chat.draft.edit(text);
  chat.send().accepted({ streamId });
  return chat.stream(streamId);
}

export function submitDraft(chat, text, ...files) {
  chat.draft.edit(text);
  for (const attached of files) chat.draft.attach(attached);
  chat.hold().submit();
}

const WAIT_TIMEOUT_MS = 30_000;

export async function waitUntil(isTrue) {
  const deadline = performance.now() + WAIT_TIMEOUT_MS;
  while (!(await isTrue())) {
    assert.ok(performance.now() < deadline, `condition not met within ${WAIT_TIMEOUT_MS} ms: ${isTrue}`);
    await nextTask();
  }
}

export const matchError = (code, message) => (error) => {
  assert.ok(error instanceof TurnkeepError, `${error}`);
  assert.equal(error.code, code, error.message);
  assert.match(error.message, message);
  return true;
};
