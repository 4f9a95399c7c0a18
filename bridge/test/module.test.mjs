import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { test } from 'node:test';
import { pathToFileURL } from 'node:url';
import { bundleModule, wasmPath } from './module-fixture.mjs';

const script = await bundleModule('turnkeep.mjs');
const { loadModule } = await import(script);
const bytes = readFileSync(wasmPath);
const compiled = await WebAssembly.compile(bytes);

const getStepCount = (module) => module.step({ type: 'token' })[0].steps;
const emptyRow = {
  handle: 0,
  id: '',
  role: '',
  kind: 'text',
  at: 0,
  hidden: false,
  toolCallId: '',
  text: '',
  messageJson: '',
};

test('every kind of field comes back as it went in', async () => {
  const row = {
    ...emptyRow,
    handle: Number.MIN_SAFE_INTEGER,
    id: 'm1',
    kind: 'tool',
    at: 0.5,
    hidden: true,
    text: 'é',
  };
  const event = {
    type: 'echo',
    conversation: 'a',
    streamId: 'r1',
    text: 'hi',
    count: Number.MAX_SAFE_INTEGER,
    ratio: Number.NaN,
    flag: true,
    kind: 'reasoning',
    first: row,
    last: row,
    rows: [row, emptyRow],
    gaps: [null, row],
    grid: [[1, -2], []],
    ids: ['x', ''],
  };
  assert.deepEqual((await loadModule(compiled)).step(event), [event]);
});

test('a missing or null field is the zero value', async () => {
  const [actual] = (await loadModule(compiled)).step({
    type: 'echo',
    text: null,
    kind: null,
    first: null,
    rows: [null],
  });
  assert.deepEqual(actual, {
    type: 'echo',
    conversation: '',
    streamId: '',
    text: '',
    count: 0,
    ratio: 0,
    flag: false,
    kind: 'text',
    first: emptyRow,
    last: null,
    rows: [emptyRow],
    gaps: [],
    grid: [],
    ids: [],
  });
});

test('text comes back exactly', async () => {
  const module = await loadModule(compiled);
  const pieces = [
    '',
    'a',
    '"\\\n',
    '\0',
    '\x80',
    'é',
    '語',
    '\ufeff',
    '\ufffd',
    '\ud7ff',
    '😀',
    '\ud83d',
    '\ude00',
  ];
  for (const padding of [0, 10, 38, 70_000]) {
    for (const first of pieces) {
      const ids = pieces.flatMap((last) => [
        first + 'x'.repeat(padding) + last,
        first + last + '語'.repeat(padding),
      ]);
      assert.deepEqual(module.step({ type: 'echo', ids })[0].ids, ids);
    }
  }
});

test('a frame may end anywhere near the end of the buffer', async () => {
  for (const tail of ['abc', '語😀\ud83d']) {
    for (let length = 65_400; length < 65_540; length += 3) {
      const text = 'x'.repeat(length) + tail;
      const [actual] = (await loadModule(compiled)).step({ type: 'echo', text, count: 7, ids: [tail] });
      assert.deepEqual([actual.text, actual.count, actual.ids], [text, 7, [tail]]);
    }
  }
});

test('halves joined in Go make a pair, and other broken bytes become U+FFFD', async () => {
  const [{ text }] = (await loadModule(compiled)).step({ type: 'fail', how: 'garble' });
  assert.equal(text, 'a\ufffd😀\ufffd\ufffdb');
});

test('a wrong type names the field, and never reaches the module', async () => {
  const module = await loadModule(compiled);
  for (const [fields, message] of [
    [{ text: 5 }, 'echo.text must be a string, found number 5'],
    [{ count: 1.5 }, 'echo.count must be a whole number within 2^53, found number 1.5'],
    [{ count: 2 ** 54 }, /echo.count must be a whole number/],
    [{ ratio: 1n }, 'echo.ratio must be a number, found bigint'],
    [{ flag: 0 }, 'echo.flag must be a boolean, found number 0'],
    [{ last: [] }, 'echo.last must be an object, found array'],
    [{ rows: {} }, 'echo.rows must be an array, found object'],
    [
      { rows: [{}, { kind: 'x' }] },
      "echo.rows[1].kind must be one of 'text', 'reasoning', 'tool', found string 'x'",
    ],
    [{ text: 'x'.repeat(1e6), ids: [Symbol()] }, 'echo.ids[0] must be a string, found symbol'],
    [{ type: 'toString' }, "type must be a type of event, found string 'toString'"],
  ]) {
    assert.throws(() => module.step({ type: 'echo', ...fields }), {
      name: 'TurnkeepError',
      code: 'bad-input',
      message,
    });
  }
  assert.throws(() => module.step(null), { code: 'bad-input' });
  assert.equal(getStepCount(module), 1);
});

test('an event over the limit is refused before memory is spent on it', async () => {
  const module = await loadModule(compiled);
  const before = module.getMemoryBytes();
  const rows = Array(257).fill({ text: 'x'.repeat(1 << 20) });
  assert.throws(() => module.step({ type: 'page', rows }), { code: 'too-large', message: /256 MB/ });
  assert.equal(module.getMemoryBytes(), before);
  assert.equal(getStepCount(module), 1);
});

test('a refusal keeps the machine', async () => {
  const module = await loadModule(compiled);
  assert.throws(() => module.step({ type: 'fail', how: 'refuse' }), {
    code: 'not-now',
    message: 'the fixture refused',
  });
  assert.equal(getStepCount(module), 2);
});

for (const [how, message] of Object.entries({
  boom: /panic: boom.*\.go:\d+/s,
  exit: /exit code 3/,
  fatal: /fatal error: sync: unlock/,
  trap: /out of bounds/,
})) {
  test(`a failure (${how}) is a trap until restart`, async () => {
    const module = await loadModule(compiled);
    assert.throws(() => module.step({ type: 'fail', how }), { code: 'trap', message });
    assert.throws(() => getStepCount(module), { code: 'trap', message });
    module.restart();
    assert.equal(getStepCount(module), 1);
  });
}

test('memory stays flat under tokens and large pages', async () => {
  const module = await loadModule(compiled);
  const token = { type: 'token', conversation: 'a1', streamId: 'r1', text: 'word ' };
  const rows = Array(2000).fill({ id: 'm', text: 'x'.repeat(2000) });
  const runRounds = (rounds) => {
    for (let round = 0; round < rounds; round++) {
      assert.equal(module.step({ type: 'page', rows })[0].size, 2000);
      for (let i = 0; i < 10_000; i++) module.step(token);
    }
    return module.getMemoryBytes();
  };
  const settled = runRounds(10);
  assert.ok(runRounds(50) < settled * 1.5);
});

test('onFrame gets a copy of each frame, that of a trap included', async () => {
  const module = await loadModule(compiled);
  const frames = [];
  module.onFrame = (frame) => frames.push(frame);
  module.step({ type: 'page' });
  assert.throws(() => module.step({ type: 'fail', how: 'A' }));
  assert.deepEqual(frames, [Uint8Array.of(2, 0, 0, 0, 0), Uint8Array.of(3, 1, 0, 0, 0, 65)]);
});

test('loads from every kind of source, and says what is wrong with a bad one', async (t) => {
  const server = createServer((request, response) => {
    response.writeHead(request.url === '/gone' ? 404 : 200, { 'content-type': 'text/html' });
    response.end(request.url === '/good' ? bytes : '<!doctype html>');
  }).listen(0, '127.0.0.1');
  t.after(() => server.close());
  await once(server, 'listening');
  const origin = `http://127.0.0.1:${server.address().port}`;
  const file = pathToFileURL(wasmPath);
  for (const source of [undefined, wasmPath, file, file.href, bytes, new Response(bytes), `${origin}/good`]) {
    assert.equal(getStepCount(await loadModule(source)), 1);
  }
  await assert.rejects(loadModule(`${origin}/gone`), { code: 'load', message: /\/gone.*HTTP 404/ });
  await assert.rejects(loadModule(`${origin}/login`), {
    code: 'load',
    message: /\/login.*magic word/,
  });
  await assert.rejects(loadModule(`${wasmPath}.gone`), { code: 'load', message: /ENOENT/ });
  await assert.rejects(loadModule(new Uint8Array(8)), { code: 'load', message: /magic word/ });
});

test('a module of another schema is refused', async () => {
  const other = await import(await bundleModule('other.mjs', { fixtureSchema: false }));
  await assert.rejects(other.loadModule(compiled), {
    code: 'version',
    message: /has schema \w{16}.*needs \w{16}/,
  });
});

test('a process gains no globals, and ends by itself', () => {
  const program = `
    const before = new Set(Reflect.ownKeys(globalThis));
    const module = await (await import(${JSON.stringify(script)})).loadModule();
    for (let i = 0; i < 200_000; i++) module.step({ type: 'token' });
    console.log(JSON.stringify(Object.getOwnPropertyNames(globalThis).filter((name) => !before.has(name))));`;
  const options = { encoding: 'utf8', timeout: 60_000 };
  assert.equal(execFileSync(process.execPath, ['--input-type=module', '-e', program], options), '[]\n');
});
