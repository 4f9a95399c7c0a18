// usage: bundle.mjs [package] [embedded]
// "package" writes the bundles in dist/. "embedded" then writes the assets that the command embeds.
import { readFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { brotliCompressSync, constants, gzipSync } from 'node:zlib';
import { build } from 'esbuild';
import { minify } from 'terser';
import { MODULE_ENTRIES, PEER_NAMES } from './entries.mjs';
import { copyGoLicences, copyNpmLicences } from './licences.mjs';
import { hasContent, writeIfChanged } from './write-file.mjs';

const EMBEDDED_DIRECTORY = 'web/assets/built';

// A classic script has no import.meta, and document.currentScript is set only during its first evaluation.
const CLASSIC_SCRIPT_OPTIONS = {
  format: 'iife',
  define: { 'import.meta.url': 'scriptUrl' },
  inject: ['scripts/script-url.js'],
};

// An entry that creates a core imports it from the package, so that a page has one copy.
const MODULE_OPTIONS = {
  'turnkeep/react': { external: ['turnkeep'], banner: { js: "'use client';" } },
  'turnkeep/conformance': { external: ['turnkeep'], minify: false },
};

const brotliQuality = process.env.BROTLI_QUALITY || String(constants.BROTLI_MAX_QUALITY);
if (!/^(\d|1[01])$/.test(brotliQuality)) {
  throw new Error(`BROTLI_QUALITY must be an integer from 0 to 11, found "${brotliQuality}"`);
}

// Brotli takes seconds on the module, so an asset is compressed only if its content or the quality has changed.
// The uncompressed file and the quality are written last, and mark the compressed files as current.
function embedAsset(name, bytes) {
  const path = join(EMBEDDED_DIRECTORY, name);
  const quality = Buffer.from(brotliQuality);
  if (hasContent(path, bytes) && hasContent(`${path}.quality`, quality)) return;
  const params = { [constants.BROTLI_PARAM_QUALITY]: Number(brotliQuality) };
  writeIfChanged(`${path}.br`, brotliCompressSync(bytes, { params }));
  writeIfChanged(`${path}.gz`, gzipSync(bytes, { level: 9 }));
  writeIfChanged(path, bytes);
  writeIfChanged(`${path}.quality`, quality);
}

async function bundleEntry(entryPath, outfile, options) {
  const { outputFiles, metafile } = await build({
    entryPoints: [entryPath],
    outfile,
    bundle: true,
    minify: true,
    target: 'es2022',
    format: 'esm',
    write: false,
    metafile: true,
    ...options,
  });
  copyNpmLicences(Object.keys(metafile.inputs));
  return outputFiles;
}

/** Terser, with its safe transforms only, takes about 4% off esbuild's output. */
async function minifyModule({ path, text }) {
  const { code } = await minify(text, {
    module: true,
    ecma: 2022,
    compress: { passes: 2, sequences: false, reduce_funcs: false, collapse_vars: false },
  });
  return { path, contents: Buffer.from(code) };
}

async function bundleModule({ name, sourcePath, outputPath }) {
  const options = MODULE_OPTIONS[name];
  const external = [...PEER_NAMES, ...(options?.external ?? [])];
  const files = await bundleEntry(sourcePath, outputPath, { ...options, external });
  return name === 'turnkeep' ? minifyModule(files[0]) : files;
}

async function buildPackage() {
  const bundles = await Promise.all([
    ...MODULE_ENTRIES.map(bundleModule),
    bundleEntry('bridge/src/global.ts', 'dist/turnkeep.global.js', {
      ...CLASSIC_SCRIPT_OPTIONS,
      globalName: 'Turnkeep',
    }),
    bundleEntry('web/hermes/index.ts', 'dist/hermes.js', CLASSIC_SCRIPT_OPTIONS),
  ]);
  for (const file of bundles.flat()) writeIfChanged(file.path, file.contents);
  copyGoLicences('./wasm', { GOOS: 'js', GOARCH: 'wasm' });
}

/** Returns the names that `turnkeep doctor` looks for. Node 20 cannot import the registry's TypeScript. */
async function generateSeamsJson() {
  const [{ text }] = await bundleEntry('web/hermes/seams.ts', 'seams.js');
  const { listSeams } = await import(`data:text/javascript,${encodeURIComponent(text)}`);
  return Buffer.from(JSON.stringify(listSeams()));
}

async function buildEmbeddedAssets() {
  embedAsset('seams.json', await generateSeamsJson());
  const pageFiles = await bundleEntry('web/app/main.tsx', 'app.js', CLASSIC_SCRIPT_OPTIONS);
  for (const file of pageFiles) embedAsset(basename(file.path), file.contents);
  const copiedPaths = ['dist/turnkeep.wasm', 'dist/hermes.js', 'web/app/index.html'];
  for (const path of copiedPaths) embedAsset(basename(path), readFileSync(path));
  copyGoLicences('./web/cmd/turnkeep');
}

const targets = { package: buildPackage, embedded: buildEmbeddedAssets };
for (const name of process.argv.slice(2)) await targets[name]();
