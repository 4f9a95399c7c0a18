import { readFileSync } from 'node:fs';
import { brotliCompressSync, gzipSync } from 'node:zlib';
import { MODULE_ENTRIES } from './entries.mjs';

// Both use maximum quality, whatever BROTLI_QUALITY the build had.
const getBrotliSize = (path) => brotliCompressSync(readFileSync(path)).length;
const getGzipSize = (path) => gzipSync(readFileSync(path), { level: 9 }).length;

/** Returns the compressed size of each download, and its limit if it has one, in bytes. Requires `make build`. */
export function measureSizes() {
  return [
    { name: 'Module, Brotli', size: getBrotliSize('dist/turnkeep.wasm'), limit: 850_000 },
    { name: 'Module, gzip', size: getGzipSize('dist/turnkeep.wasm') },
    ...MODULE_ENTRIES.filter(({ name }) => name !== 'turnkeep/conformance').map(({ name, outputPath }) => ({
      name: `\`${name}\`, gzip`,
      size: getGzipSize(outputPath),
      limit: name === 'turnkeep' ? 16_000 : undefined,
    })),
    { name: 'Hermes WebUI adapter with the bridge, Brotli', size: getBrotliSize('dist/hermes.js') },
    {
      name: "Reference page's script with the bridge, Brotli",
      size: getBrotliSize('web/assets/built/app.js'),
    },
  ];
}
