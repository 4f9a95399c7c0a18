// The IndexedDB database of one profile's threads. `core.signOut()` deletes it by name.
import { type IDBPDatabase, openDB } from 'idb';

const DATABASE_NAME = 'turnkeep-transcripts';
const FORMAT_VERSION = 1;
const OPEN_TIMEOUT_MS = 3000;
/** A head is small, so that checking a cached record costs nothing in proportion to its transcript. */
const STORE_NAMES = ['heads', 'records', 'logs'];

interface Head {
  id: string;
  revision: string;
  updatedAt: number;
}

export interface ConversationSummary {
  id: string;
  /** Unix time in milliseconds. */
  updatedAt: number;
}

/** One read-write transaction on one thread. It commits by itself unless a write follows the read at once. */
export interface ThreadTransaction {
  /** Undefined if the thread is not stored. */
  revision: string | undefined;
  readRecord(): Promise<unknown>;
  writeRecord(record: { revision: string }, shouldDeleteLog: boolean): Promise<void>;
}

const ignoreError = (): void => {};

export class ThreadDatabase {
  readonly #partition: string;
  #connection: IDBPDatabase | undefined;
  #opening: Promise<IDBPDatabase> | undefined;
  #isClosed = false;

  constructor(partition: string) {
    this.#partition = partition;
  }

  async beginTransaction(id: string): Promise<ThreadTransaction> {
    const transaction = (await this.#connect()).transaction(STORE_NAMES, 'readwrite');
    transaction.done.catch(ignoreError);
    const key = [this.#partition, id];
    const head: Head | undefined = await transaction.objectStore('heads').get(key);
    return {
      revision: head?.revision,
      readRecord: () => transaction.objectStore('records').get(key),
      writeRecord: async (record, shouldDeleteLog) => {
        const { revision } = record;
        await Promise.all([
          transaction.objectStore('records').put(record, key),
          transaction.objectStore('heads').put({ id, revision, updatedAt: Date.now() }, key),
          shouldDeleteLog && transaction.objectStore('logs').delete(this.#getThreadRange(id)),
          transaction.done,
        ]);
      },
    };
  }

  /**
   * Stores log entries from `startIndex` on. The write starts synchronously, so that it survives an unloading page,
   * and never opens the database, so that it cannot undo a sign-out.
   */
  async appendLog(id: string, runId: string, startIndex: number, entries: string[]): Promise<void> {
    const transaction = this.#connection?.transaction('logs', 'readwrite', { durability: 'relaxed' });
    const request = transaction?.store.put(entries, [this.#partition, id, runId, startIndex]);
    transaction?.commit();
    await Promise.all([request, transaction?.done]);
  }

  /** Returns the entries from `startIndex` on, up to the first one that could not be stored. */
  async readLog(id: string, runId: string, startIndex: number): Promise<string[]> {
    const prefix = [this.#partition, id, runId];
    const range = IDBKeyRange.bound([...prefix, startIndex], [...prefix, Infinity]);
    const { store, done } = (await this.#connect()).transaction('logs');
    const [keys, batches] = await Promise.all([store.getAllKeys(range), store.getAll(range), done]);
    const entries: string[] = [];
    for (const [index, batch] of batches.entries()) {
      if ((keys[index] as unknown[]).at(-1) !== startIndex + entries.length) break;
      for (const entry of batch) entries.push(entry);
    }
    return entries;
  }

  async deleteLog(id: string, runId: string): Promise<void> {
    const prefix = [this.#partition, id, runId];
    await this.#connection?.delete('logs', IDBKeyRange.bound(prefix, [...prefix, []]));
  }

  async deleteThread(id: string): Promise<void> {
    const transaction = (await this.#connect()).transaction(STORE_NAMES, 'readwrite');
    const range = this.#getThreadRange(id);
    await Promise.all([
      ...STORE_NAMES.map((name) => transaction.objectStore(name).delete(range)),
      transaction.done,
    ]);
  }

  async listThreads(): Promise<ConversationSummary[]> {
    const range = IDBKeyRange.bound([this.#partition], [this.#partition, []]);
    const heads: Head[] = await (await this.#connect()).getAll('heads', range);
    return heads.map(({ id, updatedAt }) => ({ id, updatedAt }));
  }

  /** Makes the next call open a new connection. */
  disconnect(): void {
    this.#connection?.close();
    this.#connection = this.#opening = undefined;
  }

  close(): void {
    this.#isClosed = true;
    this.disconnect();
  }

  /** Covers every key of one thread, in any of the stores. An array sorts after every string. */
  #getThreadRange(id: string): IDBKeyRange {
    return IDBKeyRange.bound([this.#partition, id], [this.#partition, id, []]);
  }

  #connect(): Promise<IDBPDatabase> {
    this.#opening ??= new Promise((resolve, reject) => {
      if (this.#isClosed) throw new Error(`${DATABASE_NAME} is closed`);
      const disconnect = (): void => this.disconnect();
      const opened = openDB(DATABASE_NAME, FORMAT_VERSION, {
        upgrade(database) {
          for (const name of STORE_NAMES) database.createObjectStore(name);
        },
        blocking: (_version, _nextVersion, event) => {
          (event.target as IDBDatabase).close();
          disconnect();
        },
        terminated: disconnect,
      });
      const timer = setTimeout(() => {
        reject(new DOMException(`IndexedDB did not answer within ${OPEN_TIMEOUT_MS} ms`, 'TimeoutError'));
      }, OPEN_TIMEOUT_MS);
      opened
        .then((connection) => {
          if (this.#isClosed) connection.close();
          else this.#connection = connection;
          resolve(connection);
        }, reject)
        .finally(() => clearTimeout(timer));
    });
    return this.#opening;
  }
}
