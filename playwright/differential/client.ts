import { type APIRequestContext, expect, type Locator, type Page } from '@playwright/test';

import { controlSelector, readScreen, regionSelectors, type Screen } from './screen.ts';
import { describeStored, normalizeLine, type Snapshot } from './snapshot.ts';
import { type HeldTurn, TurnTracker } from './turns.ts';

export interface ClientOptions {
  page: Page;
  baseURL: string;
  /** Reaches the server directly. */
  http: APIRequestContext;
  hasTurnkeep: boolean;
  /** The directory of this page's conversations. */
  workspace: string;
  /** The selectors whose availability decides which actions are enabled. */
  triggers: string[];
}

export interface Observation {
  snapshot: Snapshot;
  screen: Screen;
}

const serverTimeoutMs = 40_000;
/** How long a page may take to show what the server has streamed. */
const renderTimeoutMs = 4_000;

/** One of the two pages, with its own conversations on the shared server. */
export class Client {
  readonly page: Page;
  readonly hasTurnkeep: boolean;
  readonly workspace: string;
  /** Maps conversation ids to names that are the same for both pages. */
  readonly conversationNames = new Map<string, string>();
  /** The conversation on screen at the last observation, or `''`. */
  conversationId = '';
  turns: TurnTracker;
  readonly #origin: string;
  readonly #http: APIRequestContext;
  readonly #triggers: string[];
  /** Conversations whose stored state is compared. The others have not been touched. */
  readonly #observedIds = new Set<string>();
  readonly #sideTaskIds = new Set<string>();
  /** The stored draft text of each observed conversation, by name. */
  readonly #storedDrafts = new Map<string, string>();
  readonly #seenIds = new Set<string>();
  readonly #errors: string[] = [];
  readonly #downloads: string[] = [];

  constructor({ page, baseURL, http, hasTurnkeep, workspace, triggers }: ClientOptions) {
    this.page = page;
    this.hasTurnkeep = hasTurnkeep;
    this.workspace = workspace;
    this.turns = new TurnTracker(http);
    this.#origin = new URL(baseURL).origin;
    this.#http = http;
    this.#triggers = triggers;
    page.on('pageerror', (error) => this.#errors.push(error.message));
  }

  /** The running turn of the conversation on screen. */
  get heldTurn(): HeldTurn | undefined {
    return this.turns.heldTurns.get(this.conversationId);
  }

  addConversation(id: string, name = `conversation ${this.conversationNames.size + 1}`): void {
    this.#seenIds.add(id);
    this.conversationNames.set(id, name);
  }

  /** Forgets the last seed's conversations, ends their turns, and returns their ids. */
  async releaseConversations(): Promise<string[]> {
    const ids = [...this.conversationNames.keys()];
    for (const id of this.#observedIds) await this.turns.cancelRuns(id);
    this.conversationNames.clear();
    this.#observedIds.clear();
    this.#sideTaskIds.clear();
    this.turns = new TurnTracker(this.#http);
    return ids;
  }

  /** Returns the id of a seeded conversation, and compares its stored state from now on. */
  observeConversation(name: string): string {
    const id = [...this.conversationNames].find((entry) => entry[1] === name)?.[0];
    if (!id) throw new Error(`No conversation is named "${name}"`);
    this.#observedIds.add(id);
    return id;
  }

  findSidebarRow(id: string): Locator {
    return this.page.locator(`#sessionList .session-item[data-sid="${id}"]`);
  }

  /** The last visible match of `selector`. */
  findControl(selector: string): Locator {
    return this.page.locator(selector).filter({ visible: true }).last();
  }

  /** Clicks the controls in order. Hovering first reveals those that show only under the pointer. */
  async clickControls(...selectors: string[]): Promise<void> {
    for (const selector of selectors) {
      const control = this.findControl(selector);
      if (selector.includes('.msg-')) await control.hover({ force: true });
      await control.click();
    }
  }

  async submitText(text: string): Promise<void> {
    await this.page.locator('#msg').fill(text);
    await this.page.locator('#btnSend').click();
  }

  /** Stores `source`'s draft text in each of this page's conversations where it differs. */
  async copyStoredDrafts(source: Client): Promise<void> {
    for (const [name, text] of source.#storedDrafts) {
      if (this.#storedDrafts.get(name) === text) continue;
      await this.#http.post('api/session/draft', {
        data: { session_id: this.observeConversation(name), text },
      });
    }
  }

  recordDownload(lines: string[]): void {
    this.#downloads.push(...lines);
  }

  /** Removes staged files, quotes and the search text, and closes the workspace panel. */
  resetControls(): Promise<void> {
    const selectors = ['#attachTray button', '.selection-chip-remove', '#sessionSearchClear:not([hidden])'];
    return this.page.evaluate((selectors) => {
      const findButton = (selector: string): HTMLElement | null => document.querySelector(selector);
      for (const selector of selectors) {
        for (let count = document.querySelectorAll(selector).length; count > 0; count--)
          findButton(selector)?.click();
      }
      if (document.documentElement.dataset.workspacePanel !== 'open') return;
      findButton('#workspaceFilesTab')?.click();
      findButton('#btnWorkspacePanelToggle')?.click();
    }, selectors);
  }

  /** Lets the page's sidebar list the conversations that are known now. */
  markConversationsOwned(): Promise<void> {
    const value = [...this.conversationNames.keys()].join('-');
    return this.page.context().addCookies([{ name: 'differential', value, url: this.#origin }]);
  }

  /** Loads the page with empty storage. The HTTP cache stays. */
  async loadConversation(id: string): Promise<void> {
    const devtools = await this.page.context().newCDPSession(this.page);
    const storageTypes = 'cookies,indexeddb,local_storage';
    await devtools.send('Storage.clearDataForOrigin', { origin: this.#origin, storageTypes });
    await devtools.detach();
    await this.markConversationsOwned();
    await this.page.goto(`session/${id}`);
    await this.waitUntilBooted();
    await this.resetEvents();
  }

  /** Resolves at the page's next DOM change, or after a second, since the server's state can change without one. */
  async waitForChange(): Promise<void> {
    await this.page
      .evaluate(
        () =>
          new Promise((resolve) => {
            const observer = new MutationObserver(() => resolve(observer.disconnect()));
            observer.observe(document.body, { childList: true, subtree: true });
            setTimeout(() => resolve(observer.disconnect()), 1_000);
          }),
      )
      // The caller stops waiting when the other page changes, and this page may then navigate.
      .catch(() => {});
  }

  async waitUntilBooted(): Promise<void> {
    if (this.hasTurnkeep) await this.page.locator('html[data-turnkeep="on"]').waitFor({ state: 'attached' });
    const isBooted = (): Promise<unknown> => this.page.evaluate('S._bootReady');
    await expect
      .poll(isBooted, { message: 'the page boots', intervals: [100], timeout: serverTimeoutMs })
      .toBe(true);
  }

  waitUntilIdle(): Promise<void> {
    return this.page.evaluate((timeoutMs) => differentialProbe.waitUntilIdle(timeoutMs), renderTimeoutMs);
  }

  /** Starts the list of notices, errors and downloads for the next action. */
  async resetEvents(): Promise<void> {
    this.#errors.length = 0;
    this.#downloads.length = 0;
    await this.page.evaluate(() => differentialProbe.resetNotices());
  }

  /** Waits until every turn is held or over and the page has caught up, then describes page, server and model. */
  async observe(): Promise<Observation> {
    const serverDeadline = Date.now() + serverTimeoutMs;
    let renderDeadline = Date.now() + renderTimeoutMs;
    for (;;) {
      const screen = await this.#readScreen();
      const stored = await this.#syncServer();
      if (!stored) {
        if (Date.now() > serverDeadline)
          throw new Error(`A turn neither started nor ended in ${serverTimeoutMs} ms`);
        renderDeadline = Date.now() + renderTimeoutMs;
      } else if (this.#hasCaughtUp(screen) || Date.now() > renderDeadline) {
        return { screen, snapshot: await this.#createSnapshot(screen, stored) };
      }
    }
  }

  async #readScreen(): Promise<Screen> {
    const screen = await this.page.evaluate(readScreen, {
      regionSelectors,
      controlSelector,

      triggers: this.#triggers,
      idleTimeoutMs: renderTimeoutMs,
    });
    this.conversationId = screen.conversationId;
    for (const { id, path } of [...screen.created, { id: screen.conversationId, path: '' }]) {
      if (id && !this.#seenIds.has(id)) {
        this.addConversation(id);
        this.#observedIds.add(id);
        if (['btw', 'background'].includes(path)) this.#sideTaskIds.add(id);
      }
    }
    if (this.conversationNames.has(this.conversationId)) this.#observedIds.add(this.conversationId);
    return screen;
  }

  /** Returns the `stored` fields, or undefined if a turn is in transition. */
  async #syncServer(): Promise<Snapshot | undefined> {
    const stored: Snapshot = {};
    this.#storedDrafts.clear();
    for (const id of this.#observedIds) {
      const response = await this.#http.get('api/session', { params: { session_id: id } });
      const { session } = await response.json();
      if (session?.active_stream_id && this.#sideTaskIds.has(id)) {
        await this.turns.answerSideTask(id);
        return undefined;
      }
      // The run of a deleted conversation stays open until the seed ends, because ending it would raise an error.
      if (!session) this.turns.heldTurns.delete(id);
      if (!(await this.turns.syncTurn(id, session?.active_stream_id ?? null))) return undefined;
      if (session)
        this.#storedDrafts.set(this.conversationNames.get(id) as string, session.composer_draft?.text ?? '');
      stored[`stored ${this.conversationNames.get(id)}`] = session
        ? describeStored(session)
        : [`status ${response.status()}`];
    }
    return stored;
  }

  #hasCaughtUp(screen: Screen): boolean {
    const turn = this.heldTurn;
    if (screen.hasBackgroundTask || screen.isBusy !== Boolean(turn)) return false;
    const expectsCard = turn?.pendingCall && turn.pendingCall.kind !== 'tool';
    if (expectsCard && screen.regions.cards.length === 0) return false;
    return !turn || screen.transcriptText.includes(turn.lastText);
  }

  async #createSnapshot(screen: Screen, stored: Snapshot): Promise<Snapshot> {
    const snapshot: Snapshot = { ...stored, address: [screen.conversationId], errors: this.#errors };
    const visible = { ...screen.regions, notices: screen.notices, downloads: this.#downloads };
    for (const [field, lines] of Object.entries(visible)) {
      snapshot[field] = lines.map((line) => line.replace(/[\s\u200b]+/g, ' ').trim());
    }
    for (const id of this.#observedIds) {
      snapshot[`model ${this.conversationNames.get(id)}`] = await this.turns.describeRequests(id);
    }
    for (const [field, lines] of Object.entries(snapshot)) {
      snapshot[field] = lines.map((line) => normalizeLine(line, this.conversationNames));
    }
    return snapshot;
  }
}
