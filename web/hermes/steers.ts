// Shows each steer below the prompt of its turn, with whether the agent has read it. It is no part of `S.messages`.
import type { Row } from 'turnkeep';
import { describeSteerOutcome, noteSteer } from '../commands/steer.ts';
import { createElement } from '../ui/dom.ts';
import { translate } from '../ui/translations.ts';
import type { Adapter } from './adapter.ts';
import { callPage, doNothing, getPatcher } from './page.ts';
import type { Pane } from './pane.ts';
import { findRowElement } from './projection.ts';

const MAX_TEXT_LENGTH = 120;

/** Uses the page's class names for a steer, and so its style. */
function createSteerElement(row: Row): HTMLElement {
  const text = `${row.message.content}`;
  return createElement(
    'div',
    {
      class: 'steer-indicator',
      'data-note-id': row.id as string,
      'data-outcome': `${row.outcome}`,
      title: text,
    },
    createElement('span', { class: 'steer-badge' }, 'Steer'),
    createElement(
      'span',
      { class: 'steer-body' },
      text.length > MAX_TEXT_LENGTH ? `${text.slice(0, MAX_TEXT_LENGTH)}…` : text,
    ),
    createElement('small', { class: 'turnkeep-outcome' }, describeSteerOutcome(row)),
  );
}

function paintSteers(pane: Pane): void {
  const { rows } = pane.chat.view;
  const outdated = new Set(
    document.querySelectorAll<HTMLElement>('#msgInner .steer-indicator[data-note-id]'),
  );
  let previous: Element | null = null;
  rows.forEach((row, position) => {
    if (row.kind !== 'steer' || pane.clearedKeys?.has(row.key)) return;
    const element =
      [...outdated].find(({ dataset }) => dataset.noteId === row.id && dataset.outcome === row.outcome) ??
      createSteerElement(row);
    const above = rows[position - 1];
    if (above?.kind !== 'steer')
      previous = above?.message.role === 'user' ? findRowElement(pane.rows.indexOf(above)) : null;
    if (!outdated.delete(element)) {
      if (previous) previous.after(element);
      else document.getElementById('msgInner')?.append(element);
    }
    previous = element;
  });
  for (const element of outdated) element.remove();
}

export function patchSteers(adapter: Adapter): void {
  const patcher = getPatcher('transcript');
  patcher.wrap('cmdSteer', (original) => (text?: string) => {
    if (!S.busy && text?.trim()) callPage('showToast', translate('nothingToSteer'), 6000);
    return original(text);
  });
  patcher.wrap('_trySteer', (original) => async (text: string, isExplicit: boolean) => {
    const { chat } = adapter.writingPane;
    const sendCall = adapter.scope?.sendCall;
    if (sendCall) sendCall.isSteer = true;
    const isDelivered = await original(text, isExplicit);
    // The gateway backend takes no steers, and the page queues the text instead.
    if (isDelivered && !sendCall?.isQueued && text?.trim()) noteSteer(chat, text.trim());
    return isDelivered;
  });
  // A steer that has only files has no text to keep, and so gets the page's own row.
  patcher.wrap('_showSteerIndicator', (original) => (text: string) => {
    (adapter.scope?.sendCall?.text.replace(/^\/steer\b/, '').trim() ? doNothing : original)(text);
    callPage('scrollToBottom');
  });
  adapter.renderListeners.push(paintSteers);
  adapter.painters.push((_view, pane) => paintSteers(pane));
}
