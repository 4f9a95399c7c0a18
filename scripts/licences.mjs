// Copies the licence of each third-party package in the build's output to dist/LICENSE-NAME.
import { execFileSync } from 'node:child_process';
import { readdirSync, readFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { writeIfChanged } from './write-file.mjs';

function copyLicence(name, packageDirectory) {
  const fileName = readdirSync(packageDirectory).find((entry) => /^(LICEN[CS]E|COPYING)/i.test(entry));
  if (!fileName) throw new Error(`${packageDirectory} has no licence file`);
  writeIfChanged(`dist/LICENSE-${name}`, readFileSync(join(packageDirectory, fileName)));
}

/** `inputPaths` are the source files of a bundle, as esbuild's metafile lists them. */
export function copyNpmLicences(inputPaths) {
  for (const path of inputPaths) {
    const match = /^.*node_modules\/((?:@[^/]+\/)?[^/]+)/.exec(path);
    if (match) copyLicence(basename(match[1]), match[0]);
  }
}

/** Covers the Go runtime and every Go module that is linked into `packagePath`. `targetEnv` names the platform. */
export function copyGoLicences(packagePath, targetEnv) {
  const env = { ...process.env, ...targetEnv };
  const runGo = (...args) => execFileSync('go', args, { encoding: 'utf8', env }).trim();
  copyLicence('go', runGo('env', 'GOROOT'));
  const template = '{{with .Module}}{{if not .Main}}{{.Dir}}{{end}}{{end}}';
  for (const directory of runGo('list', '-deps', '-f', template, packagePath).split('\n')) {
    copyLicence(basename(directory.replace(/(\/v\d+)?@.*/, '')), directory);
  }
}
