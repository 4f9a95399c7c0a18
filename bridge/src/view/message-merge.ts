// Decides which object a row keeps when it gets another copy of its message.
import type { Format } from '../api/format.js';
import type { Message } from '../api/view.js';
import { isObject } from '../marshal/content.js';

/** Deeper values count as different, which also ends the comparison of a circular one. */
const MAX_COMPARISON_DEPTH = 64;

export function isDeepEqual(a: unknown, b: unknown, depth = 0): boolean {
  if (Object.is(a, b)) return true;
  if (!isObject(a) || !isObject(b) || depth > MAX_COMPARISON_DEPTH) return false;
  if (Array.isArray(a) !== Array.isArray(b)) return false;
  // A Date has no keys, and is compared by its time.
  if (a instanceof Date) return b instanceof Date && +a === +b;
  let fieldCount = 0;
  for (const field in a) {
    if (!isDeepEqual(a[field], b[field], depth + 1)) return false;
    fieldCount++;
  }
  for (const _ in b) fieldCount--;
  return !fieldCount;
}

export const mergeMessages = (format: Format<Message>, older: Message | undefined, newer: Message): Message =>
  (older && format.mergeMessages?.(older, newer)) ?? newer;

/** Whether `copy` would add nothing to `current`, at any depth. */
export function isRedundantCopy(format: Format<Message>, current: Message, copy: Message): boolean {
  if (current === copy || !format.mergeMessages) return isDeepEqual(current, copy);
  for (const field in copy) if (!isDeepEqual(current[field], copy[field])) return false;
  return current._content_truncated === copy._content_truncated;
}
