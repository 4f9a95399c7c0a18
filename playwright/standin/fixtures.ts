import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { readFile } from 'node:fs/promises';
import { basename } from 'node:path';
import { fileURLToPath } from 'node:url';
import type { ChatPage } from '../pages/chat.ts';
import { calls, test as scenario } from '../support/fixtures.ts';
import type { Network } from '../support/network.ts';
import { type Conversation, Server } from '../support/server.ts';
import { turnkeepBinary } from '../support/settings.ts';

interface Options {
  adapter: boolean;
  /** A name that the page spells another way, as a later Hermes WebUI might. */
  renamed: string;
}

const fileAt = (path: string): string => fileURLToPath(new URL(path, import.meta.url));

/**
 * Tests of the built adapter and module on the stand-in page, which has the element names that HermesPage
 * looks for. The server is the demo backend with its own scripted agent.
 */
export const test = scenario.extend<Options, { demoUrl: string }>({
  adapter: [true, { option: true }],
  renamed: ['', { option: true }],
  host: 'hermes',
  // The page's own start waits for the adapter, and in some tests the core never comes.
  hasTurnkeep: false,

  demoUrl: [
    // biome-ignore lint/correctness/noEmptyPattern: Playwright reads a fixture's needs from this pattern.
    async ({}, use) => {
      const demo = spawn(turnkeepBinary, ['--listen', '127.0.0.1:0'], {
        stdio: ['ignore', 'pipe', 'inherit'],
      });
      const [greeting] = await once(demo.stdout, 'data');
      await use(`${/http:\/\/[\d.:]+\d/.exec(`${greeting}`)}`);
      demo.kill();
    },
    { scope: 'worker' },
  ],

  baseURL: ({ demoUrl }, use) => use(demoUrl),

  // The backend ends with its worker, so there is nothing to clean up.
  server: ({ request }, use) => use(new Server(request)),

  page: async ({ page, adapter, renamed }, use) => {
    await page.route(
      ({ pathname }) => pathname.startsWith('/session/'),
      (route) => route.fulfill({ path: fileAt('page/index.html') }),
    );
    await page.route('**/standin/*', async (route) => {
      const name = basename(route.request().url());
      if (name === 'hermes.js' || name === 'turnkeep.wasm')
        return route.fulfill(adapter ? { path: fileAt(`../../dist/${name}`) } : { body: '' });
      const script = await readFile(fileAt(`page/${name}`), 'utf8');
      const body = renamed ? script.replaceAll(renamed, `${renamed}Renamed`) : script;
      return route.fulfill({ contentType: 'text/javascript', body });
    });
    // A page that came from a route may not reach another port, such as the stream relay's.
    await page.route('**/api/chat/stream?*', (route) => route.continue());
    await use(page);
  },
});

/** Runs a command of the stand-in, and does `meanwhile` while its request is held. */
export async function runSlowly(
  { chat, network }: { chat: ChatPage; network: Network },
  conversation: Conversation,
  command: string,
  meanwhile: () => Promise<void>,
): Promise<void> {
  const request = network.holdResponse(calls.rename(conversation));
  await chat.send(command);
  await request.reached();
  await meanwhile();
  await request.release();
  await chat.page.getByText(`Ran ${command.split(' ')[0]}`).waitFor();
}
