// Shows each `/btw` exchange in its own conversation. It is no part of `S.messages`, so the page offers none of
// a turn's actions on it.
import type { Row } from 'turnkeep';
import { isSideQuestion, noteSideQuestion, SideAnswerReader } from '../commands/side-question.ts';
import { createElement } from '../ui/dom.ts';
import { translate } from '../ui/translations.ts';
import type { Adapter } from './adapter.ts';
import { callPage, getPatcher } from './page.ts';
import type { Pane } from './pane.ts';
import { findRowElement } from './projection.ts';

/** Uses the page's class names for a side question, and so its style. */
const createExchange = (id: string, question: string): HTMLElement =>
  createElement(
    'div',
    { class: 'msg-row msg-row-btw', 'data-role': 'assistant', 'data-btw': '1', 'data-note-id': id },
    createElement('div', { class: 'msg-btw-label' }, callPage('t', 'btw_label')),
    createElement('div', { class: 'msg-body' }, question),
    createElement('div', { class: 'msg-body msg-btw-answer' }),
  );

/** Inserts an exchange above the next prompt. Does nothing if the page has not rendered that prompt. */
function insertExchange(pane: Pane, row: Row, exchange: HTMLElement): void {
  const { rows } = pane.chat.view;
  const nextPrompt = rows.slice(rows.indexOf(row)).find(({ message }) => message.role === 'user');
  if (nextPrompt) findRowElement(pane.rows.findIndex(({ key }) => key === nextPrompt.key))?.before(exchange);
  else document.getElementById('msgInner')?.append(exchange);
}

export class SideQuestions {
  readonly #adapter: Adapter;
  /** The text that each answer has streamed, by the id of their command's note. */
  readonly #partialAnswers = new Map<string, string>();
  readonly #renderedAnswers = new WeakMap<Element, string>();

  readonly #reader = new SideAnswerReader({
    onText: (commandId, text) => {
      this.#partialAnswers.set(commandId, text);
      this.#adapter.scheduleRepaint();
    },
    describeAnswer(answer) {
      callPage('showToast', callPage('t', 'btw_done'));
      return { content: answer || callPage('t', 'btw_no_answer') };
    },
  });

  constructor(adapter: Adapter) {
    this.#adapter = adapter;
  }

  installPatches(): void {
    const adapter = this.#adapter;
    getPatcher('transcript').replace('attachBtwStream', (_sessionId, streamId: string, question: string) => {
      const { chat } = adapter.writingPane;
      noteSideQuestion(chat, question, streamId);
      this.#reader.readAnswers(chat);
    });
    adapter.renderListeners.push((pane) => this.#paintExchanges(pane));
    adapter.painters.push((_view, pane) => this.#paintExchanges(pane));
  }

  #paintExchanges(pane: Pane): void {
    const { chat } = pane;
    this.#reader.readAnswers(chat);
    const questions = chat.view.rows.filter((row) => isSideQuestion(row) && !pane.clearedKeys?.has(row.key));
    const exchanges = new Map(
      [...document.querySelectorAll<HTMLElement>('#msgInner .msg-row-btw')].map((each) => [
        each.dataset.noteId,
        each,
      ]),
    );
    for (const row of questions) {
      const id = row.id as string;
      const exchange =
        exchanges.get(id) ?? createExchange(id, `${row.message.content}`.slice('/btw '.length));
      exchanges.delete(id);
      exchange.dataset.outcome = row.outcome;
      const result = chat.view.rows.find(({ message }) => message.commandId === id)?.message;
      const prefix = result?._error ? callPage('t', 'btw_failed') : '';
      const placeholder =
        row.outcome === 'unknown' ? translate('unknown') : this.#partialAnswers.get(id) || '...';
      this.#paintAnswer(exchange, result ? `${prefix}${result.content}` : placeholder);
      if (exchange.isConnected) continue;
      insertExchange(pane, row, exchange);
      if (row.outcome === 'accepted') exchange.scrollIntoView({ block: 'end' });
    }
    for (const outdated of exchanges.values()) outdated.remove();
  }

  #paintAnswer(exchange: HTMLElement, answer: string): void {
    const body = exchange.lastElementChild as Element;
    if (this.#renderedAnswers.get(body) === answer) return;
    this.#renderedAnswers.set(body, answer);
    // The page's Markdown renderer escapes and sanitizes its input.
    body.innerHTML = callPage('renderMd', answer);
  }
}
