// The package's ES module entries, derived from "exports" in package.json.
import { readFileSync } from 'node:fs';

const manifest = JSON.parse(readFileSync(new URL('../package.json', import.meta.url), 'utf8'));

/** `name` is the import specifier. An entry's source is the file that its declarations are generated from. */
export const MODULE_ENTRIES = Object.entries(manifest.exports).flatMap(([subpath, target]) => {
  const sourceStem = /^\.\/dist\/types\/(.*)\.d\.ts$/.exec(target.types)?.[1];
  if (!sourceStem) return [];
  return {
    name: manifest.name + subpath.slice(1),
    sourcePath: `${sourceStem}.ts`,
    outputPath: target.default,
  };
});

export const PEER_NAMES = Object.keys(manifest.peerDependencies);
