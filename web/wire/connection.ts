// A tab's connection to a Hermes WebUI server. It detects the proxy, and selects how event streams travel.
import { resolveUrl, type Server, sendRequest } from './http.ts';
import { HttpStreams } from './http-streams.ts';
import { type StreamOptions, StreamSocket } from './socket.ts';

/** `socket` and `http` are behind the proxy, and differ in what carries the streams. `direct` has no proxy. */
export type ConnectionMode = 'socket' | 'http' | 'direct';

const PROBE_PATH = 'api/auth/status';
const PROBE_TIMEOUT_MS = 5000;
const FIRST_RETRY_MS = 250;
const MAX_RETRY_MS = 60_000;
/** The connections that a browser keeps to one host over HTTP/1.1. */
const POOL_SIZE = 6;
const POOL_PROBE_TIMEOUT_MS = 1000;

export const createRandomId = (): string =>
  Array.from(crypto.getRandomValues(new Uint32Array(3)), (part) => part.toString(36)).join('-');

/** A token's scope changes when the proxy restarts, and with the login or the profile. */
export const getScope = (token: string): string => token.slice(0, token.indexOf('.') + 1);

export class Connection {
  /** Requests to this server ask for the proxy's protocol. */
  readonly server: Server;
  /** Called when another client has changed a conversation. Without an id, any may have changed. */
  onChange: ((conversationId?: string) => void) | undefined;
  /** Called when the socket has opened, or the link has gone silent. */
  onLinkChange: (() => void) | undefined;

  readonly #clientId = createRandomId();
  readonly #lifetime = new AbortController();
  readonly #httpStreams = new HttpStreams();
  /** The requests that have no response yet. Uploads are left out, since a slow one can cause the silence. */
  readonly #pendingRequests = new Set<AbortController>();
  readonly #customFetch: Server['fetch'];
  /** A socket would bypass the caller's `headers` and `fetch`, and the proxy refuses one from another origin. */
  readonly #canUseSocket: boolean;
  #token = '';
  #cursor = '';
  #socket: StreamSocket | undefined;
  /** Set while it is worth waiting for the socket before a stream is opened. */
  #connecting: Promise<unknown> | undefined;
  #failureCount = 0;
  #wasSilent = false;
  #retryTimer: ReturnType<typeof setTimeout> | undefined;

  constructor({ url, headers, fetch: customFetch }: Server = {}) {
    this.#customFetch = customFetch;
    const page: Document | undefined = globalThis.document;
    // Another origin's server would have to allow the protocol's headers in its CORS response.
    const isCrossOrigin = !!page && resolveUrl('', { url }).origin !== location.origin;
    this.server = {
      url,
      headers,
      fetch: isCrossOrigin ? customFetch : (...args) => this.#sendRequest(...args),
    };
    this.#canUseSocket = !!page && !isCrossOrigin && !headers && !customFetch;
    if (!this.#canUseSocket) return;
    const options = { signal: this.#lifetime.signal };
    addEventListener('online', () => this.verifyLink(), options);
    addEventListener('visibilitychange', () => page.hidden || this.verifyLink(), options);
    this.#delayStreams(this.probeProxy());
  }

  get mode(): ConnectionMode {
    if (!this.#token) return 'direct';
    return this.#socket?.isOpen ? 'socket' : 'http';
  }

  /** The proxy's latest token, which begins an idempotency key. Empty without a proxy. */
  get token(): string {
    return this.#token;
  }

  /** Updates `token`. Rejects if the server is unreachable. */
  async probeProxy(timeoutMs = PROBE_TIMEOUT_MS): Promise<void> {
    await (await sendRequest(PROBE_PATH, undefined, AbortSignal.timeout(timeoutMs), this.server)).text();
  }

  /** Replaces the socket if its link is dead, and ends the back-off if there is none. */
  verifyLink(): void {
    if (this.#socket?.isOpen) this.#socket.verifyLink();
    else this.#reconnect();
  }

  /** As `fetch`, for an event stream at a path below the server's address. */
  async openStream(path: string, options: StreamOptions): Promise<Response> {
    while (this.#connecting) await this.#connecting;
    if (this.#socket?.isOpen) return this.#socket.openStream(path, options);
    // The proxy shortens the ending of a turn for every request that asks for its protocol.
    return this.#httpStreams.openStream(path, options, {
      ...this.server,
      fetch: options.isTurn ? this.server.fetch : this.#customFetch,
    });
  }

  close(): void {
    this.#lifetime.abort();
    this.#socket?.closeSocket();
    clearTimeout(this.#retryTimer);
  }

  async #sendRequest(url: URL, init: RequestInit): Promise<Response> {
    const controller = new AbortController();
    if (!(init.body instanceof FormData)) this.#pendingRequests.add(controller);
    try {
      const response = await (this.#customFetch ?? fetch)(url, {
        ...init,
        headers: { ...init.headers, 'Turnkeep-Client': this.#clientId },
        signal: AbortSignal.any([controller.signal, init.signal ?? controller.signal]),
      });
      const token = response.headers.get('Turnkeep-Token');
      // An error can come from an intermediary, and another reply from a cache or a service worker.
      if (token || (response.ok && url.pathname.endsWith(PROBE_PATH))) this.#setToken(token ?? '');
      return response;
    } finally {
      this.#pendingRequests.delete(controller);
    }
  }

  #setToken(token: string): void {
    const hasScopeChanged = getScope(token) !== getScope(this.#token);
    this.#token = token;
    this.#cursor ||= token;
    // A socket keeps the credentials of its handshake.
    if (hasScopeChanged) this.#reconnect();
  }

  #delayStreams(attempt: Promise<unknown>): void {
    const endDelay = (): void => {
      if (this.#connecting === connecting) this.#connecting = undefined;
    };
    const connecting = attempt.then(endDelay, endDelay);
    this.#connecting = connecting;
  }

  #reconnect(): void {
    const socket = this.#socket;
    this.#socket = undefined;
    socket?.closeSocket();
    this.#openSocket();
  }

  #openSocket(): void {
    clearTimeout(this.#retryTimer);
    if (!this.#canUseSocket || !this.#token || this.#lifetime.signal.aborted) return;
    const query = new URLSearchParams({ client: this.#clientId, cursor: this.#cursor });
    const earlierRequests = [...this.#pendingRequests];
    const attempt = Promise.withResolvers<void>();
    // A front server that blocks sockets may do so by never answering.
    if (!this.#failureCount) this.#delayStreams(attempt.promise);
    let wasOpen = false;
    const socket: StreamSocket = new StreamSocket(resolveUrl(`api/turnkeep/socket?${query}`, this.server), {
      onOpen: () => {
        if (this.#wasSilent) this.#abortRequests(earlierRequests);
        wasOpen = true;
        this.#wasSilent = false;
        this.#failureCount = 0;
        attempt.resolve();
        this.#httpStreams.pauseStreams();
        this.onLinkChange?.();
      },
      onClose: (isSilent) => {
        attempt.resolve();
        if (socket === this.#socket) this.#handleSocketLoss(wasOpen, isSilent);
      },
      onCursor: (cursor) => {
        this.#cursor = cursor;
      },
      onChange: (id) => this.onChange?.(id),
    });
    this.#socket = socket;
  }

  #handleSocketLoss(wasOpen: boolean, isSilent: boolean): void {
    this.#socket = undefined;
    if (wasOpen && isSilent) {
      this.#wasSilent = true;
      this.#abortRequests([...this.#pendingRequests]);
      // The browser's idle connections are dead too. It closes one only when a request on it is aborted.
      for (let index = 0; index < POOL_SIZE; index++) this.probeProxy(POOL_PROBE_TIMEOUT_MS).catch(() => {});
      this.onLinkChange?.();
    }
    if (!wasOpen) this.#failureCount++;
    // An attempt that timed out has waited already.
    const delayMs = isSilent ? 0 : Math.min(FIRST_RETRY_MS * 2 ** this.#failureCount, MAX_RETRY_MS);
    this.#retryTimer = setTimeout(() => this.#openSocket(), delayMs);
  }

  #abortRequests(controllers: AbortController[]): void {
    for (const controller of controllers)
      if (this.#pendingRequests.has(controller)) controller.abort(new TypeError('The connection was lost'));
  }
}
