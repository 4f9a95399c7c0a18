import { setBackgroundTimeout } from '../timeout.js';

/** Long enough for every running tab to receive the broadcast of the next revision. */
const LOCK_DURATION_MS = 60_000;

/**
 * Takes the exclusive right to replace one revision of a message. This decides between a tab whose database
 * works and one whose database fails. Resolves to undefined where Web Locks are unavailable.
 */
export function acquireRevisionLock(key: string, revision: string): Promise<boolean | undefined> {
  return new Promise((resolve) => {
    const request = navigator.locks?.request(`turnkeep:${key}${revision}`, { ifAvailable: true }, (lock) => {
      resolve(!!lock);
      return lock && new Promise<void>((release) => setBackgroundTimeout(release, LOCK_DURATION_MS));
    });
    Promise.allSettled([request]).then(() => resolve(undefined));
  });
}
