// Checks the module as shipped. Requires `make package`.
import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { test } from 'node:test';
import { fileURLToPath } from 'node:url';
import { build } from 'esbuild';

const { outputFiles } = await build({
  entryPoints: [fileURLToPath(new URL('../bridge/src/module/go-runtime.ts', import.meta.url))],
  bundle: true,
  format: 'esm',
  write: false,
});
const { runGoModule } = await import(`data:text/javascript,${encodeURIComponent(outputFiles[0].text)}`);

test('the traceback of a trap has files and line numbers', () => {
  let output = '';
  const module = new WebAssembly.Module(readFileSync(new URL('../dist/turnkeep.wasm', import.meta.url)));
  const globalObject = { fs: { constants: new Proxy({}, { get: () => -1 }) }, ready() {} };
  const exports = runGoModule(module, globalObject, (text) => {
    output += text;
  });

  // The frame buffer is empty, so a text of one byte is out of range.
  assert.throws(() => exports.repeat(1, 0), /exit code 2/);

  assert.match(output, /slice bounds out of range/);
  const lineNumber = /\/wasm\/main\.go:(\d+)/.exec(output)?.[1];
  const sourceLines = readFileSync(new URL('../wasm/main.go', import.meta.url), 'utf8').split('\n');
  assert.match(sourceLines[lineNumber - 1] ?? output, /RepeatToken\(/);
  assert.match(output, /\/bridge\/host\/\w+\.go:[1-9]/);
});
