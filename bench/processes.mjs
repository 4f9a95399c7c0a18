// The processes that the benchmark starts. Each registers a cleanup function.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { resolve } from 'node:path';
import { pathToFileURL } from 'node:url';
import { chromium, request } from '@playwright/test';
import { build } from 'esbuild';

// The scenarios' page objects and clients are TypeScript, which Node 20 cannot import.
const modules = [
  'link/link',
  'pages/app',
  'pages/hermes',
  'support/agent',
  'support/scripted-server',
  'support/listen',
  'support/server',
  'support/settings',
];
const outfile = resolve('bin/bench-support.mjs');
await build({
  stdin: {
    contents: modules.map((name) => `export * from './${name}.ts';`).join('\n'),
    resolveDir: 'playwright',
  },
  bundle: true,
  format: 'esm',
  platform: 'node',
  packages: 'external',
  outfile,
});
export const support = await import(pathToFileURL(outfile));

const cleanups = [];

export async function runCleanups() {
  while (cleanups.length) await Promise.resolve().then(cleanups.pop()).catch(console.error);
}

export async function startBrowser() {
  const browser = await chromium.launch({ executablePath: support.chromiumPath() });
  cleanups.push(() => browser.close());
  return browser;
}

/** Starts the command on a free port, and returns its address. */
export async function startTurnkeep(...flags) {
  const child = spawn('bin/turnkeep', ['--listen', '127.0.0.1:0', ...flags], {
    stdio: ['ignore', 'pipe', 'inherit'],
  });
  cleanups.push(() => child.kill());
  const [output] = await Promise.race([once(child.stdout, 'data'), once(child, 'exit')]);
  const url = /http:\/\/127\.0\.0\.1:\d+/.exec(output)?.[0];
  if (!url) throw new Error(`bin/turnkeep did not start: ${output}`);
  return url;
}

export async function startServer(server, port) {
  const url = `http://127.0.0.1:${await support.listen(server, port)}`;
  cleanups.push(() => {
    server.closeAllConnections?.();
    server.close();
  });
  return url;
}

/** Clients for a chat server and the scripted agent. The conversations that they create are deleted at the end. */
export async function createClients(url) {
  const http = await request.newContext({ baseURL: `${url}/` });
  const [server, agent] = [new support.Server(http), new support.Agent(http)];
  async function deleteConversations() {
    for (const id of server.owned) {
      await agent.cancelRuns({ id });
      await server.delete(id);
    }
    server.owned.clear();
  }
  cleanups.push(() => deleteConversations().finally(() => http.dispose()));
  return { server, agent, deleteConversations };
}
