type KeyStatus = 'honoured' | 'expired';

export class HttpError extends Error {
  constructor(
    message: string,
    readonly status: number,
    readonly body: string,
    /** True if the proxy reports that the request never reached the server. */
    readonly unsent: boolean,
    /** True for a 409 that names a running stream. False makes any other 409 a refusal. */
    readonly busy?: boolean,
    /** What the proxy made of the request's idempotency key. */
    readonly keyStatus?: KeyStatus,
  ) {
    super(message);
  }
}

export interface Server {
  /** Where the server is mounted. By default the page's base, so Node needs it. */
  url?: string | URL | undefined;
  headers?: Record<string, string> | undefined;
  /** Replaces the global `fetch`. */
  fetch?: ((url: URL, init: RequestInit) => Promise<Response>) | undefined;
}

const TIMEOUT_MS = 120_000;

/** Resolves a path below the server's address. */
export function resolveUrl(path: string, { url }: Server): URL {
  const baseUrl = url ? `${url}`.replace(/\/?$/, '/') : document.baseURI;
  return new URL(path, new URL(baseUrl, globalThis.document?.baseURI));
}

/** As `request`, but resolves to a response of any status. */
export function sendRequest(
  path: string,
  body: object | undefined,
  signal: AbortSignal | undefined,
  server: Server,
): Promise<Response> {
  const isJson = body && !(body instanceof FormData);
  // The host wraps `fetch` to add its CSRF token, so it is looked up on each call.
  return (server.fetch ?? fetch)(resolveUrl(path, server), {
    // Firefox otherwise blocks a request until an identical one, such as another tab's stream, has ended.
    cache: 'no-store',
    headers: { ...server.headers, ...(isJson && { 'Content-Type': 'application/json' }) },
    signal: signal ?? (body instanceof FormData ? null : AbortSignal.timeout(TIMEOUT_MS)),
    ...(body && { method: 'POST', body: isJson ? JSON.stringify(body) : (body as FormData) }),
  });
}

export async function requireSuccess(response: Response): Promise<Response> {
  if (response.ok) return response;
  throw createHttpError(response.status, await response.text(), getKeyStatus(response));
}

export const getKeyStatus = ({ headers }: Response): KeyStatus | undefined =>
  (headers.get('Turnkeep-Key-Status') as KeyStatus | null) ?? undefined;

/** Sends one request to a path below the server's address, and never retries. A body makes it a POST. */
export async function request(
  path: string,
  body?: object,
  signal?: AbortSignal,
  server: Server = {},
): Promise<Response> {
  return requireSuccess(await sendRequest(path, body, signal, server));
}

function parseErrorBody(bodyText: string): Record<string, unknown> {
  try {
    return Object(JSON.parse(bodyText));
  } catch {
    return {};
  }
}

/** Maps a failed response to an error whose message is the server's reason. */
export function createHttpError(status: number, bodyText: string, keyStatus?: KeyStatus): HttpError {
  const { error, unsent, active_stream_id: activeStreamId } = parseErrorBody(bodyText);
  // `error` is a string in Hermes WebUI, and an object in Hermes Agent.
  const message = `${Object(error).message ?? error ?? ''}` || `HTTP ${status}`;
  const isBusy = status === 409 && !!activeStreamId;
  return new HttpError(message, status, bodyText, unsent === true, isBusy, keyStatus);
}

/** The server refuses some calls with status 200 and `{error}`. */
export async function parseReply<Reply>(response: Response): Promise<Reply> {
  const reply = await response.json();
  if (reply?.error) throw new HttpError(reply.error, 400, '', false, false, getKeyStatus(response));
  return reply;
}

/** As `request`, for JSON. */
export async function call<Reply>(path: string, body?: object, server?: Server): Promise<Reply> {
  return parseReply(await request(path, body, undefined, server));
}

/** `call`, bound to one server. */
export type JsonRequester = <Reply>(path: string, body?: object) => Promise<Reply>;

export const query = (fields: Record<string, string | number>): string =>
  `?${new URLSearchParams(Object.entries(fields).flatMap(([name, value]) => (value ? [[name, `${value}`]] : [])))}`;
