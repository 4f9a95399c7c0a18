import { existsSync, mkdirSync, readFileSync, renameSync, writeFileSync } from 'node:fs';
import { dirname } from 'node:path';

export const hasContent = (path, bytes) => existsSync(path) && readFileSync(path).equals(bytes);

/** Writes `bytes` to `path` atomically, so that an interrupted build leaves no partial file. */
export function writeIfChanged(path, bytes) {
  if (hasContent(path, bytes)) return;
  mkdirSync(dirname(path), { recursive: true });
  const temporaryPath = `${path}.${process.pid}`;
  writeFileSync(temporaryPath, bytes);
  renameSync(temporaryPath, path);
}
