import type { Locator } from '@playwright/test';
import type { Conversation } from '../support/server.ts';
import { ChatPage, type ClickOptions } from './chat.ts';

const rowText = ':is(.msg-body, .wl-reason):not([data-outcome], [data-outcome] *)';

/** Hermes WebUI, with or without Turnkeep in front of it. */
export class HermesPage extends ChatPage {
  readonly title = this.page.locator('#appTitlebarTitle');
  readonly selected = this.page.locator('#sessionList .session-item.active .session-title');
  readonly transcript = this.page.locator('#msgInner');
  readonly rows = this.transcript.locator(rowText).filter({ visible: true });
  readonly rowsAndTools = this.transcript.locator(`${rowText}, .tool-card-row`).filter({ visible: true });
  readonly composer = this.page.locator('#msg');
  readonly fileInput = this.page.locator('#fileInput');
  readonly files = this.page.locator('#attachTray .attach-chip');
  readonly stopButton = this.page.locator('#btnSend[data-action="stop"]');
  readonly queue = this.page.locator('#queueCard.visible .queue-card-text');
  readonly artifactList = this.page.locator('#workspaceArtifacts');
  readonly artifacts = this.artifactList.locator('.workspace-artifact-item');
  /** The text of the file open in the workspace panel. */
  readonly preview = this.page.locator('#previewCode');
  readonly approvalCard = this.page.locator('#approvalCard.visible');
  readonly questionCard = this.page.locator('#clarifyCard.visible');
  readonly answerBox = this.questionCard.locator('#clarifyInput');
  readonly queuedEditBox = this.queue;
  readonly editBox = this.page.locator('.msg-edit-area');
  readonly pendingRewrite = this.page.locator('#composerStatus', { hasText: 'Waiting for the history' });
  readonly steers = this.transcript.locator('.steer-indicator');
  readonly toolCalls = this.transcript.locator('.tool-card-row');
  readonly todos = this.page.locator('#workspaceTodosPanel');

  sidebarRow(conversation: Conversation): Locator {
    return this.#getSidebarItem(conversation).locator('.session-title');
  }

  refreshSidebarFor(conversation: Conversation): Promise<void> {
    // The server announces a new conversation, and the page refreshes by itself.
    return this.sidebarRow(conversation).waitFor();
  }

  async showChildren(parent: Conversation): Promise<Locator> {
    const item = this.#getSidebarItem(parent);
    const children = item.locator('.session-child-session-main');
    const toggle = item.locator('.session-child-count');
    await toggle.waitFor();
    if (!(await children.first().isVisible())) await toggle.click();
    return children;
  }

  protected unfoldTurns(): Promise<void> {
    return this.transcript
      .locator('.tool-worklog-summary[aria-expanded="false"]')
      .evaluateAll((summaries) => {
        for (const summary of summaries) (summary as HTMLElement).click();
      });
  }

  protected async booted(): Promise<void> {
    // The page fills this label last.
    await this.page.locator('#composerWorkspaceLabel:not(:empty)').waitFor({ state: 'attached' });
  }

  submit(): Promise<void> {
    // Enter would pick from the command menu.
    return this.page.locator('#btnSend').click();
  }

  newChat(): Promise<void> {
    return this.page.locator('#btnNewChat').click();
  }

  loadOlder(): Promise<void> {
    return this.page.locator('#loadOlderIndicator').click();
  }

  jumpToStart(): Promise<void> {
    return this.page.locator('#jumpToSessionStartBtn').click();
  }

  async beginPromptEdit(text: string): Promise<void> {
    await this.#clickRowAction('Edit message');
    // The page moves the caret as it focuses the box, which would undo the selection that `fill` types over.
    await this.page.locator('.msg-edit-area:focus').fill(text);
  }

  retry(): Promise<void> {
    return this.send('/retry');
  }

  regenerate(options?: ClickOptions): Promise<void> {
    return this.#clickRowAction('Regenerate response', options);
  }

  findWaitingMark(conversation: Conversation): Locator {
    return this.#getSidebarItem(conversation).locator('.is-attention-approval, .is-attention-clarify');
  }

  async showTodos(): Promise<void> {
    await this.#openWorkspacePanel();
    await this.page.locator('#workspaceTodosTab').click();
  }

  pickClarifyChoice(choice: string): Promise<void> {
    return this.questionCard.locator('.clarify-choice', { hasText: choice }).click();
  }

  async typeClarifyAnswer(text: string): Promise<void> {
    await this.typeAnswer(text);
    await this.questionCard.locator('#clarifySubmit').click();
  }

  undo(): Promise<void> {
    return this.send('/undo');
  }

  fork(options?: ClickOptions): Promise<void> {
    return this.#clickRowAction('Fork from here', options);
  }

  async clear(): Promise<void> {
    await this.#showPanel('settings');
    await this.page.locator('#btnClearConvModal').click();
    await this.#confirmDialog();
    await this.#showPanel('chat');
  }

  async delete(conversation: Conversation): Promise<void> {
    const item = this.#getSidebarItem(conversation);
    await item.hover();
    await item.getByRole('button', { name: 'Conversation actions' }).click();
    await this.page.locator('.session-action-opt', { hasText: 'Delete conversation' }).click();
    await this.#confirmDialog();
  }

  signOut(): Promise<void> {
    // The button is hidden on a server without a password, but does the same there.
    return this.page.locator('#btnSignOut').dispatchEvent('click');
  }

  async openArtifacts(): Promise<void> {
    await this.#openWorkspacePanel();
    await this.page.locator('#workspaceArtifactsTab').click();
  }

  async showDownload(): Promise<Locator> {
    await this.#showPanel('settings');
    return this.page.locator('#btnDownload');
  }

  beginQueuedEdit(text: string, newText: string): Promise<void> {
    return this.queue.filter({ hasText: text }).fill(newText);
  }

  async moveQueuedUp(text: string): Promise<void> {
    const row = this.#getQueueRow(text);
    await row.locator('.queue-card-drag').dragTo(row.locator('xpath=preceding-sibling::*[1]'));
    await this.composer.focus();
  }

  async removeQueued(text: string): Promise<void> {
    await this.#getQueueRow(text).getByTitle('Remove from queue').click();
    await this.composer.focus();
  }

  sendQueuedNow(text: string): Promise<void> {
    return this.#getQueueRow(text).getByRole('button', { name: 'Send now' }).click();
  }

  async #openWorkspacePanel(): Promise<void> {
    const toggle = this.page.locator('#btnWorkspacePanelToggle');
    if ((await toggle.getAttribute('aria-pressed')) !== 'true') await toggle.click();
  }

  #getSidebarItem({ id }: Conversation): Locator {
    return this.page.locator(`#sessionList .session-item[data-sid="${id}"]`);
  }

  #getQueueRow(text: string): Locator {
    return this.page.locator('.queue-card-row', { hasText: text });
  }

  #showPanel(name: string): Promise<void> {
    return this.page.locator(`.rail-btn[data-panel="${name}"]`).click();
  }

  #confirmDialog(): Promise<void> {
    return this.page.locator('#appDialogConfirm').click();
  }

  /** Clicks the action on the last row that has it. A row shows its actions under the pointer. */
  async #clickRowAction(title: string, options?: ClickOptions): Promise<void> {
    const action = this.page.getByTitle(title, { exact: true });
    const row = this.transcript.locator('[data-msg-idx]').filter({ has: action }).last();
    await row.locator('.msg-body').hover();
    await row.locator(action).click(options);
  }
}
