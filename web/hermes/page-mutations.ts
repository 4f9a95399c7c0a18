// Turns the page's writes to `S.messages` into events, and then sets the array from the view.
import type { Chat, Message } from 'turnkeep';
import type { Adapter } from './adapter.ts';
import type { Pane } from './pane.ts';
import { deriveMessages, getOrigin, tagMessages } from './projection.ts';
import { mergeRowCopies } from './row-copies.ts';

/** No command adds more rows than this. A longer run is history from a read that the core did not see. */
const MAX_COMMAND_ROWS = 4;

const hasSameItems = (first: readonly unknown[], second: readonly unknown[]): boolean =>
  first.length === second.length && first.every((item, index) => item === second[index]);

function noteAddedMessages(adapter: Adapter, messages: Message[]): void {
  const { scope } = adapter;
  const { chat } = adapter.writingPane;
  // The core already shows the prompt and the live answer.
  const isPrompt = (message: Message): boolean =>
    !!message._pending || (message.role === 'user' && !!scope?.sendCall?.isPromptShown);
  const added = messages.filter(
    (message) => message?.role && !getOrigin(message) && !message._live && !isPrompt(message),
  );
  tagMessages(added, 'core');
  // The page words the prompt of a message that has only files.
  const pagePrompt = messages.find((message) => message?._pending && !getOrigin(message));
  const sendingRow = pagePrompt && chat.view.rows.findLast(({ status }) => status === 'sending');
  if (sendingRow) sendingRow.message.content ||= pagePrompt.content;
  // A tool row, such as a handoff summary, is a copy of one that the server has stored.
  const isHistory = added.length > MAX_COMMAND_ROWS || added.some(({ role }) => role === 'tool');
  if (isHistory || messages.some((message) => getOrigin(message) === 'server')) chat.load();
  if (isHistory || scope?.isVoid) return;
  for (const message of added) {
    const text = `${message.content}`;
    const isCommand = message.role === 'user' && text.startsWith('/') && !message._clarify_response;
    // The page would take a command's error for the answer of the turn that is running.
    if (scope?.isTurnEnding || (message._error && chat.view.live)) message._transient = true;
    const id = chat.note(message, isCommand ? text : undefined, message._goalStatus ? 'goal' : undefined);
    if (scope && isCommand) scope.commandId = id;
    else if (scope?.commandId) chat.answered(scope.commandId, message._error ? 'failed' : 'result-observed');
  }
}

/** `assignedMessages` is an array that the page has assigned to `S.messages`. It can only add rows. */
export function syncPageMutations(adapter: Adapter, pane: Pane, assignedMessages?: unknown): void {
  const isUnchanged = hasSameItems(pane.messages, pane.projectedMessages);
  if (!isUnchanged) {
    // The page pops a command's echo when the text turns out not to be a command.
    for (const { status, id } of pane.rows.slice(pane.messages.length)) {
      if (status === 'local' && id) pane.chat.removeNote(id);
    }
    noteAddedMessages(adapter, pane.messages);
  }
  if (Array.isArray(assignedMessages) && assignedMessages !== pane.messages)
    noteAddedMessages(adapter, mergeRowCopies(pane, assignedMessages));
  const { messages, rows } = deriveMessages(pane);
  pane.rows = rows;
  if (isUnchanged && hasSameItems(messages, pane.projectedMessages)) return;
  pane.projectedMessages = messages;
  pane.messages = messages.slice();
}

/**
 * Removes the rows that the page shows only until a turn ends or the conversation is opened again: the answer
 * to a clarify card, a goal's status, and a substitute for an ending's stored row.
 */
export function removeTransientNotes(chat: Chat): void {
  for (const { status, id, message } of chat.view.rows) {
    if (status === 'local' && id && (message._clarify_response || message._transient)) chat.removeNote(id);
  }
}

/** Shows the stored rows that `/clear` hid, as the page does when it next replaces its transcript. */
export function restoreClearedRows(pane: Pane): void {
  const { chat, clearedKeys } = pane;
  pane.clearedKeys = undefined;
  for (const { status, id, key, outcome } of chat.view.rows) {
    // The row of an unanswered command is what collects its result.
    if (status === 'local' && id && clearedKeys?.has(key) && outcome !== 'accepted') chat.removeNote(id);
  }
}
