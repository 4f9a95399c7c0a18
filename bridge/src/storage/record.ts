// A record together with its path in storage. docs/storage.md has the format.
import type { RecordRecord } from '../module/schema.js';

export interface StoredRecord {
  profile: string;
  conversation: string;
  key: string;
  /** Null deletes every record of the conversation whose key begins with `key`. */
  record: RecordRecord | null;
  /** The bytes of a file record. */
  file?: File | undefined;
  /** The original `record` of a value that failed validation and has been reported. */
  damaged?: unknown;
}

export type RecordPath = [profile: string, conversation: string, key: string];

export const getPath = ({ profile, conversation, key }: StoredRecord): RecordPath => [
  profile,
  conversation,
  key,
];

export const serializePath = (stored: StoredRecord): string => JSON.stringify(getPath(stored));

export const isMessageKey = ({ key }: StoredRecord): boolean => key.startsWith('message/');

/** The revision of a record that has one. It is empty for any other record, and for a deletion. */
export const getRevision = ({ record }: StoredRecord): string =>
  (record?.message ?? record?.draft ?? record?.pause)?.revision ?? '';

const isSameConversation = (a: StoredRecord, b: StoredRecord): boolean =>
  a.conversation === b.conversation && a.profile === b.profile;

export const isSamePath = (a: StoredRecord, b: StoredRecord): boolean =>
  a.key === b.key && isSameConversation(a, b);

/** Whether `write` replaces or deletes the record at the path of `target`. */
export const isOverwrittenBy = (target: StoredRecord, write: StoredRecord): boolean =>
  write.record
    ? isSamePath(target, write)
    : isSameConversation(target, write) && target.key.startsWith(write.key);

/** Whether applying `later` makes `earlier` unnecessary. A put does not cover a deletion's whole prefix. */
export const isSupersededBy = (earlier: StoredRecord, later: StoredRecord): boolean =>
  isOverwrittenBy(earlier, later) && !(later.record && !earlier.record);
