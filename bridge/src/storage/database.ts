// Runs IndexedDB transactions on the `records` store. It reopens a closed connection.
import { type IDBPDatabase, type IDBPObjectStore, wrap } from 'idb';
import { getPath, type RecordPath, type StoredRecord } from './record.js';

const DATABASE_NAME = 'turnkeep';
const FORMAT_VERSION = 1;
const STORE_NAME = 'records';
/** Where the backends of stateless servers keep transcripts. A page may sign out without connecting one. */
const TRANSCRIPT_DATABASE_NAME = 'turnkeep-transcripts';

type Store = IDBPObjectStore<unknown, [typeof STORE_NAME], typeof STORE_NAME, 'readwrite'>;

interface ConditionalWrite {
  stored: StoredRecord;
  expect?: string;
}

/** A call with `timeoutMs` rejects with a `TimeoutError` after that long. Its transaction may still commit. */
export interface Database {
  readRecords(): Promise<StoredRecord[]>;
  /** One transaction. A write with `expect` is skipped if `checkRevision` rejects the stored record. */
  writeRecords<Write extends ConditionalWrite>(
    writes: Write[],
    checkRevision: (write: Write, current: StoredRecord) => boolean,
    timeoutMs: number,
  ): Promise<void>;
  /** Resolves if a transaction can run. With `shouldClear`, it deletes all records and transcripts. */
  prepareStore(shouldClear: boolean, timeoutMs: number): Promise<void>;
  close(): void;
}

export const createTimeoutError = (timeoutMs: number): DOMException =>
  new DOMException(`IndexedDB did not answer within ${timeoutMs} ms`, 'TimeoutError');

export const isTimeoutError = (error: unknown): boolean => (error as Error)?.name === 'TimeoutError';

const ignoreError = (): void => {};

/** A stored value without a `record` gets `false` there: that fails validation, and is not a deletion. */
function parseValue([profile, conversation, key]: RecordPath, value: unknown): StoredRecord {
  const { record, file, damaged } = Object(value);
  return { profile, conversation, key, record: value === undefined ? null : record || false, file, damaged };
}

function requestWrite(store: Store, write: StoredRecord): Promise<unknown> {
  const { profile, conversation, key, record, file, damaged } = write;
  const path = getPath(write);
  const request = record
    ? store.put({ conversation, key, record, file, damaged }, path)
    : store.delete(IDBKeyRange.bound(path, [profile, conversation, `${key}\uffff`]));
  // If a later request throws, this one is aborted and never awaited.
  request.catch(ignoreError);
  return request;
}

/** `getInitialRecords` gives the content of a database that has to be created, or was deleted while in use. */
export function createDatabase(getInitialRecords: () => StoredRecord[]): Database {
  let connection: IDBPDatabase | undefined;
  let connecting: Promise<IDBPDatabase> | undefined;
  let isClosed = false;

  function closeConnection(): void {
    connection?.close();
    connection = undefined;
  }

  async function openConnection(): Promise<IDBPDatabase> {
    const request = indexedDB.open(DATABASE_NAME, FORMAT_VERSION);
    request.onupgradeneeded = () => {
      const store = wrap(request.result.createObjectStore(STORE_NAME)) as unknown as Store;
      for (const stored of getInitialRecords()) requestWrite(store, stored);
    };
    connection = (await wrap(request)) as IDBPDatabase;
    connection.onversionchange = closeConnection;
    if (isClosed) connection.close();
    return connection;
  }

  /** Starts synchronously if it can, because an unloading page runs no further task. */
  function openStore(): Store | Promise<Store> {
    try {
      if (connection) return connection.transaction(STORE_NAME, 'readwrite').store;
    } catch {
      // The browser has closed the connection.
      closeConnection();
    }
    connecting ??= openConnection().finally(() => {
      connecting = undefined;
    });
    return connecting.then((opened) => opened.transaction(STORE_NAME, 'readwrite').store);
  }

  async function runTransaction<Value>(
    makeRequests: (store: Store) => Promise<Value>,
    timeoutMs?: number,
  ): Promise<Value> {
    let timer: ReturnType<typeof setTimeout> | undefined;
    const timeout = new Promise<never>((_, reject) => {
      if (timeoutMs) timer = setTimeout(() => reject(createTimeoutError(timeoutMs)), timeoutMs);
    });
    let store: Store | undefined;
    try {
      const opening = openStore();
      store = opening instanceof Promise ? await Promise.race([opening, timeout]) : opening;
      const [value] = await Promise.race([
        Promise.all([makeRequests(store), store.transaction.done]),
        timeout,
      ]);
      return value;
    } catch (error) {
      try {
        store?.transaction.abort();
      } catch {
        // The transaction has already ended, or is committing.
      }
      // Safari can fail every transaction of a connection that still appears to be open.
      if (!isTimeoutError(error)) closeConnection();
      throw error;
    } finally {
      clearTimeout(timer);
    }
  }

  return {
    readRecords: () =>
      runTransaction(async (store) => {
        const [paths, values] = await Promise.all([store.getAllKeys(), store.getAll()]);
        return (paths as RecordPath[]).flatMap((path, index) =>
          Array.isArray(path) && path.length === 3 ? parseValue(path, values[index] ?? null) : [],
        );
      }),

    writeRecords: (writes, checkRevision, timeoutMs) =>
      runTransaction(async (store) => {
        const reads = writes.map((write) => write.expect && store.get(getPath(write.stored)));
        const values = reads.some(Boolean) ? await Promise.all(reads) : [];
        const requests = writes.map((write, index) =>
          !reads[index] || checkRevision(write, parseValue(getPath(write.stored), values[index]))
            ? requestWrite(store, write.stored)
            : undefined,
        );
        // An explicit commit survives an unloading page. It also prevents an abort, which a stalled file needs.
        if (!writes.some((write) => write.stored.file)) store.transaction.commit();
        await Promise.all(requests);
      }, timeoutMs),

    prepareStore: (shouldClear, timeoutMs) =>
      runTransaction(async (store) => {
        const request = shouldClear ? store.clear() : store.count();
        store.transaction.commit();
        await request;
        if (shouldClear) await wrap(indexedDB.deleteDatabase(TRANSCRIPT_DATABASE_NAME));
      }, timeoutMs),

    close() {
      isClosed = true;
      closeConnection();
    },
  };
}
