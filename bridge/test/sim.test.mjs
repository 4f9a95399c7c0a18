// Runs the simulator's schedules through the real module, and compares each reply with native Go's.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { test } from 'node:test';
import { fileURLToPath, pathToFileURL } from 'node:url';
import { build } from 'esbuild';

const SCHEDULE_COUNT = 200;
const root = fileURLToPath(new URL('../..', import.meta.url));

test('the module answers every frame as native Go does', async (t) => {
  const outputDirectory = mkdtempSync(join(tmpdir(), 'turnkeep-sim-'));
  t.after(() => rmSync(outputDirectory, { recursive: true }));
  const outfile = join(outputDirectory, 'instance.mjs');
  const command = ['run', './bridge/cmd/simframes', String(SCHEDULE_COUNT)];
  const framesJson = execFileSync('go', command, { cwd: root, encoding: 'utf8', maxBuffer: 2 ** 28 });
  const entryPoints = [join(root, 'bridge/src/module/instance.ts')];
  await build({ entryPoints, bundle: true, format: 'esm', outfile, logLevel: 'error' });
  const { instantiate } = await import(pathToFileURL(outfile));
  const compiled = await WebAssembly.compile(readFileSync(join(root, 'dist/turnkeep.wasm')));
  const { schema, pages } = JSON.parse(framesJson);

  assert.equal(new Set(pages.map((page) => page.seed)).size, SCHEDULE_COUNT);
  let frameCount = 0;
  for (const { seed, events, replies } of pages) {
    const instance = instantiate(compiled, schema);
    events.forEach((event, i) => {
      const request = Buffer.from(event, 'base64');
      const native = Buffer.from(replies[i], 'base64');
      if (request.length > instance.frame.bytes.length) instance.reserve(request.length);
      instance.frame.bytes.set(request);
      const offset = instance.step(request.length);
      // A reply states its own counts and lengths, so an equal prefix means an equal reply.
      const reply = instance.memory.bytes.subarray(offset, offset + native.length);
      assert.ok(native.equals(reply), `seed ${seed}, frame ${i}: the module's reply differs`);
      frameCount++;
    });
  }
  t.diagnostic(`${frameCount} frames in ${pages.length} pages`);
});
