import { writeFile } from 'node:fs/promises';
import { createServer } from 'node:net';
import { test as backendTest, expect } from '../support/backend.ts';
import { listen } from '../support/listen.ts';
import type { Conversation } from '../support/server.ts';
import { plainTurns } from '../support/transcripts.ts';
import { ChatTab } from './chat-tab.ts';
import type { Driver } from './driver.ts';
import { launchFirefox } from './firefox.ts';
import { getUncaughtErrors } from './page-functions.ts';
import { Relay } from './relay.ts';
import type { PageName } from './selectors.ts';
import { launchWebKit } from './webkit.ts';

export interface ProjectOptions {
  engine: 'firefox' | 'webkit';
  pageName: PageName;
}

interface WorkerFixtures extends ProjectOptions {
  /** Receives every request that is not for 127.0.0.1, and forwards none. */
  blockingProxy: { port: number; requestLines: string[] };
  driver: Driver;
}

interface TestFixtures {
  relay: Relay;
  /** Opens a tab on `conversation`. The test fails on an uncaught error after the tab's load event. */
  openChat: (conversation: Conversation) => Promise<ChatTab>;
  /** The first tab, on `alpha`. */
  chat: ChatTab;
  /** Two conversations of one turn each. */
  alpha: Conversation;
  beta: Conversation;
  /** The path of a text file named notes.txt. */
  notesPath: string;
}

export const test = backendTest.extend<TestFixtures, WorkerFixtures>({
  engine: ['firefox', { option: true, scope: 'worker' }],
  pageName: ['app', { option: true, scope: 'worker' }],

  blockingProxy: [
    async ({ engine: _engine }, use) => {
      const requestLines: string[] = [];
      const server = createServer((socket) => {
        socket.on('error', () => {});
        socket.once('data', (chunk) => {
          requestLines.push(String(chunk).split('\r\n')[0]);
          socket.end('HTTP/1.1 502 Bad Gateway\r\nContent-Length: 0\r\nConnection: close\r\n\r\n');
        });
      });
      await use({ port: await listen(server), requestLines });
      server.close();
    },
    { scope: 'worker' },
  ],

  driver: [
    async ({ engine, blockingProxy }, use) => {
      const driver = await { firefox: launchFirefox, webkit: launchWebKit }[engine](blockingProxy.port);
      await use(driver);
      await driver.quit();
    },
    { scope: 'worker', timeout: 120_000 },
  ],

  relay: async ({ baseURL, pageName }, use) => {
    const relay = new Relay(baseURL as string, pageName === 'standin');
    await relay.start();
    await use(relay);
    relay.close();
  },

  // Depends on `server` so that the tabs close before their conversations are deleted.
  openChat: async ({ driver, relay, pageName, server: _server }, use, testInfo) => {
    const chats: ChatTab[] = [];
    await use(async (conversation) => {
      const chat = new ChatTab(await driver.openTab(), pageName, relay.origin);
      chats.push(chat);
      await chat.loadConversation(conversation);
      return chat;
    });
    for (const [index, { tab }] of chats.entries()) {
      if (testInfo.status !== 'passed' || process.env.SCREENSHOTS) {
        await writeFile(testInfo.outputPath(`tab-${index + 1}.png`), await tab.takeScreenshot());
      }
      expect.soft(await tab.evaluate(getUncaughtErrors), 'uncaught errors in the page').toBe('');
      await tab.close();
    }
  },

  // Depends on `beta` so that the sidebar lists it from the start.
  chat: async ({ openChat, alpha, beta: _beta }, use) => use(await openChat(alpha)),
  alpha: async ({ server }, use) => use(await server.seed('Alpha', plainTurns('Alpha', 1))),
  beta: async ({ server }, use) => use(await server.seed('Beta', plainTurns('Beta', 1))),

  notesPath: async ({ engine: _engine }, use, testInfo) => {
    const path = testInfo.outputPath('notes.txt');
    await writeFile(path, 'Contents of notes.txt');
    await use(path);
  },
});

export { expect };
