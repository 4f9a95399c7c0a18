// Keeps message writes in localStorage while IndexedDB fails. An entry overrides the database's record, so
// that a message which was sent meanwhile is not found queued by another tab or after a reload.
import { type StoredRecord, serializePath } from './record.js';

const KEY_PREFIX = 'turnkeep-journal:';

const getItemKey = (stored: StoredRecord): string => KEY_PREFIX + serializePath(stored);

/** Returns no entries if localStorage is missing or forbidden. */
export function readJournal(): StoredRecord[] {
  try {
    return Object.keys(localStorage)
      .filter((itemKey) => itemKey.startsWith(KEY_PREFIX))
      .map((itemKey) => JSON.parse(localStorage[itemKey]));
  } catch {
    return [];
  }
}

/** Returns false if localStorage is missing, forbidden or full. */
export function writeJournalEntry(write: StoredRecord): boolean {
  try {
    localStorage.setItem(getItemKey(write), JSON.stringify(write));
    return true;
  } catch {
    return false;
  }
}

export function deleteJournalEntries(isMatch: (entry: StoredRecord) => boolean): void {
  for (const entry of readJournal()) if (isMatch(entry)) localStorage.removeItem(getItemKey(entry));
}
