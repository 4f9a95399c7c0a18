// The rows that the server has stored of one conversation, by index. A hole is a row that has not loaded.
import type { Format } from '../api/format.js';
import type { Message, Row } from '../api/view.js';
import type { Effect, EventPayload } from '../engine/dispatcher.js';
import { isObject } from '../marshal/content.js';
import { isRedundantCopy, mergeMessages } from './message-merge.js';

export class StoredRows {
  rows: (Row | undefined)[] = [];
  /** An earlier view may still build its rows from `rows`, which must then be copied before a write. */
  isShared = false;

  /** Returns whether any row changed. */
  putRows(effect: Effect<'putRows'>, payload: EventPayload, format: Format<Message>): boolean {
    let isChanged = false;
    for (let i = 0; i < effect.count; i++) {
      const index = effect.index + i;
      const key = effect.key + i;
      const current = this.rows[index];
      let message = payload.rows?.[effect.pageIndex + i] as Message;
      if (!isObject(message)) message = {};
      if (current?.key === key) {
        if (isRedundantCopy(format, current.message, message)) continue;
        message = mergeMessages(format, current.message, message);
      }
      this.setRow(index, { key, status: 'stored', message, index });
      isChanged = true;
    }
    return isChanged;
  }

  setRow(index: number, row: Row): void {
    if (this.isShared) this.rows = this.rows.slice();
    this.isShared = false;
    if (index > this.rows.length) this.rows.length = index;
    this.rows[index] = row;
  }
}
