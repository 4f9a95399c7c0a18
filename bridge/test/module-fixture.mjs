// Builds the boundary around the fixture schema, so that its tests do not depend on the machine's rules.
import { execFileSync } from 'node:child_process';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath, pathToFileURL } from 'node:url';
import { build } from 'esbuild';

const bridge = fileURLToPath(new URL('..', import.meta.url));
export const outputDirectory = mkdtempSync(join(tmpdir(), 'turnkeep module-'));
process.on('exit', () => rmSync(outputDirectory, { recursive: true }));

export const wasmPath = join(outputDirectory, 'turnkeep.wasm');
execFileSync('go', ['build', '-o', wasmPath, './internal/fixture/wasm'], {
  cwd: bridge,
  env: { ...process.env, GOOS: 'js', GOARCH: 'wasm' },
});
execFileSync(process.execPath, ['../scripts/shrink-wasm.mjs', wasmPath, wasmPath], { cwd: bridge });

export async function bundleModule(name, { fixtureSchema = true, ...options } = {}) {
  const outfile = join(outputDirectory, name);
  const path = join(bridge, 'internal/fixture/codec/schema.ts');
  const schemaPlugin = {
    name: 'fixture',
    setup: (on) => on.onResolve({ filter: /^\.\/schema\.js$/ }, () => ({ path })),
  };
  await build({
    entryPoints: [join(bridge, 'src/module/load.ts')],
    bundle: true,
    minify: true,
    format: 'esm',
    logLevel: 'error',
    outfile,
    plugins: fixtureSchema ? [schemaPlugin] : [],
    ...options,
  });
  return pathToFileURL(outfile);
}
