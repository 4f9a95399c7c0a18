import { expect, type Locator } from '@playwright/test';
import type { Conversation } from '../support/server.ts';
import { ChatPage, type ClickOptions } from './chat.ts';

/** The reference page. */
export class AppPage extends ChatPage {
  readonly title = this.page.getByRole('heading', { level: 1 });
  readonly sidebar = this.page.locator('#sidebar');
  readonly selected = this.sidebar.locator('[aria-current] .name');
  readonly transcript = this.page.locator('.transcript');
  readonly rows = this.transcript.locator('.text');
  readonly rowsAndTools = this.transcript.locator('.text, .tool');
  readonly composer = this.page.getByLabel('Message', { exact: true });
  readonly fileInput = this.page.locator('.composer [type="file"]');
  readonly files = this.page.locator('.files li > span');
  readonly stopButton = this.page.locator('.composer').getByRole('button', { name: 'Stop' });
  readonly queue = this.page.locator('.queue li p');
  readonly queuedEditBox = this.page.locator('.queue textarea');
  readonly editBox = this.transcript.getByLabel('New text');
  readonly pendingRewrite = this.page.getByText('The conversation is being changed');
  readonly approvalCard = this.page.getByRole('form', { name: 'Approval' });
  readonly questionCard = this.page.getByRole('form', { name: 'Question' });
  readonly answerBox = this.page.getByLabel('Your answer');
  readonly steers = this.transcript.locator('[data-kind="steer"]');
  readonly toolCalls = this.transcript.locator('.tool');
  readonly todos = this.page.getByRole('list', { name: 'Tasks' });
  readonly artifactList = this.page.getByRole('complementary', { name: 'Artifacts' });
  readonly artifacts = this.artifactList.getByRole('listitem');
  readonly preview = this.page.getByRole('region', { name: 'Preview' }).locator('pre');

  button(name: string | RegExp, within: Locator = this.page.locator('body')): Locator {
    return within.getByRole('button', { name, exact: true });
  }

  sidebarRow({ id }: Pick<Conversation, 'id'>): Locator {
    return this.sidebar.locator(`a[href="/session/${id}"] .name`);
  }

  async refreshSidebarFor(conversation: Conversation): Promise<void> {
    await this.page.evaluate(() => dispatchEvent(new Event('focus')));
    await this.sidebarRow(conversation).waitFor();
  }

  async showChildren({ id }: Pick<Conversation, 'id'>): Promise<Locator> {
    return this.sidebar.locator(`li:has(> .item > a[href="/session/${id}"]) li .name`);
  }

  protected async unfoldTurns(): Promise<void> {
    // Every tool call has a line of its own.
  }

  protected booted(): Promise<void> {
    return this.composer.waitFor();
  }

  submit(): Promise<void> {
    return this.page.locator('.composer [type="submit"]').click();
  }

  newChat(): Promise<void> {
    return this.button('New chat').click();
  }

  loadOlder(): Promise<void> {
    return this.button(/^Load older/).click();
  }

  jumpToStart(): Promise<void> {
    return this.button('Jump to start').click();
  }

  beginPromptEdit(text: string): Promise<void> {
    return this.#beginEdit(this.button('Edit', this.transcript).last(), text);
  }

  async rename(title: string): Promise<void> {
    await this.#beginEdit(this.button('Rename'), title);
    await this.button('Save').click();
  }

  undo(): Promise<void> {
    return this.button('Undo').click();
  }

  retry(): Promise<void> {
    return this.button('Retry').click();
  }

  regenerate(options?: ClickOptions): Promise<void> {
    return this.button('Regenerate').click(options);
  }

  clear(): Promise<void> {
    return this.#confirmDialog(this.button('Clear'));
  }

  fork(options?: ClickOptions): Promise<void> {
    return this.button('Fork').last().click(options);
  }

  async showTodos(): Promise<void> {
    // The list shows whenever it has an item.
  }

  findWaitingMark({ id }: Conversation): Locator {
    return this.sidebar.locator(`a[href="/session/${id}"]`).getByText('needs you');
  }

  delete({ title }: Conversation): Promise<void> {
    return this.#confirmDialog(this.button(`Delete ${title}`));
  }

  signOut(): Promise<void> {
    return this.#confirmDialog(this.button('Sign out'));
  }

  openArtifacts(): Promise<void> {
    return this.#openPanel('Artifacts');
  }

  /** Sets one of the "Try to break it" switches. */
  async setFault(kind: string, fault: string): Promise<void> {
    await this.#openPanel(/^Try to break it/);
    await this.page.getByRole('combobox', { name: kind }).selectOption(fault);
  }

  async showDownload(): Promise<Locator> {
    return this.button(/^Download(ing…)?$/);
  }

  beginQueuedEdit(text: string, newText: string): Promise<void> {
    return this.#beginEdit(this.#getQueueButton(text, 'Edit'), newText);
  }

  moveQueuedUp(text: string): Promise<void> {
    return this.#getQueueButton(text, 'Move up').click();
  }

  removeQueued(text: string): Promise<void> {
    return this.#getQueueButton(text, 'Remove').click();
  }

  sendQueuedNow(text: string): Promise<void> {
    return this.#getQueueButton(text, 'Send now').click();
  }

  #getQueueButton(text: string, action: string): Locator {
    return this.button(action, this.page.locator('.queue li', { hasText: text }));
  }

  async #openPanel(name: string | RegExp): Promise<void> {
    const toggle = this.button(name);
    if ((await toggle.getAttribute('aria-expanded')) !== 'true') await toggle.click();
    await expect(toggle).toHaveAttribute('aria-expanded', 'true');
  }

  async #beginEdit(opener: Locator, text: string): Promise<void> {
    await opener.click();
    await this.page.getByLabel('New text').fill(text);
  }

  #confirmDialog(action: Locator): Promise<void> {
    this.page.once('dialog', (dialog) => dialog.accept());
    return action.click();
  }
}
