import { readFile } from 'node:fs/promises';
import { type Download, expect, type Locator, type Page } from '@playwright/test';
import type { Conversation } from '../support/server.ts';

/** Matches as `toHaveText` does: a string must be the whole text. */
export type Text = string | RegExp;

/** The content of an attached file, which is also how tests know its size. */
export type ClickOptions = { clickCount?: number; delay?: number };

export const contentOf = (name: string): string => `Contents of ${name}`;

export const textOf = async (download: Download): Promise<string> => readFile(await download.path(), 'utf8');

/**
 * One tab of a chat page, in terms of what a user sees and does. A page supplies the abstract members.
 * Lists hold only visible elements, in screen order, and an element's text is exactly what is named.
 */
export abstract class ChatPage {
  readonly page: Page;
  readonly #hasTurnkeep: boolean;

  constructor(page: Page, hasTurnkeep: boolean) {
    this.page = page;
    this.#hasTurnkeep = hasTurnkeep;
  }

  /** The open conversation's title. */
  abstract readonly title: Locator;
  /** The titles of the sidebar's selected rows. */
  abstract readonly selected: Locator;
  /** The element around all rows. It stays in the document for the life of the page. */
  abstract readonly transcript: Locator;
  /** The text of each prompt and of each stretch of answer, without tool calls and command rows. */
  abstract readonly rows: Locator;
  /** The same, with one more element for each tool call. */
  abstract readonly rowsAndTools: Locator;
  abstract readonly composer: Locator;
  abstract readonly fileInput: Locator;
  /** The name of each file in the composer. */
  abstract readonly files: Locator;
  /** Visible while a turn runs and the composer is empty. */
  abstract readonly stopButton: Locator;
  /** The text of each queued message. */
  abstract readonly queue: Locator;
  abstract readonly queuedEditBox: Locator;
  /** The text box of a prompt's edit. */
  abstract readonly editBox: Locator;
  /** Visible while a rewrite is pending. */
  abstract readonly pendingRewrite: Locator;
  abstract readonly approvalCard: Locator;
  abstract readonly questionCard: Locator;
  abstract readonly answerBox: Locator;
  abstract readonly steers: Locator;
  abstract readonly toolCalls: Locator;
  abstract readonly todos: Locator;
  abstract readonly artifactList: Locator;
  /** One element for each entry. Its text includes the file's name, and its status unless that is "changed". */
  abstract readonly artifacts: Locator;

  /** The sidebar's title for a conversation, which opens it when clicked. */
  abstract sidebarRow(conversation: Conversation): Locator;
  /** Gets the sidebar to refresh, without leaving the open conversation, until it lists one made elsewhere. */
  abstract refreshSidebarFor(conversation: Conversation): Promise<void>;
  /** Unfolds the conversations nested under this one, and returns their titles. */
  abstract showChildren(parent: Conversation): Promise<Locator>;
  /** Opens whatever the page has folded away inside turns, such as tool calls. */
  protected abstract unfoldTurns(): Promise<void>;
  /** Waits until a freshly loaded page takes input. */
  protected abstract booted(): Promise<void>;

  // Each action returns once it is asked for, without waiting for the server.
  abstract submit(): Promise<void>;
  abstract newChat(): Promise<void>;
  abstract loadOlder(): Promise<void>;
  abstract jumpToStart(): Promise<void>;
  /** Opens the last prompt's edit box, and replaces its text. */
  abstract beginPromptEdit(text: string): Promise<void>;
  abstract undo(): Promise<void>;
  abstract retry(): Promise<void>;
  abstract regenerate(options?: ClickOptions): Promise<void>;
  abstract clear(): Promise<void>;
  abstract showTodos(): Promise<void>;
  /** The sidebar's mark on a conversation that waits for the user. */
  abstract findWaitingMark(conversation: Conversation): Locator;
  /** Forks the whole conversation and opens the fork. */
  abstract fork(options?: ClickOptions): Promise<void>;
  abstract delete(conversation: Conversation): Promise<void>;
  abstract signOut(): Promise<void>;
  /** Does nothing if the list is showing. */
  abstract openArtifacts(): Promise<void>;
  /** Brings the Markdown download button on screen. */
  abstract showDownload(): Promise<Locator>;
  abstract beginQueuedEdit(text: string, newText: string): Promise<void>;
  abstract moveQueuedUp(text: string): Promise<void>;
  abstract removeQueued(text: string): Promise<void>;
  abstract sendQueuedNow(text: string): Promise<void>;

  get unsent(): Locator {
    return this.page.getByRole('region', { name: 'Unsent messages' }).getByRole('listitem');
  }

  notice(text: string): Locator {
    return this.page.locator('.turnkeep-notice[role="status"]').filter({ hasText: text, visible: true });
  }

  outcome(state: 'accepted' | 'interaction-required' | 'result-observed' | 'unknown' | 'failed'): Locator {
    return this.page.locator(`[data-outcome="${state}"]`).filter({ visible: true });
  }

  /** Loads the page at a conversation's address, or at the start page. */
  async visit(conversation?: Conversation): Promise<void> {
    await this.page.goto(conversation ? `session/${conversation.id}` : '.');
    await this.#waitUntilReady();
    if (conversation) await this.#waitForConversation(conversation);
  }

  async reload(): Promise<void> {
    await this.page.reload();
    await this.#waitUntilReady();
  }

  /** Closes the tab as a user does, so that the page receives its unload events. */
  async close(): Promise<void> {
    await Promise.all([this.page.waitForEvent('close'), this.page.close({ runBeforeUnload: true })]);
  }

  /** Asks for a conversation without waiting for it. */
  click(conversation: Conversation): Promise<void> {
    return this.sidebarRow(conversation).click();
  }

  async open(conversation: Conversation): Promise<void> {
    await this.click(conversation);
    await this.#waitForConversation(conversation);
  }

  /** The id in the address bar, once there is one that is not `other`'s. */
  async conversationId(other?: Conversation): Promise<string> {
    const id = (): string => /\/session\/([^/?#]+)/.exec(this.page.url())?.[1] ?? '';
    await expect
      .poll(() => ['', other?.id].includes(id()), 'the address names a new conversation')
      .toBe(false);
    return id();
  }

  type(text: string): Promise<void> {
    return this.composer.fill(text);
  }

  async attach(...names: string[]): Promise<void> {
    const files = names.map((name) => ({
      name,
      mimeType: 'text/plain',
      buffer: Buffer.from(contentOf(name)),
    }));
    await this.fileInput.setInputFiles(files);
    await expect(this.files).toContainText(names);
  }

  /** While a turn runs, this queues the message. */
  async send(text: string, ...files: string[]): Promise<void> {
    if (files.length > 0) await this.attach(...files);
    await this.type(text);
    await this.submit();
  }

  async enqueue(text: string, ...files: string[]): Promise<void> {
    await this.send(text, ...files);
    await expect(this.queue.last()).toHaveText(text);
  }

  async editLastPrompt(text: string): Promise<void> {
    await this.beginPromptEdit(text);
    await this.editBox.press('Enter');
  }

  async editQueued(text: string, newText: string): Promise<void> {
    await this.beginQueuedEdit(text, newText);
    await this.page.keyboard.press('Enter');
  }

  answerApproval(label: 'Allow once' | 'Deny'): Promise<void> {
    return this.approvalCard.getByRole('button', { name: label }).click();
  }

  /** Appends to the answer to a question. Hermes WebUI's box is read-only until it is clicked. */
  async typeAnswer(text: string): Promise<void> {
    await this.answerBox.click();
    await this.page.keyboard.press('End');
    await this.page.keyboard.insertText(text);
  }

  async download(): Promise<string> {
    const button = await this.showDownload();
    const [download] = await Promise.all([this.page.waitForEvent('download'), button.click()]);
    return textOf(download);
  }

  async expectDraft(text: Text, ...files: string[]): Promise<void> {
    await expect(this.composer).toHaveValue(text);
    await expect(this.files).toHaveText(files);
  }

  async expectLastRows(texts: Text[], rows = this.rows): Promise<void> {
    const last = async (): Promise<string[]> =>
      (await rows.allTextContents())
        .slice(-texts.length)
        .map((text) => text.replace(/[\s\u200b]+/g, ' ').trim());
    const expected = texts.map((text) => (typeof text === 'string' ? text : expect.stringMatching(text)));
    await expect.poll(last, { message: 'the last rows', intervals: [50] }).toEqual(expected);
  }

  /** Checks that rows and tool calls with these texts show in this order, once every turn is unfolded. */
  async expectUnfolded(texts: string[]): Promise<void> {
    const getUnfoldedText = async (): Promise<string> => {
      await this.unfoldTurns();
      return (await this.rowsAndTools.allTextContents()).join('\n');
    };
    await expect.poll(getUnfoldedText, 'the unfolded turns').toMatch(new RegExp(texts.join('.*'), 's'));
  }

  /** Checks that the list holds these files and no others, in any order. */
  async expectArtifacts(...names: string[]): Promise<void> {
    const getEntries = (): Promise<string[]> => this.artifacts.allTextContents();
    const expected = expect.arrayContaining(names.map((name) => expect.stringContaining(name)));
    await expect.poll(getEntries, 'the artifacts').toEqual(expected);
    await expect(this.artifacts).toHaveCount(names.length);
  }

  /** All input that is in the composer, in the queue or in an unsent item. */
  async getOfferedText(): Promise<string> {
    const itemTexts = await this.files.or(this.queue).or(this.unsent).allTextContents();
    return [await this.composer.inputValue(), ...itemTexts].join('\n');
  }

  async expectOffered(...texts: string[]): Promise<void> {
    for (const text of texts)
      await expect.poll(() => this.getOfferedText(), 'the offered input').toContain(text);
  }

  /** Counts `text` in the transcript at every frame from now on. The result lists the counts seen. */
  async watchCount(text: string): Promise<() => Promise<number[]>> {
    const counts = await this.transcript.evaluateHandle((transcript: HTMLElement, text) => {
      const observedCounts = new Set<number>();
      const recordCount = (): void => {
        // biome-ignore lint/performance/useDomNodeTextContent: hidden copies of a row must not count.
        observedCounts.add(transcript.innerText.split(text).length - 1);
        requestAnimationFrame(recordCount);
      };
      recordCount();
      return observedCounts;
    }, text);
    return () => counts.evaluate((observedCounts) => [...observedCounts]);
  }

  async #waitUntilReady(): Promise<void> {
    if (this.#hasTurnkeep) await this.page.locator('html[data-turnkeep="on"]').waitFor({ state: 'attached' });
    await this.booted();
  }

  async #waitForConversation(conversation: Conversation): Promise<void> {
    await this.title.filter({ hasText: conversation.title }).waitFor();
    await this.rows.first().waitFor();
  }
}
