// One thread's record, cached in memory. An update is atomic across tabs. If storage fails, the cache carries on.
import type { ThreadTransaction } from './database.ts';
import { createEmptyRecord, createId, type ThreadRecord } from './record.ts';
import type { Scope } from './scope.ts';

/** Returns the next record, or undefined to leave it unchanged. */
export type RecordChange<M, State> = (record: ThreadRecord<M, State>) => ThreadRecord<M, State> | undefined;

export class StoredRecord<M, State> {
  value: ThreadRecord<M, State>;
  readonly #id: string;
  readonly #scope: Scope;
  readonly #onChange: () => void;
  /** The revision last seen in the database. */
  #storedRevision: string | undefined;
  #lastOperation: Promise<unknown> = Promise.resolve();
  #operationCount = 0;

  /** `onChange` runs as soon as `value` changes, before any pending operation resolves. */
  constructor(id: string, scope: Scope, onChange: () => void, value = createEmptyRecord<M, State>()) {
    this.#id = id;
    this.#scope = scope;
    this.#onChange = onChange;
    this.value = value;
  }

  /** Whether the database holds `value`, and no operation is pending. */
  get isSettled(): boolean {
    return !this.#operationCount && this.value.revision === (this.#storedRevision ?? '');
  }

  /**
   * Reads the stored record, and applies `change` in the same transaction. Rejects if `change` throws. Other tabs read
   * again unless `isSilent`, which a read's own changes need, or two tabs could make each other read without end.
   */
  update(change?: RecordChange<M, State>, { isSilent = false } = {}): Promise<ThreadRecord<M, State>> {
    return this.#enqueueOperation(async () => {
      const transaction = await this.#readLatest();
      this.#scope.signal.throwIfAborted();
      const changed = change?.(this.value);
      if (changed) await this.#writeRecord({ ...changed, revision: createId() }, transaction);
      if (changed && !isSilent) this.#scope.announceChange(this.#id);
      this.#scope.signal.throwIfAborted();
      return this.value;
    });
  }

  delete(): Promise<void> {
    return this.#enqueueOperation(async () => {
      try {
        await this.#scope.database?.deleteThread(this.#id);
        this.#storedRevision = undefined;
        this.#scope.announceChange(this.#id);
      } catch (error) {
        this.#scope.handleStorageFailure(error);
      }
      this.#setValue(createEmptyRecord());
    });
  }

  #enqueueOperation<Value>(operation: () => Promise<Value>): Promise<Value> {
    this.#operationCount++;
    const result = this.#lastOperation.then(operation).finally(() => this.#operationCount--);
    this.#lastOperation = result.catch(() => {});
    return result;
  }

  async #readLatest(): Promise<ThreadTransaction | undefined> {
    let transaction: ThreadTransaction | undefined;
    let latest: unknown;
    try {
      transaction = await this.#scope.database?.beginTransaction(this.#id);
      if (!transaction || transaction.revision === this.#storedRevision) return transaction;
      latest = await transaction.readRecord();
    } catch (error) {
      this.#scope.handleStorageFailure(error);
      return undefined;
    }
    this.#storedRevision = transaction.revision;
    this.#setValue((latest as ThreadRecord<M, State> | undefined) ?? createEmptyRecord());
    return transaction;
  }

  async #writeRecord(next: ThreadRecord<M, State>, transaction?: ThreadTransaction): Promise<void> {
    try {
      await transaction?.writeRecord(next, next.run?.id !== this.value.run?.id);
      if (transaction) this.#storedRevision = next.revision;
    } catch (error) {
      this.#scope.handleStorageFailure(error);
    }
    this.#setValue(next);
  }

  #setValue(value: ThreadRecord<M, State>): void {
    this.value = value;
    if (!this.#scope.signal.aborted) this.#onChange();
  }
}
