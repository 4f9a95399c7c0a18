import { existsSync } from 'node:fs';
import { createServer } from 'node:net';
import { delimiter, join, resolve } from 'node:path';
import { fileURLToPath } from 'node:url';
import { listen } from './listen.ts';
import type { Options } from './options.ts';

const root = fileURLToPath(new URL('../..', import.meta.url));

function getBackend(): Options['backend'] {
  const name = process.env.HERMES_BACKEND || 'gateway';
  if (name === 'gateway' || name === 'agent') return name;
  throw new Error(`HERMES_BACKEND is "${name}"; expected "gateway" or "agent"`);
}

function getConnectionMode(): Options['connectionMode'] {
  const mode = process.env.CONNECTION_MODE || 'socket';
  if (mode === 'socket' || mode === 'http' || mode === 'direct') return mode;
  throw new Error(`CONNECTION_MODE is "${mode}"; expected "socket", "http" or "direct"`);
}

export const connectionMode = getConnectionMode();
export const hermesUrl = process.env.HERMES_URL;
export const backend = getBackend();
export const gatewayPort = Number(process.env.GATEWAY_PORT ?? 8642);
export const gatewayUrl = `http://127.0.0.1:${gatewayPort}`;
export const turnkeepBinary = resolve(process.env.TURNKEEP_BIN ?? join(root, 'bin', 'turnkeep'));

/** Concurrent runs need distinct gateway ports, so the port also names the output directory. */
export const outputDir = resolve(process.env.TEST_OUTPUT ?? join(root, 'test-results', String(gatewayPort)));

/** Workers load the config again; they inherit through the environment the port that the runner chose. */
export async function turnkeepPort(): Promise<string> {
  if (!process.env.TURNKEEP_PORT) {
    const probe = createServer();
    process.env.TURNKEEP_PORT = String(await listen(probe));
    probe.close();
  }
  return process.env.TURNKEEP_PORT;
}

/** Undefined leaves the choice to Playwright, which uses its own download. */
export function chromiumPath(): string | undefined {
  const directories = (process.env.PATH ?? '').split(delimiter);
  const candidates = ['chromium-headless-shell', 'chromium', 'chromium-browser'].flatMap((name) =>
    directories.map((dir) => join(dir, name)),
  );
  return process.env.CHROMIUM || candidates.find((path) => existsSync(path));
}

/** Whether the command line leaves this project in the run. */
export function isRequested(project: string): boolean {
  const cliArguments = process.argv.flatMap((argument) => argument.split('='));
  return !cliArguments.includes('--project') || cliArguments.includes(project);
}

/** Defaults to true in a run of all projects. Workers have other arguments, so they inherit the value. */
export function isStockSummaryOnly(): boolean {
  process.env.STOCK_SUMMARY_ONLY ??= ['turnkeep', 'contract'].every(isRequested) ? '1' : '0';
  return process.env.STOCK_SUMMARY_ONLY === '1';
}
