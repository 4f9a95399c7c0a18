// Stores a run's log as it grows, for other tabs and for the page after a reload.
import type { RunLog } from './run-log.ts';
import type { Scope } from './scope.ts';

const WRITE_INTERVAL_MS = 100;

export interface LogWriter {
  /** The number of entries that the log had when this tab began to write it. */
  initialCount: number;
  scheduleWrite(): void;
  /** Stores what is pending. */
  close(): void;
}

export function createLogWriter<M, State>(scope: Scope, threadId: string, log: RunLog<M, State>): LogWriter {
  let storedCount = log.entryCount;
  let pendingEntries: string[] = [];
  let lastWriteAt = -Infinity;
  let timer: ReturnType<typeof setTimeout> | undefined;

  function writeEntries(): void {
    clearTimeout(timer);
    timer = undefined;
    const entries = pendingEntries;
    if (!entries.length) return;
    pendingEntries = [];
    lastWriteAt = performance.now();
    scope.database?.appendLog(threadId, log.runId, storedCount, entries).then(
      () => scope.announceChange(threadId, true),
      (error) => scope.handleStorageFailure(error),
    );
    storedCount += entries.length;
  }

  if (scope.database) log.onEntry = (entry) => pendingEntries.push(entry);
  globalThis.addEventListener?.('pagehide', writeEntries);
  scope.signal.addEventListener('abort', writeEntries);
  return {
    initialCount: storedCount,
    scheduleWrite() {
      if (!pendingEntries.length) return;
      // A hidden tab's timers are throttled, so an event that arrives after the interval is written at once.
      const delayMs = lastWriteAt + WRITE_INTERVAL_MS - performance.now();
      if (delayMs <= 0) writeEntries();
      else timer ??= setTimeout(writeEntries, delayMs);
    },
    close() {
      writeEntries();
      globalThis.removeEventListener?.('pagehide', writeEntries);
      scope.signal.removeEventListener('abort', writeEntries);
    },
  };
}
