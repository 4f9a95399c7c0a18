// The page folds a turn's tool calls and earlier text into a work log. These keep it true to the view.
import type { Message } from 'turnkeep';
import type { Adapter } from './adapter.ts';
import { callPage, getPatcher } from './page.ts';
import type { Pane } from './pane.ts';
import { findRowElement } from './projection.ts';

/** Before an error, what the page folds away is the partial answer. Only the user may hide that. */
function unfoldFailedTurns(pane: Pane): void {
  pane.projectedMessages.forEach((message, position) => {
    if (!message._error) return;
    const turn = findRowElement(position)?.closest('.assistant-turn');
    const folds = turn?.querySelectorAll<HTMLElement>('.tool-worklog-summary[aria-expanded="false"]');
    for (const fold of folds ?? []) {
      const key = fold.parentElement?.dataset.activityDisclosureKey;
      if (callPage('_readActivityDisclosureState', key) !== 'closed') fold.click();
    }
  });
}

interface Entry {
  role?: string;
  text?: string;
}

const removeWhitespace = (text = ''): string => text.replace(/\s+/g, '');

/** A gateway's turn is stored as one row that joins all its text, which the log would then repeat. */
function removeJoinedText(entries: Entry[], answer: string | undefined): Entry[] {
  const prose = entries.filter(({ role }) => role === 'prose');
  const isJoined = removeWhitespace(answer).startsWith(
    prose.map(({ text }) => removeWhitespace(text)).join(''),
  );
  return isJoined ? entries.filter(({ role }) => role !== 'prose') : entries;
}

export function patchWorklogs(adapter: Adapter): void {
  const patcher = getPatcher('transcript');
  adapter.renderListeners.push(unfoldFailedTurns);
  patcher.wrap('_anchorSceneRowsForRendering', (original) => (scene, options) => {
    const entries = original(scene, options);
    return options?.settled ? removeJoinedText(entries, scene?.final_answer) : entries;
  });
  // The page renders an ended turn with its log open, and again unless it can close the log. No log needs no render.
  patcher.wrap('_collapseJustSettledWorklogInPlace', (original) => (streamId: string) => {
    const lastTurn = [...document.querySelectorAll('#msgInner > .assistant-turn')].at(-1);
    return (
      original(streamId) ||
      (!!lastTurn && !lastTurn.querySelector('[data-anchor-settled-scene-owner], .transparent-event-row'))
    );
  });
  // The page attaches a tool call to the nearest answer above it, even that of an earlier turn.
  patcher.wrap('_assistantToolAnchorIdxForMessage', (original) => (messages: Message[], position: number) => {
    const anchor: number = original(messages, position);
    return messages.slice(anchor, position).some(({ role }) => role === 'user') ? position : anchor;
  });
}
