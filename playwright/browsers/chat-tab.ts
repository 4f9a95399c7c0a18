import { expect } from '@playwright/test';
import type { Run } from '../support/agent.ts';
import type { Conversation } from '../support/server.ts';
import type { Tab } from './driver.ts';
import { getVisibleTexts, locateTarget, recordUncaughtErrors } from './page-functions.ts';
import { type PageName, SELECTORS, type Selectors, type Target } from './selectors.ts';

/** A string must equal the element's whole text. */
type ExpectedText = string | RegExp;

const POLL_OPTIONS = { intervals: [50, 100, 200], timeout: 20_000 };

/** A user's actions on a chat page in one tab, and assertions on what it shows. */
export class ChatTab {
  readonly tab: Tab;
  readonly #pageName: PageName;
  readonly #selectors: Selectors;
  readonly #origin: string;

  constructor(tab: Tab, pageName: PageName, origin: string) {
    this.tab = tab;
    this.#pageName = pageName;
    this.#selectors = SELECTORS[pageName];
    this.#origin = origin;
  }

  async loadConversation(conversation: Conversation): Promise<void> {
    await this.tab.navigate(`${this.#origin}/session/${conversation.id}`);
    await this.#waitUntilReady();
    await this.expectConversation(conversation);
  }

  async reloadPage(): Promise<void> {
    await this.tab.reload();
    await this.#waitUntilReady();
  }

  clickConversation({ id }: Conversation): Promise<void> {
    return this.#clickTarget(this.#selectors.getSidebarRow(id));
  }

  async openConversation(conversation: Conversation): Promise<void> {
    await this.clickConversation(conversation);
    await this.expectConversation(conversation);
  }

  async typeDraft(text: string): Promise<void> {
    await this.#clickTarget({ selector: this.#selectors.composer });
    await this.tab.typeText(text);
  }

  attachFile(path: string): Promise<void> {
    return this.tab.selectFile(this.#selectors.fileInput, path);
  }

  async clickSend(): Promise<void> {
    // By default Hermes WebUI steers with a message that is sent during a turn.
    if (this.#pageName === 'hermes')
      await this.tab.evaluate(() => void Reflect.set(window, '_defaultMessageMode', 'queue'));
    await this.#clickTarget(this.#selectors.sendButton);
  }

  clickStop(): Promise<void> {
    return this.#clickTarget(this.#selectors.stopButton);
  }

  /** While a turn runs, this queues the message. */
  async sendMessage(text: string): Promise<void> {
    await this.typeDraft(text);
    await this.clickSend();
  }

  /** The stand-in has no edit control, so the test calls the function that such a control would call. */
  async editLastPrompt(rowIndex: number, text: string): Promise<void> {
    if (this.#pageName === 'standin') {
      await this.tab.evaluate((...args) => void Reflect.get(window, 'submitEdit')(...args), rowIndex, text);
    } else if (this.#pageName === 'app') {
      await this.#clickTarget({ selector: '.transcript button', name: 'Edit' });
      await this.#replaceText('.editor textarea', text);
      await this.#clickTarget({ selector: '.editor button', name: 'Save' });
    } else {
      const row = `#msgInner [data-msg-idx="${rowIndex}"]`;
      // A row shows its actions only under the pointer.
      await this.#clickTarget({ selector: `${row} .msg-body` });
      await this.#clickTarget({ selector: `${row} button`, name: 'Edit message' });
      await this.#replaceText('.msg-edit-area', text);
      await this.#clickTarget({ selector: '.msg-edit-send' });
    }
  }

  undoLastTurn(): Promise<void> {
    if (this.#pageName !== 'app') return this.sendMessage('/undo');
    return this.#clickTarget({ selector: 'button', name: 'Undo' });
  }

  /** Hermes WebUI withholds the last character of live text, so a zero-width space and a space follow `text`. */
  async streamText(run: Run, text: string): Promise<void> {
    await run.say(`${text}\u200b `);
    const getLastRow = async (): Promise<string | undefined> =>
      (await this.tab.evaluate(getVisibleTexts, this.#selectors.rows)).at(-1);
    await expect.poll(getLastRow, { message: 'the last row', ...POLL_OPTIONS }).toContain(text);
  }

  async finishTurn(run: Run, text: string): Promise<void> {
    await this.streamText(run, text);
    await run.finish();
    await this.expectBusy(false);
  }

  async expectConversation({ title }: Conversation): Promise<void> {
    await this.#expectTexts(this.#selectors.title, [title]);
    await this.waitForElement(this.#selectors.rows);
  }

  expectRows(texts: ExpectedText[]): Promise<void> {
    return this.#expectTexts(this.#selectors.rows, texts);
  }

  expectQueue(texts: string[]): Promise<void> {
    return this.#expectTexts(this.#selectors.queue, texts);
  }

  expectNotices(texts: ExpectedText[]): Promise<void> {
    return this.#expectTexts('.turnkeep-notice', texts);
  }

  expectToast(text: string): Promise<void> {
    return this.#expectTexts('#toast', [text]);
  }

  async expectDraft(text: string, ...fileNames: string[]): Promise<void> {
    const getValue = (): Promise<string | undefined> =>
      this.tab.evaluate(
        (selector) => document.querySelector<HTMLTextAreaElement>(selector)?.value,
        this.#selectors.composer,
      );
    await expect.poll(getValue, { message: 'the composer', ...POLL_OPTIONS }).toBe(text);
    await this.#expectTexts(this.#selectors.files, fileNames);
  }

  /** Requires an empty composer, because Hermes WebUI shows Stop only then. */
  expectBusy(isBusy: boolean): Promise<void> {
    const hasStopButton = async (): Promise<boolean> =>
      Boolean(await this.tab.evaluate(locateTarget, this.#selectors.stopButton));
    return expect.poll(hasStopButton, { message: 'Stop is visible', ...POLL_OPTIONS }).toBe(isBusy);
  }

  waitForElement(selector: string): Promise<void> {
    const hasElement = (): Promise<boolean> =>
      this.tab.evaluate((selector) => Boolean(document.querySelector(selector)), selector);
    return expect.poll(hasElement, { message: `${selector} exists`, ...POLL_OPTIONS }).toBe(true);
  }

  async #waitUntilReady(): Promise<void> {
    await this.tab.evaluate(recordUncaughtErrors);
    await this.waitForElement(`html[data-turnkeep="on"] ${this.#selectors.ready}`);
  }

  #expectTexts(selector: string, texts: ExpectedText[]): Promise<void> {
    const expected = texts.map((text) => (typeof text === 'string' ? text : expect.stringMatching(text)));
    const getTexts = (): Promise<string[]> => this.tab.evaluate(getVisibleTexts, selector);
    return expect.poll(getTexts, { message: selector, ...POLL_OPTIONS }).toEqual(expected);
  }

  /** Clicks once the target is under the pointer and has stopped moving. */
  async #clickTarget(target: Target): Promise<void> {
    let point = { x: 0, y: 0 };
    await expect(async () => {
      const location = await this.tab.evaluate(locateTarget, target);
      if (!location) throw new Error(`No visible element matches ${JSON.stringify(target)}`);
      point = { x: location.x, y: location.y };
      await this.tab.movePointer(point);
      expect(await this.tab.evaluate(locateTarget, target)).toEqual({ ...point, isClickable: true });
    }, `${target.selector} is clickable`).toPass(POLL_OPTIONS);
    await this.tab.clickAt(point);
  }

  async #replaceText(selector: string, text: string): Promise<void> {
    // The page moves the caret when it focuses the text area, which would undo an earlier selection.
    await this.waitForElement(`${selector}:focus`);
    await this.tab.evaluate(() => (document.activeElement as HTMLTextAreaElement).select());
    await this.tab.typeText(text);
  }
}
