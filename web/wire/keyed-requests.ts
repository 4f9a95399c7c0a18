// Requests under the proxy's idempotency keys, and what a read reports of them.
import type { Result } from 'turnkeep';
import { type Connection, createRandomId, getScope } from './connection.ts';
import { getKeyStatus, HttpError, parseReply, requireSuccess, sendRequest } from './http.ts';
import { type StartReply, startedOf } from './start.ts';

export interface Condition {
  key?: string | undefined;
  revision?: string | undefined;
}

/** A keyed request can be repeated, so it need not wait long for a connection that may be dead. */
const RESPONSE_TIMEOUT_MS = 10_000;
const MIN_CHARS_PER_MS = 5;
/** New keys that were refused in a row, after which one request goes without a key. */
const MAX_EXPIRED_COUNT = 2;

/** Maps the proxy's headers on a read. */
export function mapProtocolHeaders({ headers }: Response): Result {
  const [token, accepted] = [headers.get('Turnkeep-Token'), headers.get('Turnkeep-Accepted')];
  if (!token || !accepted) return {};
  const replies: (StartReply & { key: string })[] = JSON.parse(accepted);
  return {
    revision: headers.get('Turnkeep-Revision') ?? undefined,
    keyScope: getScope(token),
    acceptedSends: replies.map((reply) => ({ key: reply.key, ...startedOf(reply) })),
  };
}

export class KeyedRequester {
  readonly #connection: Connection;
  readonly #unusedKeys = new Set<string>();
  #expiredCount = 0;

  constructor(connection: Connection) {
    this.#connection = connection;
  }

  createKey(): string | undefined {
    const { token } = this.#connection;
    if (!token || this.#expiredCount >= MAX_EXPIRED_COUNT) {
      this.#expiredCount = 0;
      return undefined;
    }
    const key = `${token}.${createRandomId()}`;
    this.#unusedKeys.add(key);
    return key;
  }

  async postJson<Reply>(path: string, body: object, { key, revision }: Condition): Promise<Reply> {
    const { server } = this.#connection;
    const isFirstAttempt = !key || this.#unusedKeys.delete(key);
    if (!isFirstAttempt) await this.#requireProxy();
    const headers = {
      ...server.headers,
      ...(key && { 'Idempotency-Key': key }),
      ...(revision && { 'Turnkeep-If-Revision': revision }),
    };
    const timeoutMs = Math.ceil(RESPONSE_TIMEOUT_MS + JSON.stringify(body).length / MIN_CHARS_PER_MS);
    const signal = key ? AbortSignal.timeout(timeoutMs) : undefined;
    const response = await sendRequest(path, body, signal, { ...server, headers });
    if (isFirstAttempt)
      this.#expiredCount = getKeyStatus(response) === 'expired' ? this.#expiredCount + 1 : 0;
    return parseReply(await requireSuccess(response));
  }

  /** A server without the proxy would ignore the key, and perform the request a second time. */
  async #requireProxy(): Promise<void> {
    await this.#connection.probeProxy();
    if (!this.#connection.token)
      throw new HttpError('The server no longer honours idempotency keys', 422, '', false, false, 'expired');
  }
}
