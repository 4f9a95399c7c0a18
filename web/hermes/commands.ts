// Connects the page's `/background` to the shared command handling, and labels command rows.
import type { Chat } from 'turnkeep';
import { BackgroundPoller } from '../commands/background.ts';
import { noteCommand } from '../commands/notes.ts';
import { createElement } from '../ui/dom.ts';
import { translate } from '../ui/translations.ts';
import type { Adapter } from './adapter.ts';
import { callPage, getPatcher } from './page.ts';
import type { Pane } from './pane.ts';
import { findRowElement } from './projection.ts';

const patcher = getPatcher('transcript');

const getTimestamp = (): number => Date.now() / 1000;

function labelOutcomes(pane: Pane): void {
  pane.rows.forEach(({ outcome }, position) => {
    const row = outcome && findRowElement(position);
    if (!row || row.dataset.outcome === outcome) return;
    row.dataset.outcome = outcome;
    row.querySelector('.turnkeep-outcome')?.remove();
    row.append(createElement('small', { class: 'turnkeep-outcome' }, translate(outcome)));
  });
}

function patchBackground(adapter: Adapter): void {
  const poller = new BackgroundPoller(({ task_id: taskId, prompt, answer }) => {
    callPage('hideBackgroundBadge', taskId);
    callPage('showToast', callPage('t', 'bg_complete'));
    const heading = `**${callPage('t', 'bg_label')}** ${prompt.slice(0, 80)}`;
    const content = `${heading}\n\n${answer || callPage('t', 'bg_no_answer')}`;
    return { role: 'assistant', content, _background: true, _ts: getTimestamp() };
  });
  // The poll outlives the command, so its timers must not inherit that scope.
  const pollResults = (chat: Chat): unknown =>
    adapter.scopes.runInScope(undefined, () => poller.pollResults(chat));
  patcher.replace('startBackgroundPolling', (sessionId: string, _taskId, prompt: string) => {
    const { chat } = adapter.writingPane;
    noteCommand(chat, `/background ${prompt}`, { role: 'user', sessionId, _ts: getTimestamp() });
    pollResults(chat);
  });
  // After a reload, the rows say which tasks still wait.
  adapter.painters.push((_view, { chat }) => pollResults(chat));
}

export function patchCommands(adapter: Adapter): void {
  patchBackground(adapter);
  adapter.renderListeners.push(labelOutcomes);
  adapter.painters.push((_view, pane) => labelOutcomes(pane));
}
