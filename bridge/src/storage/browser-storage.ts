// Joins the database, the journal and the channel to other tabs into one durable, shared set of records.
import { setBackgroundTimeout } from '../timeout.js';
import type { RecordCache } from './cache.js';
import { createDatabase, createTimeoutError } from './database.js';
import { deleteJournalEntries, readJournal } from './journal.js';
import { createPresence, type Presence, type PresenceMessage } from './presence.js';
import { isMessageKey, isOverwrittenBy, isSamePath, type StoredRecord } from './record.js';
import { createWriter, getRetryDelayMs, type Writer, type WriterListener } from './writer.js';

const LOAD_TIMEOUT_MS = 3000;

export interface StorageListener extends Omit<WriterListener, 'onAccepted'> {
  onSignOut(): void;
}

export interface BrowserStorage
  extends Pick<Presence, 'setTabId' | 'watchTab'>,
    Pick<Writer, 'writeRecords' | 'clearRecords' | 'close'> {
  /** Resolves when the records have loaded, or after a failure or a timeout. Loading then continues. */
  loadRecords(): Promise<void>;
}

/** A message without `writes` is a sign-out. */
interface ChannelMessage extends PresenceMessage {
  writes?: StoredRecord[];
}

export function createBrowserStorage(cache: RecordCache, listener: StorageListener): BrowserStorage {
  /** Until the stored records have loaded, other tabs' writes wait here, because they are newer. */
  let deferredWrites: StoredRecord[] | undefined = [];
  let isClosed = false;

  const channel = new BroadcastChannel('turnkeep');
  const postMessage = (message: ChannelMessage): void => channel.postMessage(message);
  const presence = createPresence((message) => postMessage({ ...message, writes: [] }));
  // Without its record, a queued message would look as if another tab had sent it.
  const database = createDatabase(() => cache.findRecords(isMessageKey));
  const writer = createWriter(database, { ...listener, onAccepted: (writes) => postMessage({ writes }) });

  channel.onmessage = ({ data }: MessageEvent<ChannelMessage>) => {
    presence.handleMessage(data);
    if (isClosed) return;
    if (!data.writes) signOut();
    else if (deferredWrites) deferredWrites.push(...data.writes);
    else receiveWrites(data.writes);
  };

  function receiveWrites(writes: StoredRecord[]): void {
    // A retry would undo these writes. Only a message's deletion is final, whichever tab writes after it.
    writer.cancelWrites(
      ({ stored, isAccepted }) =>
        isAccepted &&
        (stored.record || !isMessageKey(stored)) &&
        writes.some((write) => isOverwrittenBy(stored, write)),
    );
    listener.onRecords(writes, true);
  }

  function signOut(): void {
    deferredWrites = undefined;
    listener.onSignOut();
    writer.cancelWrites(() => true);
    writer.startWriting();
  }

  function finishLoading(databaseRecords: StoredRecord[], remoteWrites: StoredRecord[]): void {
    const journal = readJournal();
    const records = [
      ...databaseRecords.filter((stored) => !journal.some((entry) => isSamePath(entry, stored))),
      ...journal.filter((entry) => entry.record),
    ];
    // Of the deletions made before loading, only that of a named conversation was meant for unseen records.
    writer.cancelWrites(
      ({ stored }) =>
        !stored.record &&
        (stored.key || !stored.conversation) &&
        records.some((loaded) => isOverwrittenBy(loaded, stored)),
    );
    deferredWrites = undefined;
    writer.writeRecords(journal.map((stored) => ({ stored })));
    writer.startWriting();
    listener.onRecords(records, false);
    receiveWrites(remoteWrites);
  }

  const attemptLoad = (failureCount: number): Promise<void> =>
    database.readRecords().then(
      (records) => {
        if (!isClosed && deferredWrites) finishLoading(records, deferredWrites);
      },
      (error) => {
        if (isClosed || !deferredWrites) return;
        deferredWrites = [];
        listener.onFailure(error);
        setBackgroundTimeout(() => attemptLoad(failureCount + 1), getRetryDelayMs(failureCount));
      },
    );

  return {
    ...presence,
    ...writer,

    loadRecords: () =>
      new Promise((resolve) => {
        const timer = setTimeout(() => {
          resolve();
          listener.onFailure(createTimeoutError(LOAD_TIMEOUT_MS));
        }, LOAD_TIMEOUT_MS);
        attemptLoad(0).finally(() => resolve(clearTimeout(timer)));
      }),

    clearRecords() {
      postMessage({});
      deleteJournalEntries(() => true);
      signOut();
      return writer.clearRecords();
    },

    async close() {
      isClosed = true;
      await writer.close();
      presence.setTabId();
      channel.close();
      database.close();
    },
  };
}
