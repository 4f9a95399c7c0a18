import { createHttpError } from './fake-server.mjs';

/** Adds idempotency keys and revisions to a `FakeServer`. `backend` is for `connect`. */
export class FakeProxy {
  /** The arguments of each `start` and `rewrite`, forwarded or not. */
  attempts = [];
  #responses = new Map();
  #acceptedSends = [];
  #instance = 1;
  #knownScope = 'scope1.';
  #keyCount = 0;
  #loss;
  #onRequest;

  constructor(server) {
    const getRevision = (id) => JSON.stringify(server.rows[id]);
    this.backend = {
      ...server.backend,
      createKey: () => `${this.#knownScope}${++this.#keyCount}`,
      read: async (id, range) => {
        const evidence = { revision: getRevision(id), keyScope: this.#getScope() };
        return { ...(await server.backend.read(id, range)), ...evidence, acceptedSends: this.#acceptedSends };
      },
      start: (id, message) =>
        this.#serveRequest(id, message, async () => {
          const started = await server.backend.start(id, message);
          this.#acceptedSends = [...this.#acceptedSends, { key: message.key, ...started }];
          return started;
        }),
      rewrite: (id, request) =>
        this.#serveRequest(id, request, async () => {
          if (request.revision && request.revision !== getRevision(id)) throw createHttpError(412);
          return server.backend.rewrite(id, request);
        }),
    };
  }

  /** Loses the next `request`, or its `reply`. */
  loseNext(loss) {
    this.#loss = loss;
  }

  beforeNext(onRequest) {
    this.#onRequest = onRequest;
  }

  restart() {
    this.#instance++;
    this.#responses.clear();
    this.#acceptedSends = [];
  }

  #getScope() {
    return `scope${this.#instance}.`;
  }

  async #serveRequest(id, body, forward) {
    const loss = this.#loss;
    this.attempts.push(structuredClone([id, body]));
    this.#onRequest?.();
    this.#loss = this.#onRequest = undefined;
    if (loss === 'request') throw new TypeError('Failed to fetch');
    this.#knownScope = this.#getScope();
    if (!body.key.startsWith(this.#knownScope))
      throw Object.assign(createHttpError(409), { keyStatus: 'expired' });
    if (!this.#responses.has(body.key)) this.#responses.set(body.key, forward());
    const [{ value, reason }] = await Promise.allSettled([this.#responses.get(body.key)]);
    if (loss === 'reply') throw new TypeError('Failed to fetch');
    if (reason) throw Object.assign(reason, { keyStatus: 'honoured' });
    return value;
  }
}
