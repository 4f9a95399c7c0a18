import { isOverwrittenBy, type StoredRecord } from './record.js';

/** A copy of every profile's records, so that a machine can be rebuilt without waiting for storage. */
export class RecordCache {
  /** Each conversation's records, by key. */
  readonly #conversations = new Map<string, Map<string, StoredRecord>>();

  applyWrite(write: StoredRecord): void {
    const name = serializeConversation(write);
    const records = this.#conversations.get(name) ?? new Map<string, StoredRecord>();
    if (write.record) records.set(write.key, write);
    else
      for (const stored of records.values()) if (isOverwrittenBy(stored, write)) records.delete(stored.key);
    if (records.size) this.#conversations.set(name, records);
    else this.#conversations.delete(name);
  }

  hasPath(stored: StoredRecord): boolean {
    return !!this.#conversations.get(serializeConversation(stored))?.has(stored.key);
  }

  /** Returns the matching records in key order, which is the order that the core restores them in. */
  findRecords(isMatch: (stored: StoredRecord) => boolean): StoredRecord[] {
    return [...this.#conversations.values()]
      .flatMap((records) => [...records.values()].filter(isMatch))
      .sort((a, b) => (a.key < b.key ? -1 : 1));
  }

  /** Deletes every record of each conversation that has a matching one. */
  deleteRecords(isMatch: (stored: StoredRecord) => boolean): void {
    for (const stored of this.findRecords(isMatch)) this.applyWrite({ ...stored, key: '', record: null });
  }
}

const serializeConversation = ({ profile, conversation }: StoredRecord): string =>
  `${profile.length} ${profile}${conversation}`;
