// Code that runs inside both pages. Each function is serialized, so it can use nothing outside its own body.

/** What a page did since the last action began. */
export interface PageEvents {
  /** Toasts, clipboard writes, opened windows, and the text of each menu or dialog in which a control was pressed. */
  notices: string[];
  /** Conversations that the page had the server create. `path` is the request's path under `/api/`. */
  created: { id: string; path: string }[];
  /** Controls that match neither a played nor an excluded selector. */
  unknownControls: string[];
}

export interface Probe {
  events: PageEvents;
  resetNotices(): void;
  /** Resolves when no request and no short timer is pending and the DOM is stable, or after `timeoutMs`. */
  waitUntilIdle(timeoutMs: number): Promise<void>;
}

declare global {
  var differentialProbe: Probe;
}

export interface ProbeOptions {
  controlSelector: string;
  knownControlSelector: string;
}

/** Installs `differentialProbe` before the page's scripts run. It delays no request or timer. */
export function installProbe({ controlSelector, knownControlSelector }: ProbeOptions): void {
  if (window !== window.top) return;
  // Covers the page's debounces (draft save: 400 ms) but not its polls and toast timeouts.
  const maxTrackedDelayMs = 450;
  const stableMs = 40;
  const popupSelector = '.session-action-menu, #appDialog, #composerModelDropdown, #composerWsDropdown';
  const creatingPath = /api\/(session\/(?:new|branch|duplicate|import)|btw|background)$/;

  const events: PageEvents = { notices: [], created: [], unknownControls: [] };
  const checkedControls = new WeakSet<Element>();
  const pending = new Set<unknown>();
  let lastActivityAt = 0;
  const markActivity = (): void => {
    lastActivityAt = performance.now();
  };
  const addNotice = (text: string): void => {
    if (!events.notices.includes(text)) events.notices.push(text);
  };

  const { fetch, setTimeout, clearTimeout } = window;
  /** Removes the other page's conversations from the server's list. A page opens the newest one after a deletion. */
  async function filterConversations(response: Response): Promise<Response> {
    if (!response.ok || !/api\/sessions(\/search)?(\?|$)/.test(response.url)) return response;
    const list: { sessions: { session_id: string }[] } = await response.json();
    // The cookie names the seeded conversations.
    const isOwned = (id: string): boolean => document.cookie.includes(id) || `owned ${id}` in sessionStorage;
    list.sessions = list.sessions.filter((row) => isOwned(row.session_id));
    return Response.json(list);
  }

  window.fetch = (input, init) => {
    const request = fetch(input, init).then(filterConversations);
    const recordResponse = async (response: Response): Promise<void> => {
      if (response.headers.get('content-type')?.includes('event-stream')) return;
      const body = await response.clone().text();
      const path = creatingPath.exec(response.url)?.[1];
      if (!path || !response.ok) return;
      const reply = JSON.parse(body);
      const id = reply.session?.session_id ?? reply.session_id;
      if (!id) return;
      // A side task stays out of the sidebar, where it is marked unread only if a poll happened to see it running.
      if (path.startsWith('session/')) sessionStorage.setItem(`owned ${id}`, '');
      events.created.push({ id, path });
    };
    const finishRequest = (): void => {
      pending.delete(request);
      markActivity();
    };
    pending.add(request);
    request.then(recordResponse).then(finishRequest, finishRequest);
    return request;
  };
  Object.assign(window, {
    setTimeout(callback: (...args: unknown[]) => void, delayMs = 0, ...args: unknown[]): unknown {
      if (delayMs > maxTrackedDelayMs) return setTimeout(callback, delayMs, ...args);
      const timer = setTimeout(() => {
        pending.delete(timer);
        callback(...args);
      }, delayMs);
      pending.add(timer);
      return timer;
    },
    clearTimeout(timer: number): void {
      pending.delete(timer);
      clearTimeout(timer);
    },
  });
  // The two pages share one system clipboard.
  navigator.clipboard.writeText = async (text) => addNotice(`clipboard: ${text}`);

  window.open = (url) => {
    addNotice(`window: ${url}`);
    return null;
  };

  function recordUnknownControls(): void {
    for (const element of document.querySelectorAll<HTMLElement>('body *')) {
      const isControl = element.onclick || element.ondblclick || element.matches(controlSelector);
      if (!isControl || checkedControls.has(element)) continue;
      checkedControls.add(element);
      if (element.matches(knownControlSelector)) continue;
      const { localName, id, className, title, textContent } = element;
      const description = id
        ? `#${id}`
        : `<${localName} class="${className}" title="${title}">${textContent?.slice(0, 30)}`;
      if (!events.unknownControls.includes(description)) events.unknownControls.push(description);
    }
  }

  addEventListener(
    'pointerdown',
    ({ target }) => {
      const popup = (target as Element).closest<HTMLElement>(popupSelector);
      // biome-ignore lint/performance/useDomNodeTextContent: hidden entries must not count.
      if (popup) addNotice(`popup: ${popup.innerText}`);
      recordUnknownControls();
    },
    true,
  );

  addEventListener('DOMContentLoaded', () => {
    new MutationObserver(markActivity).observe(document.body, { childList: true, subtree: true });
    const toast = document.getElementById('toast') as HTMLElement;
    new MutationObserver((records) => {
      for (const node of records.flatMap((record) => [...record.addedNodes])) {
        if (!(node instanceof HTMLButtonElement)) addNotice(`toast: ${node.textContent}`);
      }
    }).observe(toast, { childList: true });
    // Animating and painting would use most of the CPU time. Layout and hit testing do not depend on either.
    const style = document.createElement('style');
    style.textContent = `*, ::before, ::after { animation-duration: 0s !important; transition: none !important;
      animation-iteration-count: 1 !important; scroll-behavior: auto !important; caret-color: transparent !important;
      backdrop-filter: none !important } #toast, #toast * { pointer-events: none !important }
      html { opacity: 0 }`;
    document.head.append(style);
  });

  window.differentialProbe = {
    events,
    resetNotices() {
      events.notices.length = 0;
      // The command menu can open after its command was submitted, and would cover other controls.
      document.getElementById('cmdDropdown')?.classList.remove('open');
    },
    async waitUntilIdle(timeoutMs) {
      const deadline = performance.now() + timeoutMs;
      const isActive = (): boolean => pending.size > 0 || performance.now() - lastActivityAt < stableMs;
      do await new Promise((resolve) => setTimeout(resolve, 40));
      while (isActive() && performance.now() < deadline);
      recordUnknownControls();
    },
  };
}
