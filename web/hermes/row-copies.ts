// The page attaches a failed or stopped turn's work log to the rows in the ending's payload, and then assigns
// those to `S.messages`. An event carries JSON, so they are copies, and what the page adds must be copied back.
import type { Message } from 'turnkeep';
import type { Pane } from './pane.ts';

const KEY_FIELD = '_turnkeep_row_key';

/** Copies the stored rows. Returns none if the turn is not among them, so that its log goes to no earlier one. */
export function copyStoredRows({ chat }: Pane): Message[] {
  const { rows } = chat.view;
  if (rows.some(({ status, ending }) => status === 'pending' && ending)) return [];
  return rows.flatMap(({ status, key, message }) =>
    status === 'stored' ? [{ ...message, [KEY_FIELD]: key }] : [],
  );
}

/** Adds each copy's new fields to its original, and returns the messages that are not copies. */
export function mergeRowCopies({ chat }: Pane, messages: Message[]): Message[] {
  const copies = new Map(messages.map((message) => [message?.[KEY_FIELD], message]));
  for (const { key, message } of chat.view.rows) {
    for (const [field, value] of Object.entries(copies.get(key) ?? {})) {
      if (field !== KEY_FIELD) message[field] ??= value;
    }
  }
  return messages.filter((message) => message?.[KEY_FIELD] === undefined);
}
