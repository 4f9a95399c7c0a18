// The notes that hold a command and its result. Both pages store these.
import type { Chat, Message, Row } from 'turnkeep';
import { reasonOf } from '../ui/notice.ts';

/** Adds the row of a command, which has an outcome, and returns its id. */
export const noteCommand = (chat: Chat, text: string, fields?: Message): string =>
  chat.note({ role: 'command', content: text.trim(), ...fields }, text);

/** Adds the result of the command with `commandId`, and marks that command as answered. */
export function noteResult(
  chat: Chat,
  commandId: string | undefined,
  fields: Message,
  kind?: 'side-question',
): void {
  if (commandId) chat.answered(commandId, 'result-observed');
  chat.note({ role: 'result', commandId, ...fields }, undefined, kind);
}

/** Marks a command as failed, with the reason. With no reply the server may have acted, so the outcome is unknown. */
export function noteFailure(chat: Chat, commandId: string, error: unknown): void {
  const isReplyLost = error instanceof TypeError || error instanceof DOMException;
  chat.answered(commandId, isReplyLost ? 'unknown' : 'failed');
  if (!isReplyLost) chat.note({ role: 'result', commandId, content: reasonOf(error), _error: true });
}

/** Whether a note has one of the two roles above, which no server uses. */
export const isCommandState = ({ message }: Row): boolean =>
  message.role === 'command' || message.role === 'result';

/** Lists the rows of the commands called `name`, each with the text that follows the name. */
export const findCommands = (chat: Chat, name: string): { row: Row; argument: string }[] =>
  chat.view.rows
    .filter(({ outcome, message }) => outcome && `${message.content}`.split(/\s/, 1)[0] === name)
    .map((row) => ({ row, argument: `${row.message.content}`.slice(name.length).trim() }));
