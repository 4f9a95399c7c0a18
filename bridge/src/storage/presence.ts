// Detects that another tab has closed: by its Web Lock, or in an insecure context, which has none, by pings.
import { setBackgroundTimeout } from '../timeout.js';

const PING_INTERVAL_MS = 1000;
/** Pings are counted, not timed, so that a suspension of this tab does not make another appear closed. */
const MAX_UNANSWERED_PINGS = 3;

/** Each field is a tab id. The tab that `ping` names replies with `pong`. */
export interface PresenceMessage {
  ping?: string;
  pong?: string;
}

export interface Presence {
  /** Makes `tabId` this tab's id. Its previous id counts as closed from now on. */
  setTabId(tabId?: string): void;
  /** Resolves when that tab has closed. */
  watchTab(tabId: string): Promise<unknown>;
  handleMessage(message: PresenceMessage): void;
}

const getLockName = (tabId: string): string => `turnkeep${tabId}`;

export function createPresence(postMessage: (message: PresenceMessage) => void): Presence {
  const watches = new Map<string, Promise<unknown>>();
  const unansweredPingCounts = new Map<string, number>();
  let ownTabId: string | undefined;
  let releaseLock: (() => void) | undefined;

  async function pingUntilClosed(tabId: string): Promise<void> {
    while (ownTabId) {
      const pingCount = unansweredPingCounts.get(tabId) ?? 0;
      if (pingCount >= MAX_UNANSWERED_PINGS) return;
      unansweredPingCounts.set(tabId, pingCount + 1);
      postMessage({ ping: tabId });
      await new Promise<void>((resolve) => setBackgroundTimeout(resolve, PING_INTERVAL_MS));
    }
  }

  async function waitUntilClosed(tabId: string): Promise<void> {
    try {
      await navigator.locks.request(getLockName(tabId), () => {});
    } catch {
      // `navigator.locks` is undefined in an insecure context, and rejects where site data is blocked.
      await pingUntilClosed(tabId);
    }
    // A tab that was only suspended may be watched again.
    watches.delete(tabId);
    unansweredPingCounts.delete(tabId);
  }

  return {
    setTabId(tabId) {
      releaseLock?.();
      ownTabId = tabId;
      const released = new Promise<void>((resolve) => {
        releaseLock = resolve;
      });
      if (tabId) navigator.locks?.request(getLockName(tabId), () => released).catch(() => {});
    },

    watchTab(tabId) {
      const closed = watches.get(tabId) ?? waitUntilClosed(tabId);
      watches.set(tabId, closed);
      return closed;
    },

    handleMessage({ ping, pong }) {
      if (ping && ping === ownTabId) postMessage({ pong: ping });
      if (pong) unansweredPingCounts.delete(pong);
    },
  };
}
