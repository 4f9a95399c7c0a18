import { expect, type Page } from '@playwright/test';
import type { ChatPage } from '../pages/chat.ts';
import { HermesPage } from '../pages/hermes.ts';
import { test as backend } from './backend.ts';
import { calls } from './calls.ts';
import { Network } from './network.ts';
import type { Conversation } from './server.ts';
import { backend as backendName } from './settings.ts';
import { plainTurns, turnTexts } from './transcripts.ts';
import { Turns } from './turns.ts';

interface Fixtures {
  /** Hides every conversation that this test did not make, so that tests cannot disturb each other. */
  ownSidebar: boolean;
  /**
   * Hermes WebUI's `default_message_mode`, which applies to a message sent during a turn. The default queues it
   * on both backends: a gateway declines every steer, and the page then queues the message.
   */
  busyMessageMode: 'queue' | 'steer' | 'interrupt';
  /** The browser asks pages to save data, so no conversation is read before its visit. Most races need that. */
  savesData: boolean;
  network: Network;
  chatOn: (page: Page) => ChatPage;
  /** The first tab. It is blank until `visit`. */
  chat: ChatPage;
  /** The first tab, with the controls that only Hermes WebUI has. */
  hermes: HermesPage;
  openTab: (conversation?: Conversation) => Promise<ChatPage>;
  turns: Turns;
  /** Two conversations of one turn each. */
  alpha: Conversation;
  beta: Conversation;
  /** Forty turns, of which a page first loads fifteen. */
  long: Conversation;
}

interface SidebarRow {
  session_id: string;
  parent_session_id?: string;
}

/** For a test that needs the in-process backend's behaviour, which the demo backend imitates and a gateway lacks. */
export const IN_PROCESS = { tag: '@in-process' };

export const alphaRows = turnTexts('Alpha', 1);
export const betaRows = turnTexts('Beta', 1);

function trackOwnConversations(network: Network, owned: Set<string>, ownSidebar: boolean): void {
  network.amend<{ session: SidebarRow }>(calls.create, ({ session }) => owned.add(session.session_id));
  network.amend<SidebarRow>(calls.fork, (fork) => owned.add(fork.session_id));
  // Hermes WebUI keeps and lists the session of a side question.
  network.amend<SidebarRow>(calls.anyAside, (aside) => owned.add(aside.session_id));
  if (!ownSidebar) return;
  network.amend<{ sessions: SidebarRow[] }>(calls.sidebar, (list) => {
    list.sessions = list.sessions.filter(
      (row) => owned.has(row.session_id) || owned.has(row.parent_session_id ?? ''),
    );
  });
}

/** Tests in a browser. Each fails on an uncaught error in any of its tabs. */
export const test = backend.extend<Fixtures>({
  ownSidebar: [true, { option: true }],

  savesData: [true, { option: true }],

  busyMessageMode: [backendName === 'agent' ? 'queue' : 'steer', { option: true }],

  // Depends on `server` so that the tabs close before their conversations are deleted.
  context: async ({ context, savesData, server: _server }, use) => {
    if (savesData)
      await context.addInitScript(() =>
        Object.defineProperty(navigator, 'connection', { value: { saveData: true } }),
      );
    const errors: string[] = [];
    context.on('weberror', (event) => errors.push(event.error().stack ?? event.error().message));
    await use(context);
    expect(errors, 'uncaught errors in the page').toEqual([]);
  },

  network: async (
    { context, server, host, ownSidebar, busyMessageMode, requestTimeoutMs, connectionMode },
    use,
  ) => {
    const network = new Network(context, requestTimeoutMs);
    await network.start(connectionMode);
    trackOwnConversations(network, server.owned, ownSidebar);
    // Shows the "Start" button and the task list, and sets the mode without changing the server's settings.
    if (host === 'hermes') {
      network.amend<object>(calls.settings, (settings) =>
        Object.assign(settings, {
          session_jump_buttons: true,
          workspace_todos_tab: true,
          default_message_mode: busyMessageMode,
        }),
      );
    }
    await use(network);
    await network.close();
  },

  chatOn: async ({ host, hasTurnkeep, network: _network }, use) => {
    const PageClass = host === 'hermes' ? HermesPage : (await import('../pages/app.ts')).AppPage;
    await use((page) => new PageClass(page, hasTurnkeep));
  },

  chat: async ({ chatOn, page }, use) => use(chatOn(page)),

  hermes: async ({ chat }, use) => {
    if (!(chat instanceof HermesPage))
      throw new Error('A test that uses `hermes` needs the tag @hermes-only');
    await use(chat);
  },

  openTab: async ({ chatOn, context }, use) => {
    await use(async (conversation) => {
      const tab = chatOn(await context.newPage());
      await tab.visit(conversation);
      return tab;
    });
  },

  turns: async ({ chat, agent }, use) => use(new Turns(chat, agent)),
  alpha: async ({ server }, use) => use(await server.seed('Alpha', plainTurns('Alpha', 1))),
  beta: async ({ server }, use) => use(await server.seed('Beta', plainTurns('Beta', 1))),
  long: async ({ server }, use) => use(await server.seed('Long', plainTurns('Long', 1, 40))),
});

/** For a test of the evidence rules, which apply where there is no idempotency key or announcement. */
export const directTest = test.extend({ connectionMode: 'direct' });

/** Checks that Beta is on screen just as it was seeded. */
export async function expectUntouched(chat: ChatPage, beta: Conversation): Promise<void> {
  await expect(chat.rows).toHaveText(betaRows);
  await expect(chat.title).toHaveText(beta.title);
  await expect(chat.selected).toHaveText([beta.title]);
  await expect(chat.page).toHaveURL(new RegExp(`/session/${beta.id}`));
  await expect(chat.stopButton).toBeHidden();
  await expect(chat.queue.or(chat.unsent).or(chat.page.locator('[data-outcome]:visible'))).toHaveCount(0);
  await chat.expectDraft('');
}

export { calls, expect };
