// Derives the page's messages from the view.
import type { Message, Row, Segment } from 'turnkeep';
import { isCommandState } from '../commands/notes.ts';
import type { Pane } from './pane.ts';

// A symbol survives the page's `{...row}` copies and stays out of JSON.
const ORIGIN = Symbol('turnkeep');
type Origin = 'core' | 'server';
type TaggedMessage = Message & { [ORIGIN]?: Origin };

export const getOrigin = (message: TaggedMessage | undefined): Origin | undefined => message?.[ORIGIN];

/** Records where messages came from, unless that is already known. */
export function tagMessages(messages: unknown, origin: Origin): void {
  if (!Array.isArray(messages)) return;
  for (const message of messages) if (message && typeof message === 'object') message[ORIGIN] ??= origin;
}

export function createToolRecord({ id, name, args, text, done, failed }: Segment): Message {
  let parsedArgs: unknown = {};
  try {
    parsedArgs = JSON.parse(args);
  } catch {
    // Arguments that are not JSON are shown as none.
  }
  return {
    tid: id || undefined,
    name,
    args: parsedArgs,
    preview: text,
    snippet: text,
    done,
    is_error: failed,
  };
}

/** Converts an answer that is not stored to the shape that the page gives an interrupted one. */
function getPartialMessage(pane: Pane, row: Row): Message {
  const message = pane.partialMessages.get(row) ?? {
    role: 'assistant',
    content: [row.message.content, row.error && `**Error:** ${row.error}`].filter(Boolean).join('\n\n'),
    _partial: true,
    _partial_tool_calls: (row.message.segments as Segment[])
      .filter((segment) => segment.kind === 'tool')
      .map(createToolRecord),
  };
  pane.partialMessages.set(row, message);
  return message;
}

/** Returns the message that the page renders for a row, if any. */
function getPageMessage(pane: Pane, row: Row, nextRow: Row | undefined): Message | undefined {
  const { message, status } = row;
  // The page paints a running answer from its stream.
  if (status === 'live' || status === 'gap' || pane.clearedKeys?.has(row.key)) return undefined;
  if (message.segments)
    return nextRow?.message._anchor_activity_scene ? undefined : getPartialMessage(pane, row);
  if (status === 'sending' || status === 'pending') {
    message._pending = true;
    if (row.kind === 'agent-turn') message._source = 'process_wakeup';
    message._ts ??= pane.chat.view.live?.startedAt || Date.now() / 1000;
  } else if (status === 'local') {
    if (isCommandState(row) || pane.trailingNoteKeys?.has(row.key)) return undefined;
    delete message._pending;
    // The page takes a note that follows a turn for its answer, and would fold the real one into this log.
    delete message._anchor_activity_scene;
  }
  return message.role && !message.recovery_control ? message : undefined;
}

/** Returns the page's messages for the current view, and the row behind each. `S.messages` does not change. */
export function deriveMessages(pane: Pane): { messages: Message[]; rows: Row[] } {
  const viewRows = pane.chat.view.rows;
  const messages: Message[] = [];
  const rows: Row[] = [];
  viewRows.forEach((row, position) => {
    const message: TaggedMessage | undefined = getPageMessage(pane, row, viewRows[position + 1]);
    if (!message) return;
    message[ORIGIN] = 'core';
    messages.push(message);
    rows.push(row);
  });
  return { messages, rows };
}

/** Whether a row is a command's echo or result, and so no part of a turn. */
export const isNote = (row: Row): boolean => row.status === 'local' && !row.message.segments;

/** At an ending, the page gives the turn's work log, duration and usage to the last assistant row, even a note. */
export function hideTrailingNotes(pane: Pane): void {
  const { rows } = pane.chat.view;
  const trailingNotes = rows.slice(rows.findLastIndex((row) => !isNote(row)) + 1);
  pane.trailingNoteKeys = new Set(trailingNotes.map(({ key }) => key));
}

/** Returns the transcript index of the first stored row at or after a position in `S.messages`. */
export const getStoredIndex = (pane: Pane, position: number): number =>
  pane.rows.slice(position).find((row) => row.status === 'stored')?.index ?? pane.chat.view.history.total;

/** Returns the element that the page rendered for a position in `S.messages`. */
export const findRowElement = (position: number): HTMLElement | null =>
  document.querySelector(`#msgInner [data-msg-idx="${position}"]`);

export function setPagingOffsets(pane: Pane): void {
  _oldestIdx = pane.rows[0]?.index ?? (pane.rows.length ? getStoredIndex(pane, 0) : 0);
  _messagesTruncated = !pane.clearedKeys && pane.chat.view.history.offset > 0;
}

/** Calls a function of the page with `messages` as the whole transcript, so that it loads no more. */
export function runWithMessages(pane: Pane, messages: Message[], callback: () => void): void {
  pane.substituteMessages = messages;
  _messagesTruncated = false;
  try {
    callback();
  } finally {
    pane.substituteMessages = undefined;
    setPagingOffsets(pane);
  }
}
