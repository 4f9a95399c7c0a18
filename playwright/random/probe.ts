// Runs in the page, before all of its scripts. It holds requests and records each frame that is painted.
// Routes and locators could do the same, at the cost of a round trip for each request and each list.

/** What one painted frame shows. */
export interface Frame {
  title: string;
  selected: string;
  rows: string[];
  tools: string[];
  composer: string;
  files: string[];
  queue: string[];
  unsent: string[];
  artifacts: string;
  notices: string[];
  busy: boolean;
  canStop: boolean;
  offersOlder: boolean;
  editing: boolean;
}

export type Selectors = Record<keyof Frame, string>;

export type RequestKind = 'read' | 'start' | 'upload' | 'draft' | 'rename' | 'truncate' | 'stream' | 'cancel';

/** Before the server receives the request, or after it has responded. */
export type Phase = 'request' | 'reply';

export type Resolution = 'release' | 'refuse' | 'drop';

export interface Exchange {
  kind: RequestKind;
  /** Empty for a request that names only a turn. */
  conversationId: string;
  /** The texts in a truncation's response. Hermes WebUI can undo one that another request overlaps. */
  remainingTexts?: string[];
}

export interface HeldRequest extends Exchange {
  phase: Phase;
}

export interface Report {
  /** Since the last report, ending with the present one. */
  frames: Frame[];
  /** The requests that the server has answered since the last report. */
  served: Exchange[];
  held: HeldRequest[];
  /** The paths of requests that did not finish before the timeout. */
  unfinishedPaths: string[];
}

export interface Probe {
  /** Holds the next such request. */
  armHold(kind: RequestKind, phase: Phase): void;
  disarmHolds(): void;
  resolveHold(index: number, resolution: Resolution): void;
  cutStreams(): void;
  /** Clicks what the last frame offered, unless a late response has removed it. */
  clickIfShown(name: keyof Frame): void;
  /** Drops the frames from before the next click, which belong to the visit that it ends. */
  discardFramesOnClick(): void;
  /** Leaves only this seed's conversations in the sidebar, since other runs share the server. */
  filterSidebar(seed: number): void;
  /** Waits until every request that is not held has finished and the page has painted. */
  collectReport(): Promise<Report>;
}

export interface ProbeOptions {
  selectors: Selectors;
  /** Overrides fields of Hermes WebUI's settings, for this page only. */
  settings: object;
}

declare global {
  var probe: Probe;
}

export function installProbe({ selectors, settings }: ProbeOptions): void {
  const kinds: Record<string, RequestKind> = {
    session: 'read',
    upload: 'upload',
    'chat/start': 'start',
    'chat/stream': 'stream',
    'chat/cancel': 'cancel',
    'session/draft': 'draft',
    'session/rename': 'rename',
    'session/truncate': 'truncate',
  };
  const realFetch = fetch;
  const pendingUrls = new Set<URL>();
  const held: (HeldRequest & { resolveHold(resolution: Resolution): void })[] = [];
  const served: Exchange[] = [];
  const frames: Frame[] = [];
  const armed: [RequestKind, Phase][] = [];
  let streamController = new AbortController();
  let lastFrame = '';
  let isCaptureScheduled = false;

  const sockets: WebSocket[] = [];
  globalThis.WebSocket = class extends WebSocket {
    constructor(url: string | URL) {
      super(url);
      sockets.push(this);
    }
  };

  function parseExchange(url: URL, body: unknown): Exchange | undefined {
    const kind = kinds[url.pathname.replace(/.*?\/api\//, '')];
    if (!kind || url.searchParams.get('messages') === '0') return undefined;
    const fields = body instanceof FormData ? Object.fromEntries(body) : JSON.parse(`${body ?? '{}'}`);
    return { kind, conversationId: fields.session_id ?? url.searchParams.get('session_id') ?? '' };
  }

  /** Resolves to a response if the request is refused, and to undefined if it is released. */
  async function holdRequest(
    url: URL,
    heldRequest: HeldRequest,
    signal?: AbortSignal | null,
  ): Promise<Response | undefined> {
    const { promise, resolve, reject } = Promise.withResolvers<Resolution>();
    const entry = { ...heldRequest, resolveHold: resolve };
    signal?.addEventListener('abort', () => reject(signal.reason));
    held.push(entry);
    pendingUrls.delete(url);
    const resolution = await promise.finally(() => held.splice(held.indexOf(entry), 1));
    pendingUrls.add(url);
    if (resolution === 'drop') throw new TypeError('Failed to fetch');
    return resolution === 'refuse' ? Response.json({ error: 'Refused' }, { status: 503 }) : undefined;
  }

  async function sendRequest(url: URL, init: RequestInit): Promise<Response> {
    if (url.pathname.endsWith('/stream')) {
      const signal = AbortSignal.any([streamController.signal, init.signal ?? streamController.signal]);
      return realFetch(url, { ...init, signal });
    }
    const response = await realFetch(url, init);
    if (response.ok && url.pathname.endsWith('/api/settings')) {
      return Response.json({ ...(await response.json()), ...settings });
    }
    if (!response.ok || !url.pathname.endsWith('/api/sessions')) {
      await response.clone().arrayBuffer();
      return response;
    }
    const list = await response.json();
    const titlePattern = new RegExp(`^[A-C]${sessionStorage.getItem('seed')}n`);
    return Response.json({
      ...list,
      sessions: list.sessions.filter(({ title }: { title: string }) => titlePattern.test(title)),
    });
  }

  globalThis.fetch = async (input, init = {}) => {
    if (input instanceof Request) return realFetch(input, init);
    const url = new URL(input, document.baseURI);
    if (!url.pathname.includes('/api/')) return realFetch(input, init);
    const exchange = parseExchange(url, init.body);
    const armedIndex = armed.findIndex(([kind]) => kind === exchange?.kind);
    const phase = armedIndex < 0 ? undefined : armed.splice(armedIndex, 1)[0]?.[1];
    const holdIfArmed = (currentPhase: Phase): Promise<Response | undefined> | undefined =>
      exchange && phase === currentPhase ? holdRequest(url, { ...exchange, phase }, init.signal) : undefined;
    pendingUrls.add(url);
    try {
      const errorResponse = await holdIfArmed('request');
      if (errorResponse) return errorResponse;
      const response = await sendRequest(url, init);
      if (exchange?.kind === 'truncate') {
        const { session } = await response.clone().json();
        exchange.remainingTexts = session?.messages.map(({ content }: { content: unknown }) => `${content}`);
      }
      if (exchange) served.push(exchange);
      return (await holdIfArmed('reply')) ?? response;
    } finally {
      pendingUrls.delete(url);
    }
  };

  function captureFrame(): Frame {
    const queryVisible = (name: keyof Frame): Element[] =>
      [...document.querySelectorAll(selectors[name])].filter((element) =>
        element.checkVisibility({ visibilityProperty: true }),
      );
    const getTexts = (name: keyof Frame): string[] =>
      queryVisible(name).map((element) => element.textContent ?? '');
    return {
      title: document.querySelector(selectors.title)?.textContent ?? '',
      selected: getTexts('selected').join(),
      rows: getTexts('rows'),
      tools: getTexts('tools'),
      composer: document.querySelector<HTMLTextAreaElement>(selectors.composer)?.value ?? '',
      files: getTexts('files'),
      queue: getTexts('queue'),
      unsent: getTexts('unsent'),
      artifacts: getTexts('artifacts').join(),
      notices: getTexts('notices'),
      busy: queryVisible('busy').length > 0,
      canStop: queryVisible('canStop').length > 0,
      offersOlder: queryVisible('offersOlder').length > 0,
      editing: queryVisible('editing').length > 0,
    };
  }

  // A resize observer is called after every animation callback of its frame, so it sees what is painted.
  const beforePaint = new ResizeObserver(() => {
    beforePaint.disconnect();
    isCaptureScheduled = false;
    const frame = captureFrame();
    const text = JSON.stringify(frame);
    if (text !== lastFrame) frames.push(frame);
    lastFrame = text;
  });
  new MutationObserver(() => {
    if (!isCaptureScheduled && document.body) beforePaint.observe(document.body);
    isCaptureScheduled = !!document.body;
  }).observe(document, { subtree: true, childList: true, characterData: true });

  const waitForPaint = (): Promise<unknown> =>
    new Promise((resolve) => requestAnimationFrame(() => setTimeout(resolve)));

  globalThis.probe = {
    armHold: (kind, phase) => void armed.push([kind, phase]),
    disarmHolds: () => void armed.splice(0),
    resolveHold: (index, resolution) => held[index]?.resolveHold(resolution),
    cutStreams() {
      streamController.abort(new TypeError('network error'));
      streamController = new AbortController();
      for (const socket of sockets.splice(0)) socket.close();
    },
    clickIfShown: (name) => document.querySelector<HTMLElement>(selectors[name])?.click(),
    discardFramesOnClick: () =>
      addEventListener('pointerup', () => frames.splice(0), { capture: true, once: true }),
    filterSidebar: (seed) => sessionStorage.setItem('seed', `${seed}`),
    async collectReport() {
      const deadline = performance.now() + 20_000;
      for (
        let idleFrameCount = 0;
        idleFrameCount < 2 && performance.now() < deadline;
        idleFrameCount = pendingUrls.size ? 0 : idleFrameCount + 1
      ) {
        await waitForPaint();
      }
      return {
        frames: [...frames.splice(0), captureFrame()],
        served: served.splice(0),
        held: held.map(({ resolveHold: _end, ...rest }) => rest),
        unfinishedPaths: [...pendingUrls].map((url) => url.pathname),
      };
    },
  };
}
