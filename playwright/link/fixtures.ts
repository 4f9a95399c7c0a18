import { fileURLToPath } from 'node:url';
import { type BrowserContext, expect } from '@playwright/test';
import { AppPage } from '../pages/app.ts';
import type { ChatPage } from '../pages/chat.ts';
import { HermesPage } from '../pages/hermes.ts';
import { test as backend } from '../support/backend.ts';
import { disablePainting } from '../support/painting.ts';
import type { Conversation } from '../support/server.ts';
import { plainTurns } from '../support/transcripts.ts';
import { Turns } from '../support/turns.ts';
import { Link } from './link.ts';
import { ProxyProcess } from './proxy.ts';

/** A browser profile with a link of its own. */
export interface Device {
  link: Link;
  /** Opens a window at a conversation, once its connection has the mode that the status panel names. */
  openWindow(conversation: Conversation, mode?: RegExp): Promise<{ chat: ChatPage; turns: Turns }>;
}

interface Fixtures {
  /** It is in front of the server that `server` reaches. The demo backend behind it acts as a plain server. */
  proxyProcess: ProxyProcess;
  /** By default the device's link leads to the proxy. */
  addDevice: (serverUrl?: string) => Promise<Device>;
  alpha: Conversation;
  /** False saves processor time, and leaves screenshots blank. */
  isPainted: boolean;
  /** Puts the reference page in front of Hermes WebUI's API. It needs far less processor time than that server's own. */
  usesReferencePage: boolean;
}

export const MODES = { socket: /one socket/, http: /HTTP streams/, direct: /no proxy/ };

export async function expectMode({ page }: ChatPage, mode: RegExp): Promise<void> {
  const dialog = page.locator('.turnkeep-dialog');
  await page.getByRole('button', { name: 'Turnkeep status' }).click();
  await expect(async () => {
    await dialog.getByRole('button', { name: 'Refresh' }).click();
    expect(await dialog.textContent()).toMatch(mode);
  }).toPass({ timeout: 20_000 });
  await dialog.getByRole('button', { name: 'Close' }).click();
}

async function serveReferencePage(context: BrowserContext): Promise<void> {
  // Chromium takes a page that came from a route for a public one, and would refuse its socket.
  await context.grantPermissions(['local-network-access']);
  await context.route(/\/\/[^/]+\/(session\/[^/]+|app\.js|app\.css|turnkeep\.wasm)$/, (route) => {
    const name = /\w+\.\w+$/.exec(route.request().url())?.[0] ?? 'index.html';
    return route.fulfill({ path: fileURLToPath(new URL(`../../web/assets/built/${name}`, import.meta.url)) });
  });
}

/** Tests over real connections: no API request is routed through Playwright. */
export const test = backend.extend<Fixtures>({
  isPainted: [true, { option: true }],
  usesReferencePage: [false, { option: true }],

  proxyProcess: async ({ baseURL }, use) => {
    const proxyProcess = new ProxyProcess(baseURL as string);
    await proxyProcess.start();
    await use(proxyProcess);
    await proxyProcess.kill();
  },

  // Depends on `server` so that the windows close before their conversations are deleted.
  addDevice: async (
    { browser, proxyProcess, host, agent, isPainted, usesReferencePage, server: _server },
    use,
  ) => {
    const errors: string[] = [];
    const cleanups: (() => unknown)[] = [];
    await use(async (serverUrl = proxyProcess.url) => {
      const link = new Link(serverUrl);
      await link.start();
      const context = await browser.newContext({ baseURL: link.url });
      if (usesReferencePage) await serveReferencePage(context);
      if (!isPainted) await context.addInitScript(disablePainting);
      context.on('weberror', (event) => errors.push(event.error().stack ?? event.error().message));
      cleanups.push(
        () => context.close(),
        () => link.close(),
      );
      return {
        link,
        async openWindow(conversation, mode = MODES.socket) {
          const chat = new (host === 'hermes' && !usesReferencePage ? HermesPage : AppPage)(
            await context.newPage(),
            true,
          );
          await chat.visit(conversation);
          await expectMode(chat, mode);
          return { chat, turns: new Turns(chat, agent) };
        },
      };
    });
    for (const cleanup of cleanups) await cleanup();
    expect(errors, 'uncaught errors in the page').toEqual([]);
  },

  alpha: async ({ server }, use) => use(await server.seed('Alpha', plainTurns('Alpha', 1))),
});

export { alphaRows } from '../support/fixtures.ts';
export { expect };
