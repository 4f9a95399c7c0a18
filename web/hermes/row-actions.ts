// Edit, Retry, Regenerate and Fork. The page finds a row on the server by its position on screen, and takes the last
// row on screen for the last turn. Client-only rows and holes make both wrong, so the core gets the row's key.
import type { RewriteResult } from 'turnkeep';
import { createElement } from '../ui/dom.ts';
import { reasonOf } from '../ui/notice.ts';
import { getEditWarning, isPromptRow } from '../ui/rewrite-outcome.ts';
import type { Adapter } from './adapter.ts';
import { callPage, getPatcher, hasPageFunction, showErrorToast } from './page.ts';
import type { Pane } from './pane.ts';
import { findRowElement, isNote } from './projection.ts';
import { getQueueOptions, type QueueOptions } from './queue-options.ts';
import { findLastPromptKey, reportRewrite } from './rewrites.ts';
import { closeEditBox } from './text-boxes.ts';

const patcher = getPatcher('transcript');

/** Returns the position of the row that Regenerate replaces, or -1 if the last turn has no answer. */
function findLastAnswer({ rows }: Pane): number {
  const position = rows.findLastIndex((row) => !isNote(row) && row.message.role !== 'tool');
  return rows[position]?.message.role === 'assistant' ? position : -1;
}

/** Moves one of the page's row buttons from a note to the row at `position`, since it acts on a turn. */
function moveActionButton(pane: Pane, position: number, action: 'edit' | 'regenerate'): void {
  const [onclick, titleKey, icon] =
    action === 'edit'
      ? ['editMessage(this)', 'edit_message', 'pencil']
      : ['regenerateResponse(this)', 'regenerate', 'rotate-ccw'];
  const selector = `[onclick="${onclick}"]`;
  pane.rows.forEach((row, notePosition) => {
    if (notePosition > position && isNote(row))
      findRowElement(notePosition)?.querySelector(selector)?.remove();
  });
  const actions = findRowElement(position)?.querySelector('.msg-actions');
  if (!actions || actions.querySelector(selector)) return;
  // The page caches the transcript as HTML, which keeps an attribute but not a listener.
  const button = createElement('button', {
    class: 'msg-action-btn',
    title: callPage('t', titleKey),
    onclick,
  });
  button.innerHTML = callPage('li', icon, 13);
  if (action === 'edit') actions.prepend(button);
  else actions.append(button);
}

function moveActionsToLastTurn(pane: Pane): void {
  const promptPosition = pane.rows.findLastIndex(isPromptRow);
  if (!pane.rows.slice(promptPosition + 1).some(isNote)) return;
  if (!pane.rows[promptPosition]?.kind) moveActionButton(pane, promptPosition, 'edit');
  moveActionButton(pane, findLastAnswer(pane), 'regenerate');
}

/** After a fast rewrite, the second click of a double click would reach the button of another row. */
const isRepeatedClick = (): boolean => window.event instanceof MouseEvent && window.event.detail > 1;

/** `phraseKey` names the page's own words for a failure. */
function reportOutcome(pane: Pane, rewrite: Promise<RewriteResult>, phraseKey: string): Promise<unknown> {
  return rewrite.then(
    (result) => reportRewrite(pane, result, phraseKey),
    (error) => showErrorToast(`${callPage('t', phraseKey)}${reasonOf(error)}`),
  );
}

/** Returns the options of a prompt that is sent again. Without this call the server may replace a chosen model. */
function prepareResend(adapter: Adapter, pane: Pane): QueueOptions {
  const { id } = pane.chat;
  callPage('_reArmRecoveryPick', id, callPage('_deliberateSessionModelPick', id));
  return getQueueOptions(adapter, pane);
}

async function retryLastTurn(adapter: Adapter, phraseKey: string): Promise<unknown> {
  const pane = adapter.writingPane;
  const options = prepareResend(adapter, pane);
  const key = await findLastPromptKey(pane);
  if (!key) return callPage('showToast', 'No previous message to retry.');
  return reportOutcome(pane, pane.chat.retry(key, options), phraseKey);
}

async function editPrompt(adapter: Adapter, position: number, text: string): Promise<unknown> {
  const { pane } = adapter;
  const key = pane.rows[position]?.key;
  if (!key || S.busy) return undefined;
  const [message, options] = [getEditWarning(pane.chat, key), prepareResend(adapter, pane)];
  if (message && !(await callPage('showConfirmDialog', { message, danger: true, focusCancel: true })))
    return undefined;
  const rewrite = pane.chat.editPrompt(key, text, options);
  if (pane === adapter.pane && pane.chat.view.rewrite?.key === key) closeEditBox(findRowElement(position));
  return reportOutcome(pane, rewrite, 'edit_failed');
}

export function patchRowActions(adapter: Adapter): void {
  adapter.renderListeners.push(moveActionsToLastTurn);
  patcher.replace('submitEdit', (position: number, text: string) => editPrompt(adapter, position, text));
  // The page refuses in these two cases, and says why.
  patcher.wrap(
    'cmdRetry',
    (original) => () =>
      !S.session || S.session.is_cli_session ? original() : retryLastTurn(adapter, 'retry_failed'),
  );
  patcher.replace('regenerateResponse', (button: Element) => {
    const { pane } = adapter;
    const key = pane.rows[Number(button?.closest<HTMLElement>('[data-msg-idx]')?.dataset.msgIdx)]?.key;
    if (!key || S.busy || isRepeatedClick()) return undefined;
    // A version without this function has no request that regenerates, and sends the prompt again.
    if (!hasPageFunction('startRegeneration')) return retryLastTurn(adapter, 'regen_failed');
    // The sidebar shows that a turn runs.
    return reportOutcome(pane, pane.chat.regenerate(key), 'regen_failed').then(() =>
      callPage('renderSessionList'),
    );
  });
  patcher.wrap('forkFromMessage', (original) => (rowCount: number) => {
    const { pane } = adapter;
    if (isRepeatedClick() || pane.chat.view.rewrite?.kind === 'fork') return undefined;
    const forkKey = pane.rows.slice(0, rowCount).findLast((row) => row.status === 'stored')?.key;
    const scope = { ...adapter.createScope(pane, true), forkKey };
    return adapter.scopes.settleInScope(undefined, scope).then(() => original(rowCount));
  });
  // `/clear` empties the screen and does not change the server.
  patcher.wrap('cmdClear', (original) => () => {
    adapter.pane.clearedKeys = new Set(adapter.pane.chat.view.rows.map((row) => row.key));
    return original();
  });
}
