// Writes records in order. While the database fails, it decides writes without it and retries them later.
import { setBackgroundTimeout } from '../timeout.js';
import { type Database, isTimeoutError } from './database.js';
import { deleteJournalEntries } from './journal.js';
import {
  checkRevision,
  createPendingWrite,
  decideWrite,
  isPrivateMessage,
  type PendingWrite,
  type WriteRequest,
} from './pending-write.js';
import { isOverwrittenBy, isSupersededBy, type StoredRecord } from './record.js';

const WRITE_TIMEOUT_MS = 2000;
/** The slowest copy of a file that does not count as a stall: 20 MB a second. */
const FILE_BYTES_PER_MS = 20_000;

/** Doubles with each failure, up to 16. */
const getBackoffFactor = (failureCount: number): number => 2 ** Math.min(failureCount, 4);

export const getRetryDelayMs = (failureCount: number): number => 250 * getBackoffFactor(failureCount);

export interface WriterListener {
  /** Other tabs are to be told of these writes. */
  onAccepted(writes: StoredRecord[]): void;
  /** Records for the core. `isLive` is set for another tab's writes, and unset for the one load of all profiles. */
  onRecords(records: StoredRecord[], isLive: boolean): void;
  /** A retry has failed. With `file`, only that file's bytes could not be stored. */
  onFailure(error: unknown, file?: File): void;
}

export interface Writer {
  /** Begins to use the database. Before it has been read, a write could replace a draft that was never loaded. */
  startWriting(): void;
  /** The writes are one transaction, unless it fails. */
  writeRecords(requests: WriteRequest[]): void;
  /** Cancels the pending writes that match. One that is undecided is reported as not accepted. */
  cancelWrites(isMatch: (write: PendingWrite) => unknown): void;
  clearRecords(): Promise<void>;
  /** Resolves when the transactions in progress have ended or timed out. */
  close(): Promise<void>;
}

export function createWriter(database: Database, listener: WriterListener): Writer {
  /** Unless it is `direct`, new writes join the pending ones and start no transaction of their own. */
  let state: 'unloaded' | 'direct' | 'retrying' = 'unloaded';
  /** In order of request. */
  const pendingWrites = new Set<PendingWrite>();
  let isClearPending = false;
  let isClosed = false;
  let failureCount = 0;
  let openFileBytes = 0;
  let lastDecision: Promise<void> = Promise.resolve();
  const runningTasks = new Set<Promise<unknown>>();

  const isPending = (write: PendingWrite): boolean => pendingWrites.has(write);

  function trackTask(task: Promise<unknown>): void {
    runningTasks.add(task);
    task.finally(() => runningTasks.delete(task));
  }

  function setResult(write: PendingWrite, isAccepted: boolean): void {
    if (write.isAccepted !== undefined) return;
    write.isAccepted = isAccepted;
    write.onResult?.(isAccepted);
  }

  const findWrites = (isMatch: (write: PendingWrite) => unknown): PendingWrite[] =>
    [...pendingWrites].filter(isMatch);

  function removeWrites(writes: PendingWrite[]): void {
    for (const write of writes.filter((each) => pendingWrites.delete(each))) setResult(write, false);
  }

  /** Decides writes in order, after all earlier ones, and reports the results. */
  function decideWrites(writes: PendingWrite[], isCommitted: boolean): Promise<void> {
    lastDecision = lastDecision
      .then(async () => {
        const accepted: PendingWrite[] = [];
        const rejected: PendingWrite[] = [];
        for (const write of writes.filter(isPending)) {
          const isAccepted = await decideWrite(write, isCommitted);
          if (isAccepted !== undefined) (isAccepted ? accepted : rejected).push(write);
          if (isAccepted === false) write.chain.isRejected = true;
        }
        // A sign-out may have cancelled a write while its lock was awaited.
        const broadcast = accepted.filter(
          (write) => isPending(write) && !write.isBroadcast && !isPrivateMessage(write),
        );
        for (const write of broadcast) write.isBroadcast = true;
        listener.onAccepted(broadcast.map((write) => write.stored));
        for (const write of accepted) setResult(write, true);
        removeWrites(rejected);
        // A newer draft comes with its tab's broadcast, which also has the bytes of its files.
        listener.onRecords(
          rejected.flatMap(({ conflict }) => (!conflict || conflict.record?.draft ? [] : conflict)),
          true,
        );
        if (isCommitted) {
          deleteJournalEntries((entry) => accepted.some((write) => isOverwrittenBy(entry, write.stored)));
        }
      })
      .catch(listener.onFailure);
    return lastDecision;
  }

  /** Decides only the chains of `changed`, because deciding a whole backlog for each of its writes blocks the page. */
  async function decideWithoutDatabase(changed = [...pendingWrites]): Promise<void> {
    const chains = new Set(changed.map(({ chain }) => chain));
    const writes = findWrites((write) => !write.isAccepted && chains.has(write.chain));
    await decideWrites(writes, false);
    for (const later of writes.filter(isPending)) {
      for (const earlier of pendingWrites) {
        if (earlier === later) break;
        if (earlier.isAccepted && isSupersededBy(earlier.stored, later.stored)) pendingWrites.delete(earlier);
      }
    }
  }

  /** Runs one transaction and decides its writes. Rejects if the transaction fails. */
  async function commitWrites(writes: PendingWrite[], isRetry = true): Promise<void> {
    const fileBytes = writes.reduce((sum, { stored }) => sum + (stored.file?.size ?? 0), 0);
    // A transaction also waits for the files of earlier ones.
    openFileBytes += fileBytes;
    for (const { chain } of writes) chain.transactionCount++;
    try {
      await database.writeRecords(
        writes,
        checkRevision,
        WRITE_TIMEOUT_MS * getBackoffFactor(failureCount) + Math.ceil(openFileBytes / FILE_BYTES_PER_MS),
      );
    } catch (error) {
      if (!isTimeoutError(error)) for (const { chain } of writes) chain.transactionCount--;
      throw error;
    } finally {
      openFileBytes -= fileBytes;
    }
    await decideWrites(writes, true);
    // If an earlier transaction has failed, its retry could overwrite these, so they are written again after it.
    if (isRetry || state === 'direct') removeWrites(writes);
  }

  async function handleFailure(failed?: PendingWrite[]): Promise<void> {
    const isFirstFailure = state === 'direct';
    if (isFirstFailure) state = 'retrying';
    await decideWithoutDatabase(isFirstFailure ? undefined : failed);
    if (isFirstFailure) trackTask(retryWrites());
  }

  /** Stores all other records first, then one file at a time, so that an unreadable file fails only itself. */
  async function commitNextWrites(): Promise<void> {
    const records = findWrites((write) => !write.stored.file);
    const [fileWrite] = [...pendingWrites] as [PendingWrite];
    try {
      await commitWrites(records.length ? records : [fileWrite]);
    } catch (error) {
      if (records.length) {
        // Deletions need no space, and may free what the other writes lack. A conditional one removes a
        // draft that only a pending write replaces.
        await commitWrites(findWrites((write) => !write.stored.record && !write.expect));
        throw error;
      }
      removeWrites([fileWrite]);
      listener.onFailure(error, fileWrite.stored.file);
    }
  }

  async function retryWrites(): Promise<void> {
    try {
      // Starting with an empty transaction keeps pending messages private for as long as the store is blocked.
      await database.prepareStore(isClearPending, WRITE_TIMEOUT_MS);
      isClearPending = false;
      while (pendingWrites.size) await commitNextWrites();
      state = 'direct';
      failureCount = 0;
    } catch (error) {
      listener.onFailure(error);
      await decideWithoutDatabase();
      setBackgroundTimeout(() => isClosed || trackTask(retryWrites()), getRetryDelayMs(failureCount++));
    }
  }

  function startWriting(): void {
    if (state !== 'unloaded') return;
    state = 'direct';
    if (pendingWrites.size) trackTask(handleFailure());
  }

  return {
    startWriting,
    cancelWrites: (isMatch) => removeWrites(findWrites(isMatch)),

    writeRecords(requests) {
      const writes = requests.map((request) => createPendingWrite(request, pendingWrites));
      for (const write of writes) pendingWrites.add(write);
      trackTask(
        state === 'direct'
          ? commitWrites(writes, false).catch(() => handleFailure(writes))
          : decideWithoutDatabase(writes),
      );
    },

    clearRecords: () =>
      database.prepareStore(true, WRITE_TIMEOUT_MS).catch(() => {
        isClearPending = true;
        return handleFailure();
      }),

    async close() {
      isClosed = true;
      while (runningTasks.size) await Promise.all(runningTasks);
    },
  };
}
