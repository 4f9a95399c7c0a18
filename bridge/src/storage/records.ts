// Performs the core's storage effects, and gives it the current profile's stored records.
import type { Problem } from '../api/core.js';
import type { Dispatcher, Effect } from '../engine/dispatcher.js';
import type { TurnkeepError } from '../module/error.js';
import { type BrowserStorage, createBrowserStorage } from './browser-storage.js';
import { RecordCache } from './cache.js';
import type { WriteRequest } from './pending-write.js';
import type { StoredRecord } from './record.js';

export interface RecordsHost extends Dispatcher {
  /** The bytes of files, by id. */
  readonly files: Map<string, File>;
  reportProblem(problem: Problem): void;
  resetMachine(): void;
  driver?: { onReset(reason: 'signOut'): void };
}

export interface Records {
  getProfile(): string;
  loadRecords(): Promise<void> | undefined;
  /** Gives a new machine a profile's records. By default the profile stays the same. */
  restoreProfile(profile?: string): void;
  /** The previous id counts as a closed tab, so its custody passes to the new one. */
  setTabId(tabId: string): void;
  watchTab(tabId: string): void;
  writeRecords(effects: Effect<'store'>[]): void;
  /** Resolves to false if the message's latest write loses against another tab's. */
  waitForMessageWrite(messageId: string): Promise<boolean> | true;
  clearRecords(): Promise<void>;
  close(): Promise<void>;
}

export function createRecords(host: RecordsHost, initialProfile: string, isDurable: boolean): Records {
  const cache = new RecordCache();
  const messageWrites = new Map<string, Promise<boolean>>();
  const reportedProblems = new Set<string>();
  /** Another profile's loaded records that the cache cannot take, because their path is in use or they are invalid. */
  let unmergedRecords: StoredRecord[] = [];
  let profile = initialProfile;
  let storage: BrowserStorage | undefined = isDurable
    ? createBrowserStorage(cache, {
        onRecords: receiveRecords,
        onSignOut: forgetRecords,
        onFailure: (error, file) => reportOnce(error, file ? 'file' : 'all', file?.name),
      })
    : undefined;

  // Chromium can drop a write that begins as late as `pagehide`. Phones fire only `visibilitychange`.
  for (const type of ['beforeunload', 'pagehide', 'visibilitychange']) {
    if (storage) addEventListener(type, () => storage && host.step({ type: 'flush' }));
  }

  const isCurrentProfile = (stored: StoredRecord): boolean => stored.profile === profile;

  function reportOnce(error: unknown, scope: Problem['scope'], fileName?: string): void {
    const name = `${scope}${fileName}`;
    if (reportedProblems.has(name)) return;
    reportedProblems.add(name);
    host.reportProblem({ code: 'storage', error, scope, fileName });
  }

  function forgetRecords(): void {
    cache.deleteRecords(() => true);
    unmergedRecords = [];
    host.resetMachine();
    host.driver?.onReset('signOut');
  }

  function receiveRecords(records: StoredRecord[], isLive: boolean): void {
    const usable = records.filter((stored) => stored.damaged === undefined);
    for (const stored of usable) {
      if (isCurrentProfile(stored)) continue;
      if (isLive || (stored.record && !cache.hasPath(stored))) cache.applyWrite(stored);
      else unmergedRecords.push(stored);
    }
    restoreRecords(usable.filter(isCurrentProfile), isLive);
  }

  function restoreRecords(records: StoredRecord[], isLive: boolean): void {
    if (!records.length) return;
    const { files } = host;
    for (const { record, file } of records) {
      const id = record?.file?.id as string;
      if (file instanceof File && !files.has(id)) files.set(id, file);
    }
    try {
      for (const { record } of records) {
        // The core does not parse the page's own JSON, so it is validated here.
        JSON.parse(record?.note?.json || record?.message?.options || 'null');
        // An empty id tells the core that the file's bytes are not on this device.
        for (const file of (record?.draft ?? record?.message)?.files ?? []) {
          if (!files.has(file.id)) file.id = '';
        }
      }
      host.step({ type: 'restore', records, live: isLive, nowMs: Date.now() });
      for (const stored of records) cache.applyWrite(stored);
    } catch (error) {
      if (records.length > 1) for (const stored of records) restoreRecords([stored], isLive);
      else handleDamagedRecord(records[0] as StoredRecord, error, isLive);
    }
  }

  /** Marks the stored value as damaged, so that later loads skip it. A trap has been reported already. */
  function handleDamagedRecord(stored: StoredRecord, error: unknown, isLive: boolean): void {
    if ((error as TurnkeepError).code === 'trap') return;
    reportOnce(error, 'record');
    if (isLive || cache.hasPath(stored)) return;
    const marked = { ...stored, record: {}, damaged: stored.record } as StoredRecord;
    storage?.writeRecords([{ stored: marked }]);
  }

  function createWriteRequest(effect: Effect<'store'>): WriteRequest {
    const { conversation, key, record, expect, claim, exclusive } = effect;
    const reportClaim = host.bindToMachine((granted: boolean) =>
      claim ? { type: 'claimResolved', conversation, key, granted } : undefined,
    );
    const messageId = record?.message?.id ?? '';
    let resolveWrite: (isAccepted: boolean) => void;
    const result = new Promise<boolean>((resolve) => {
      resolveWrite = resolve;
    });
    messageWrites.set(messageId, result);
    return {
      expect,
      exclusive,
      stored: { profile, conversation, key, record, file: host.files.get(record?.file?.id as string) },
      onResult(isAccepted) {
        if (messageWrites.get(messageId) === result) messageWrites.delete(messageId);
        resolveWrite(isAccepted);
        reportClaim(isAccepted);
      },
    };
  }

  return {
    getProfile: () => profile,

    loadRecords: () => storage?.loadRecords(),

    restoreProfile(name = profile) {
      profile = name;
      const records = [...cache.findRecords(isCurrentProfile), ...unmergedRecords.filter(isCurrentProfile)];
      // Each record returns to the cache once the core has accepted it.
      cache.deleteRecords(isCurrentProfile);
      unmergedRecords = unmergedRecords.filter((stored) => !isCurrentProfile(stored));
      restoreRecords(records, false);
    },

    setTabId: (tabId) => storage?.setTabId(tabId),

    watchTab(tabId) {
      const reportClosed = host.bindToMachine(() => ({ type: 'tabClosed', tab: tabId }));
      Promise.resolve(storage?.watchTab(tabId)).then(reportClosed);
    },

    writeRecords(effects) {
      const requests = effects.map(createWriteRequest);
      for (const { stored, onResult } of requests) {
        cache.applyWrite(stored);
        if (!storage) queueMicrotask(() => onResult?.(true));
      }
      storage?.writeRecords(requests);
    },

    waitForMessageWrite: (messageId) => messageWrites.get(messageId) ?? true,

    async clearRecords() {
      if (storage) await storage.clearRecords();
      else forgetRecords();
    },

    async close() {
      const closing = storage;
      storage = undefined;
      await closing?.close();
    },
  };
}
