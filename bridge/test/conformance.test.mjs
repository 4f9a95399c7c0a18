// Every shipped backend passes the conformance suite, and each broken one fails it. Needs `make build package`.
import assert from 'node:assert/strict';
import { readFile } from 'node:fs/promises';
import { describe, test } from 'node:test';
import { createConformanceTests } from 'turnkeep/conformance';
import { agentBackend, webuiBackend } from 'turnkeep/wire';
import { waitUntil } from './helpers.mjs';
import { startMockAgentServer } from './mock-agent-server.mjs';
import { startScriptedModel } from './scripted-model.mjs';
import { startDemoServer } from './servers/demo-server.mjs';
import { SERVER_STARTERS } from './servers/index.mjs';
import { PROTOCOLS } from './servers/protocols.mjs';

const module = await WebAssembly.compile(
  await readFile(new URL(import.meta.resolve('turnkeep/turnkeep.wasm'))),
);

function createThreadSuite(name, options = {}) {
  const { format, createBackend } = PROTOCOLS[name];
  async function setUp() {
    const server = await SERVER_STARTERS[name]({ isScripted: true, ...options });
    const rewriteHistory = async (id, { keepCount }) => server.transcripts.get(id).splice(keepCount);
    return {
      createBackend: (core) => createBackend(core, server.endpoint, { ...options, rewriteHistory }),
      takeTurn: server.takeRound,
      close: server.close,
    };
  }
  return { setUp, format, storesHistory: !!options.hasHistory, supportsRewrites: true };
}

async function setUpAgent() {
  const model = await startScriptedModel();
  const server = await startMockAgentServer(model.url, 'key');
  return {
    createBackend: (core) =>
      agentBackend(core, { url: server.url, headers: { Authorization: 'Bearer key' } }),
    async takeTurn() {
      await waitUntil(() => model.rounds.length);
      const round = model.rounds.shift();
      return {
        prompt: round.messages.at(-1).content,
        streamText: round.streamText,
        finish: () => round.finishAnswer(''),
        fail: round.refuseRequest,
      };
    },
    close() {
      model.close();
      server.close();
    },
  };
}

async function setUpDemo() {
  const { url, takeTurn, close } = await startDemoServer();
  return { createBackend: (core) => webuiBackend(core, { url }), takeTurn, close };
}

const SUITES = {
  webuiBackend: { setUp: setUpDemo, supportsRewrites: true },
  agentBackend: { setUp: setUpAgent },
};
for (const name of Object.keys(PROTOCOLS)) {
  SUITES[`${name}, stateless`] = createThreadSuite(name);
  SUITES[`${name}, with history and resume`] = createThreadSuite(name, {
    hasHistory: true,
    isResumable: true,
  });
  SUITES[`${name}, with cursor pages`] = createThreadSuite(name, { hasHistory: true, pageSize: 2 });
}
for (const [suiteName, options] of Object.entries(SUITES)) {
  describe(suiteName, () => {
    for (const { name, run } of createConformanceTests({ module, ...options })) test(name, run);
  });
}

const mapEvents = (mapEvent) => (backend) => ({
  follow: (id, link) => backend.follow(id, { ...link, push: (event) => link.push(mapEvent(event)) }),
});
const mapResults = (mapResult) => (backend) => ({
  read: async (...args) => mapResult(await backend.read(...args)),
});

/** Each fault, the case that must find it, and what that case must say. */
const FAULTS = [
  [
    'trims tokens',
    /^text arrives/,
    /live answer/,
    mapEvents((event) => ({ ...event, text: event.text?.replace(/\s+/g, ' ') })),
  ],
  [
    'replays a stream without sequence numbers',
    /followed again/,
    /live answer: expected "ABCD", got "ABABCD"/,
    (backend) => ({
      follow: (id, link) =>
        backend.follow(id, { ...link, after: 0, push: (event) => link.push({ ...event, seq: undefined }) }),
    }),
  ],
  [
    'reports a failure as a success',
    /^a failed turn/,
    /after a failure/,
    mapEvents((event) => (event.type === 'failed' ? { type: 'done' } : event)),
  ],
  ['ignores stop', /^stop ends/, /busy after stop/, () => ({ cancel: async () => {} })],
  [
    'hides its running turn',
    /^a read during/,
    /busy after the read/,
    mapResults((result) => ({ ...result, running: null })),
  ],
  [
    'omits the offset of a page',
    /^a read of a range/,
    /The rows of read/,
    mapResults(({ offset: _offset, total: _total, ...result }) => result),
  ],
  ['only pretends to rewrite', /^an edit replaces/, /The view/, () => ({ rewrite: async () => {} })],
  ['keeps nothing on its server', /^another client/, /The view/, () => ({})],
];

// A broken backend fails by a timeout, so these run at the same time.
describe('a backend fails the suite if it', { concurrency: true }, () => {
  for (const [fault, casePattern, errorPattern, breakBackend] of FAULTS) {
    test(fault, async () => {
      const options = createThreadSuite('ai-sdk');
      async function setUp() {
        const harness = await options.setUp();
        function createBackend(core) {
          const backend = harness.createBackend(core);
          return { ...backend, ...breakBackend(backend) };
        }
        return { ...harness, createBackend };
      }
      const tests = createConformanceTests({ ...options, module, setUp, storesHistory: true });
      await assert.rejects(tests.find(({ name }) => casePattern.test(name)).run(), errorPattern);
    });
  }
});
