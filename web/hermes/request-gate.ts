// Every request of the page passes here. It gets a ticket, and its continuation gets a scope.

import type { Outcome, Result } from 'turnkeep';
import { sharedRead } from 'turnkeep/backend';
import { fetchSession, type WebuiBackend } from '../wire/backend.ts';
import { metadataOf, resultOf, type Session } from '../wire/session.ts';
import type { Adapter } from './adapter.ts';
import { performPendingRead, performResponse } from './interactions.ts';
import { callPage, getPatcher, reportPageError } from './page.ts';
import { type PageRequest, parseRequest, type Reply, redirectToLogin } from './page-request.ts';
import type { Pane } from './pane.ts';
import { tagMessages } from './projection.ts';
import { performClear, performCompression, performFork, performRewrite, performUndo } from './rewrites.ts';
import type { Scope } from './scope.ts';
import { createSessionPayload, storeToolRecords } from './session-payload.ts';
import { startTurn } from './turn-start.ts';
import type { Visits } from './visits.ts';

const REWRITE_PATH = /^api\/session\/(truncate|retry|clear)$/;
const READ_PARAMETERS = ['messages', 'msg_limit', 'msg_before', 'resolve_model'];

/**
 * The page reloads a conversation when the server's row count differs from its own, as after a turn in the CLI.
 * It sees only the view's count, so the comparison is made here.
 */
function reloadIfRowCountChanged(pane: Pane, session: Session | undefined): void {
  const rowCount = session?.message_count;
  if (rowCount === undefined || rowCount === pane.serverRowCount) return;
  pane.serverRowCount = rowCount;
  const { history } = pane.chat.view;
  if (history.loaded && rowCount !== history.total) pane.chat.load();
}

/** A read without rows cannot tell how a live turn ended, so an idle session only makes the core read. */
function getMetadata({ chat }: Pane, session: Session): Result {
  const metadata = metadataOf(session);
  if (metadata.running || !chat.view.live) return metadata;
  chat.load();
  return { ...metadata, running: undefined };
}

/** A request with a query is a read, which a command may make before its own request. */
function reportCommandOutcome({ query }: PageRequest, { commandId, pane }: Scope, outcome: Outcome): void {
  if (commandId && !query.size) pane.chat.answered(commandId, outcome);
}

class RequestGate {
  readonly #adapter: Adapter;
  readonly #visits: Visits;
  readonly #backend: WebuiBackend;

  constructor(adapter: Adapter, visits: Visits, backend: WebuiBackend) {
    this.#backend = backend;
    this.#adapter = adapter;
    this.#visits = visits;
  }

  handleRequest(request: PageRequest): Promise<unknown> {
    const adapter = this.#adapter;
    const { path, sessionId } = request;
    if (path === 'api/session/new') return this.#createSession(request);
    if (path === 'api/session' && sessionId === _loadingSessionId) this.#visits.beginLoaderVisit();
    if (path === 'api/session/delete') {
      // The page itself checks whether the deleted conversation is the one on screen.
      return request.send().then((reply) => {
        if (reply && !reply.error) adapter.core.chat(sessionId).delete();
        return adapter.scopes.settleInScope(reply, adapter.createScope(adapter.pane, false));
      });
    }
    const scope = this.#chooseScope(sessionId);
    return adapter.scopes.settleInScope(this.#performRequest(request, scope), scope);
  }

  /** A request belongs to the operation that made it. One that names the conversation on screen begins a new one. */
  #chooseScope(sessionId: string): Scope {
    const adapter = this.#adapter;
    const { scope, pane } = adapter;
    if (scope && (!sessionId || adapter.isIdOf(sessionId, scope.pane)))
      return scope.isOwned || !sessionId ? scope : { ...scope, isOwned: true };
    if (adapter.isIdOf(sessionId, pane)) return adapter.createScope(pane, true);
    return scope ?? adapter.createScope(pane, false);
  }

  #createSession(request: PageRequest): Promise<Reply> {
    const adapter = this.#adapter;
    if (adapter.hasDeparted) return adapter.scopes.settleInScope(request.send(), adapter.scope as Scope);
    const previousId = adapter.pane.chat.id;
    if (previousId || _loadingSessionId) this.#visits.beginNewConversation();
    const scope =
      adapter.scope?.pane === adapter.pane
        ? { ...adapter.scope, isOwned: true }
        : adapter.createScope(adapter.pane, true);
    const creating = request.send({ retries: 0 }).catch((error) => {
      if (previousId && scope.visit === adapter.visit) callPage('loadSession', previousId);
      reportPageError(error);
      throw error;
    });
    return adapter.scopes.settleInScope(creating, scope);
  }

  async #performRequest(request: PageRequest, scope: Scope): Promise<unknown> {
    const adapter = this.#adapter;
    const { path, sessionId, query } = request;
    if (path === 'api/auth/logout')
      return request.send().then((reply) => adapter.core.signOut().then(() => reply));
    if (!sessionId) return request.send();
    const getPane = (): Pane => adapter.getPane(sessionId, scope.pane);
    const isRegeneration = path === 'api/chat/start' && request.body.regenerate;
    if (path === 'api/chat/start' && !isRegeneration)
      return startTurn(this.#backend, request, getPane(), scope);
    if (path === 'api/session/undo') return performUndo(getPane());
    if (path === 'api/session/clear' && getPane() === scope.pane)
      return performClear(adapter, request, scope);
    if (path === 'api/session/branch' && scope.forkKey) return performFork(getPane(), scope.forkKey);
    if (isRegeneration || REWRITE_PATH.test(path)) return performRewrite(request, getPane());
    if (/^api\/(approval|clarify)\/pending$/.test(path)) return performPendingRead(request, getPane());
    if (/^api\/(approval|clarify)\/respond$/.test(path)) return performResponse(request, getPane());
    if (path.startsWith('api/session/compress/')) return performCompression(request, getPane());
    if (path === 'api/session/draft') {
      // The page keeps its own drafts here, and a return is answered from the pane before any read.
      const { session } = getPane();
      if (session) session.composer_draft = { ...session.composer_draft, ...request.body };
    }
    if (path === 'api/session' && adapter.isIdOf(sessionId, scope.pane)) {
      const isByLoader =
        sessionId === _loadingSessionId &&
        !scope.pane.isShown &&
        query.get('resolve_model') !== '1' &&
        !query.has('msg_before');
      const includesRows = query.get('messages') !== '0';
      return isByLoader
        ? this.#visits.answerLoader(scope.pane, includesRows)
        : this.#readSession(request, scope, includesRows);
    }
    const reply = await request.send<Reply | undefined>().catch((error) => {
      reportCommandOutcome(request, scope, error.status ? 'failed' : 'unknown');
      throw error;
    });
    // If the page installs these rows, the core reads for itself.
    tagMessages(reply?.session?.messages, 'server');
    if (reply?.session?.session_id === request.body.session_id && reply?.session) {
      getPane().changedAtMs = performance.now();
      reloadIfRowCountChanged(getPane(), reply.session);
    }
    if (reply) reportCommandOutcome(request, scope, reply.error ? 'failed' : 'result-observed');
    return reply;
  }

  /** The page's `api` drops the headers in which the proxy says which sends a read reflects. */
  async #fetchSession(request: PageRequest): Promise<[Reply | undefined, Result?]> {
    const { token, server } = this.#adapter.connection;
    if (!token) return [await request.send()];
    return fetchSession(`${request.path}?${request.query}`, server).then(
      ([session, evidence]) => [{ session }, evidence],
      (error) => [redirectToLogin(error)],
    );
  }

  async #readSession(request: PageRequest, scope: Scope, includesRows: boolean): Promise<Reply | undefined> {
    const adapter = this.#adapter;
    const { pane } = scope;
    const { live, waitReason } = pane.chat.view;
    // After a server crash the first read with rows selects how the server repairs the turn, so the core makes it.
    if (pane.session && (live?.reconnecting || waitReason === 'interrupted')) {
      pane.chat.load();
      return { session: createSessionPayload(adapter, pane, pane.session, includesRows) };
    }
    const key = READ_PARAMETERS.map((name) => request.query.get(name)).join();
    // The rows are committed in the task that resumes the page, so its window changes when it expects that.
    const { result } = await sharedRead(adapter.core, pane.chat, key, async () => {
      const [reply, evidence] = await adapter.scopes.settleInScope(this.#fetchSession(request), scope);
      const session = reply?.session;
      if (session && includesRows) storeToolRecords(pane, session);
      return {
        ...(session && (includesRows ? resultOf(session) : getMetadata(pane, session))),
        ...evidence,
        reply,
      };
    });
    const { reply } = result;
    tagMessages(reply?.session?.messages, 'core');
    if (!includesRows) reloadIfRowCountChanged(pane, reply?.session);
    if (!reply?.session || request.query.has('msg_before')) return reply;
    return { ...reply, session: createSessionPayload(adapter, pane, reply.session, includesRows) };
  }
}

export function gateRequests(adapter: Adapter, visits: Visits, backend: WebuiBackend): void {
  const gate = new RequestGate(adapter, visits, backend);
  getPatcher('transcript').wrap(
    'api',
    (original) => (path: string, options?: RequestInit) =>
      gate.handleRequest(
        parseRequest(path, options, (overrides) => original(path, { ...options, ...overrides })),
      ),
  );
}
