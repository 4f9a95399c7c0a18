// Keeps the text of a prompt's edit box, and of the answer to a question, in the core.
import { translate } from '../ui/translations.ts';
import type { Adapter } from './adapter.ts';
import { callPage, doNothing, getPatcher } from './page.ts';
import type { Pane } from './pane.ts';
import { findRowElement } from './projection.ts';

const EDIT_BOX_SELECTOR = '.msg-edit-area';

const findAnswerBox = (): HTMLInputElement | null => document.querySelector('#clarifyInput');

const findQuestionId = ({ chat }: Pane): string | undefined =>
  chat.view.interactions.find(({ kind }) => kind === 'question')?.id;

const findRowKey = ({ rows }: Pane, element: Element): number | undefined =>
  rows[Number(element.closest<HTMLElement>('[data-msg-idx]')?.dataset.msgIdx)]?.key;

export const closeEditBox = (row: Element | null | undefined): void =>
  row?.querySelector<HTMLElement>('.msg-edit-cancel')?.click();

/** Opens the edit box of the row at `position`. The page would refuse during a turn, and would move the focus. */
function reopenEditBox(pane: Pane, position: number, takesFocus: boolean): HTMLTextAreaElement | null {
  const row = findRowElement(position);
  // The page caches the transcript as HTML, which restores a box without its listeners.
  if (!row || row.querySelector(EDIT_BOX_SELECTOR)) return null;
  pane.isRenderingAsIdle = true;
  callPage('editMessage', row);
  pane.isRenderingAsIdle = false;
  const box = row.querySelector<HTMLTextAreaElement>(EDIT_BOX_SELECTOR);
  if (box && !takesFocus) box.focus = doNothing;
  box?.toggleAttribute('data-restored', true);
  return box;
}

export class TextBoxes {
  readonly #adapter: Adapter;
  /** The edit box that last had the focus, which a render removes without a `blur`. */
  #focusedBox: Element | undefined;

  constructor(adapter: Adapter) {
    this.#adapter = adapter;
  }

  installPatches(): void {
    const adapter = this.#adapter;
    const patcher = getPatcher('transcript');
    document.addEventListener('input', ({ target }) => this.#reportInput(target as HTMLInputElement));
    document.addEventListener('focusin', ({ target }) => {
      this.#focusedBox = (target as Element).matches?.(EDIT_BOX_SELECTOR) ? (target as Element) : undefined;
    });
    patcher.wrap('cancelEdit', (original) => (row: Element, ...args) => {
      const key = findRowKey(adapter.pane, row);
      if (key) adapter.pane.chat.inputs.close(key);
      original(row, ...args);
    });
    // The core has moved the text, to the composer or to the unsent items.
    patcher.replace('_stashClarifyDraft', (reason: string) => {
      const isKept =
        /^(expired|terminal)$/.test(reason) && !findAnswerBox()?.disabled && !!findAnswerBox()?.value.trim();
      if (isKept) callPage('showToast', translate('answerReturned'), 5000);
      return isKept;
    });
    patcher.wrap('showClarifyCard', (original) => (...args) => {
      original(...args);
      this.#paintAnswer(adapter.pane);
    });
    adapter.renderListeners.push((pane) => this.#paintEditBoxes(pane));
    adapter.painters.push((_view, pane) => {
      this.#paintEditBoxes(pane);
      this.#paintAnswer(pane);
    });
  }

  #reportInput(box: HTMLInputElement): void {
    const { pane } = this.#adapter;
    const key = box.matches?.(EDIT_BOX_SELECTOR) ? findRowKey(pane, box) : undefined;
    const isStored = key && pane.rows.some((row) => row.key === key && row.status === 'stored');
    const target = box === findAnswerBox() ? findQuestionId(pane) : isStored && key;
    if (!target) return;
    box.toggleAttribute('data-kept', true);
    pane.chat.inputs.edit(target, box.value);
  }

  #paintEditBoxes(pane: Pane): void {
    const { inputs } = pane.chat.view;
    // Another tab has sent or cancelled these.
    for (const box of document.querySelectorAll(`${EDIT_BOX_SELECTOR}[data-kept]`)) {
      if (!inputs.some(({ target }) => target === findRowKey(pane, box)))
        closeEditBox(box.closest('[data-msg-idx]'));
    }
    for (const { target, text } of inputs) {
      const position = pane.rows.findLastIndex(({ key }) => key === target);
      const takesFocus = this.#focusedBox?.isConnected === false;
      const box =
        reopenEditBox(pane, position, takesFocus) ??
        findRowElement(position)?.querySelector<HTMLTextAreaElement>(EDIT_BOX_SELECTOR);
      box?.toggleAttribute('data-kept', true);
      if (box && box.value !== text) box.value = text;
    }
  }

  #paintAnswer(pane: Pane): void {
    const [box, questionId] = [findAnswerBox(), findQuestionId(pane)];
    const text = pane.chat.view.inputs.find(({ target }) => target === questionId)?.text;
    if (box && text !== undefined && box.value !== text) box.value = text;
  }
}
