// The core's backend for a server that implements Hermes WebUI's protocol.
import type { Backend, Core, Result, StartMessage, Verdict } from 'turnkeep';
import { reportChange } from 'turnkeep/backend';
import { Connection } from './connection.ts';
import { type Frame, readFrames } from './frames.ts';
import { call, parseReply, query, request, requireSuccess, type Server } from './http.ts';
import { resumeWhenPaused } from './http-streams.ts';
import { InteractionReader, isInteractionFrame, sendResponse } from './interactions.ts';
import { KeyedRequester, mapProtocolHeaders } from './keyed-requests.ts';
import { formatPrompt, parsePrompt, type Upload } from './prompt.ts';
import { monitorReachability } from './reachability.ts';
import { RewriteRequester } from './rewrites.ts';
import { resultOf, type Session } from './session.ts';
import { buildStartBody, type StartReply, startedOf } from './start.ts';
import { createStreamRecovery } from './stream-recovery.ts';
import { getStreamPath, isLastFrame, webuiEvent } from './webui-events.ts';
import { WorkspaceLister } from './workspace.ts';

export interface Hooks extends Server {
  /** For a page that also opens streams, or shows the mode. It replaces `url`, `headers` and `fetch`. */
  connection?: Connection;
  /** Called with each session that the core reads, before the core gets it. */
  onSession?(session: Session, beganAtMs: number): void;
  onReadError?(id: string, error: unknown): void;
  /** Wraps the push of each frame, for a page that also needs the events which the core ignores. */
  onFrame?(frame: Frame, push: () => Verdict, turn: { id: string; streamId: string }): void;
  /** Called when requests show that the server has become unreachable, or reachable again. */
  onOnline?(online: boolean): void;
  /** Called when the proxy announces that another client has changed a conversation. */
  onChange?(): void;
}

export interface WebuiBackend extends Backend<Upload> {
  /** As `start`, but resolves to the server's whole reply. */
  requestStart(id: string, message: StartMessage<Upload>): Promise<StartReply>;
  onCoreClose(): void;
}

/** Reads a session, with what the proxy adds to the read. */
export async function fetchSession(path: string, server: Server): Promise<[Session, Result]> {
  const response = await request(path, undefined, undefined, server);
  return [(await parseReply<{ session: Session }>(response)).session, mapProtocolHeaders(response)];
}

export function webuiBackend(core: Core, hooks: Hooks = {}): WebuiBackend {
  const lifetime = new AbortController();
  const connection = hooks.connection ?? new Connection(hooks);
  const { server } = connection;
  const setOnline = (isOnline: boolean): void => {
    if (isOnline) connection.verifyLink();
    core.setOnline(isOnline);
    hooks.onOnline?.(isOnline);
  };
  const { isReachable, observeRequest, startProbe } = monitorReachability(server, setOnline, lifetime.signal);
  const requestJson = <Reply>(path: string, body?: object): Promise<Reply> =>
    observeRequest(call<Reply>(path, body, server));
  const keyed = new KeyedRequester(connection);
  const postKeyed: KeyedRequester['postJson'] = (...args) => observeRequest(keyed.postJson(...args));
  const requestStart: WebuiBackend['requestStart'] = (id, message) =>
    postKeyed('api/chat/start', buildStartBody(id, message), { key: message.key });
  const rewrites = new RewriteRequester(requestJson, postKeyed);
  const recovery = createStreamRecovery(core, server);
  const workspace = new WorkspaceLister(server);
  const interactions = new InteractionReader(core, server, lifetime.signal);

  // The core rereads when it goes online. It should also do so after an outage too short for a probe to detect.
  const rereadAfterOutage = (): void =>
    core.batch(() => {
      core.setOnline(false);
      core.setOnline(isReachable());
    });
  globalThis.addEventListener?.('online', rereadAfterOutage, { signal: lifetime.signal });
  connection.onLinkChange = startProbe;
  connection.onChange = (id) => {
    if (id) reportChange(core, id);
    else rereadAfterOutage();
    hooks.onChange?.();
  };

  return {
    async read(id, { limit, before }) {
      const path = `api/session${query({ session_id: id, messages: 1, resolve_model: '0', msg_limit: limit, msg_before: before })}`;
      let beganAtMs = 0;
      let evidence: Result = {};
      const readSession = async (): Promise<Session> => {
        beganAtMs = performance.now();
        const [session, protocolFields] = await fetchSession(path, server);
        evidence = protocolFields;
        return session;
      };
      const session = await observeRequest(recovery.guardRead(id, readSession)).catch((error) => {
        hooks.onReadError?.(id, error);
        throw error;
      });
      hooks.onSession?.(session, beganAtMs);
      if (session.continuation_session_id) core.chat(id).rename(session.continuation_session_id);
      if (session.active_stream_id) interactions.readInteractions(id);
      return {
        ...resultOf(session),
        ...evidence,
        ...(!session.active_stream_id && { approvals: [], questions: [] }),
      };
    },

    create: async () => (await requestJson<{ session: Session }>('api/session/new', {})).session.session_id,

    saveDraft: (id, draft) =>
      requestJson('api/session/draft', { session_id: id, ...draft, text: draft.text.toWellFormed() }),

    async upload(id, file) {
      const form = new FormData();
      form.append('session_id', id);
      form.append('file', file, file.name);
      const { filename, ...rest } = await requestJson<{ filename: string; path: string }>('api/upload', form);
      return { name: filename, ...rest };
    },

    wireText: formatPrompt,
    readPrompt: parsePrompt,
    async rewrite(id, request) {
      await workspace.endListings(id);
      return rewrites.requestRewrite(id, request);
    },
    respond: (id, interaction, answer) => sendResponse(id, interaction, answer, requestJson),
    listWorkspace: (id) => workspace.listFiles(id),

    createKey: () => keyed.createKey(),
    requestStart,
    start: async (id, message) => startedOf(await requestStart(id, message)),

    async follow(id, { streamId, after, signal, push }) {
      let cursor = after;
      const handleFrame = (frame: Frame): boolean => {
        if (signal.aborted) return true;
        const event = webuiEvent(frame);
        cursor = event.seq || cursor;
        const pushFrame = (): Verdict => push(event);
        if (hooks.onFrame) hooks.onFrame(frame, pushFrame, { id, streamId });
        else pushFrame();
        if (isInteractionFrame(frame)) interactions.readInteractions(id);
        return isLastFrame(frame.name);
      };
      try {
        await resumeWhenPaused(async () => {
          const path = getStreamPath(streamId, cursor);
          const response = await requireSuccess(await connection.openStream(path, { signal, isTurn: true }));
          recovery.openStreamIds.add(streamId);
          // Clears `live.reconnecting` even if the agent is silent.
          push({ type: 'other' });
          await readFrames(response, handleFrame);
        });
      } finally {
        recovery.openStreamIds.delete(streamId);
        // The core aborts a stream that it no longer needs. Any other end may be the server's.
        if (!signal.aborted) startProbe();
      }
    },

    async cancel(id, streamId) {
      const { cancelled } = await requestJson<{ cancelled: boolean }>(
        `api/chat/cancel${query({ stream_id: streamId })}`,
      );
      if (!cancelled) core.chat(id).load();
    },

    // The probes of an unreachable server would keep a Node process alive.
    onCoreClose() {
      lifetime.abort();
      connection.close();
    },
  };
}
