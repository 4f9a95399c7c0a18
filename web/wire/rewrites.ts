// Maps the core's rewrites to Hermes WebUI's requests.
import type { RewriteRequest } from 'turnkeep';
import { HttpError, type JsonRequester, query } from './http.ts';
import type { KeyedRequester } from './keyed-requests.ts';
import type { Session } from './session.ts';

/** The server regenerates only under the revision that a read of all rows gives. */
async function readRegenerationRevision(id: string, requestJson: JsonRequester): Promise<unknown> {
  const path = `api/session${query({ session_id: id, messages: 1, resolve_model: '0' })}`;
  const { session } = await requestJson<{ session: Session }>(path);
  if (session.regeneration_revision) return session.regeneration_revision;
  throw new HttpError('The server cannot regenerate this answer', 409, '', false, false);
}

export class RewriteRequester {
  readonly #requestJson: JsonRequester;
  readonly #postKeyed: KeyedRequester['postJson'];
  /** The last regeneration of each conversation. A repeat under its key must have the same body. */
  readonly #regenerations = new Map<string, { key: string | undefined; revision: unknown }>();

  constructor(requestJson: JsonRequester, postKeyed: KeyedRequester['postJson']) {
    this.#requestJson = requestJson;
    this.#postKeyed = postKeyed;
  }

  /** Resolves to the new conversation's id for a fork. A fork's `options` go into its request's body. */
  async requestRewrite(id: string, request: RewriteRequest): Promise<string | undefined> {
    const { kind, keepCount, options } = request;
    const postRewrite = <Reply>(path: string, fields: object): Promise<Reply> =>
      this.#postKeyed(path, { ...fields, session_id: id }, request);
    if (kind === 'fork') {
      const fields = { ...Object(options), keep_count: keepCount };
      return (await postRewrite<Session>('api/session/branch', fields)).session_id;
    }
    if (kind === 'regenerate') {
      const revision = await this.#getRegenerationRevision(id, request);
      await postRewrite('api/chat/start', { regenerate: true, regeneration_revision: revision });
    } else if (kind === 'clear') await postRewrite('api/session/clear', {});
    // `session/undo` removes a second turn if two tabs request it at once, and a regenerated turn returns after it.
    else await postRewrite('api/session/truncate', { keep_count: keepCount });
    return undefined;
  }

  async #getRegenerationRevision(id: string, { key, options }: RewriteRequest): Promise<unknown> {
    const last = this.#regenerations.get(id);
    if (key && last?.key === key) return last.revision;
    const revision =
      Object(options).regeneration_revision ?? (await readRegenerationRevision(id, this.#requestJson));
    this.#regenerations.set(id, { key, revision });
    return revision;
  }
}
