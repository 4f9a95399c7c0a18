// A write that the database has not confirmed, and the compare-and-swap that guards a message's writes.
import { readJournal, writeJournalEntry } from './journal.js';
import { getRevision, isMessageKey, isSamePath, type StoredRecord } from './record.js';
import { acquireRevisionLock } from './revision-lock.js';

export interface WriteRequest {
  stored: StoredRecord;
  /** Unless empty, the revision that the stored record must have. */
  expect?: string;
  /** The write may be accepted only if it is certain that no other tab replaces the same revision. */
  exclusive?: boolean;
  /** Called once. An accepted write is in the database, or is kept for a retry. */
  onResult?(isAccepted: boolean): void;
}

/** Shared by consecutive unconfirmed writes to one path. */
interface WriteChain {
  /** The revisions that storage can hold if no other tab has written. Empty stands for no record. */
  revisions: string[];
  /** The transactions that have stored a record at this path, or still may. */
  transactionCount: number;
  /** Another tab has won against one of the writes, and so against all later ones. */
  isRejected?: boolean;
}

export interface PendingWrite extends WriteRequest {
  chain: WriteChain;
  isAccepted?: boolean;
  isBroadcast?: boolean;
  /** The other tab's record that this write lost against. */
  conflict?: StoredRecord;
  /** The result of `acquireRevisionLock`, which is requested once. */
  hasLock?: boolean | undefined;
}

export function createPendingWrite(request: WriteRequest, pendingWrites: Set<PendingWrite>): PendingWrite {
  const { stored, expect: expectedRevision = '' } = request;
  const previous =
    isMessageKey(stored) && [...pendingWrites].findLast((write) => isSamePath(write.stored, stored))?.chain;
  const chain =
    previous && (!stored.record || previous.revisions.includes(expectedRevision))
      ? previous
      : { revisions: [expectedRevision], transactionCount: expectedRevision || !stored.record ? 1 : 0 };
  chain.revisions.push(getRevision(stored));
  return { ...request, chain };
}

/** Whether the write is to a message that no other tab or later page can have. */
export const isPrivateMessage = ({ stored, chain }: PendingWrite): boolean =>
  isMessageKey(stored) && !chain.transactionCount;

/** Compares the expected revision with the journal's record, or else `databaseRecord`. Records a conflict. */
export function checkRevision(write: PendingWrite, databaseRecord?: StoredRecord): boolean {
  const current = readJournal().find((entry) => isSamePath(entry, write.stored)) ?? databaseRecord;
  if (current && !write.chain.revisions.includes(getRevision(current))) write.conflict = current;
  return !write.conflict && !write.chain.isRejected;
}

/** Resolves to whether the write is accepted, or to undefined if that has to wait for the database. */
export async function decideWrite(write: PendingWrite, isCommitted: boolean): Promise<boolean | undefined> {
  const { stored, expect: expectedRevision } = write;
  if (expectedRevision && !checkRevision(write)) return false;
  if (write.isAccepted || !isMessageKey(stored) || isPrivateMessage(write)) return true;
  if (expectedRevision) write.hasLock ??= await acquireRevisionLock(stored.key, expectedRevision);
  if (write.hasLock === false) return false;
  if (isCommitted) return true;
  if (write.exclusive) return (write.hasLock && writeJournalEntry(stored)) || undefined;
  writeJournalEntry(stored);
  return true;
}
