// Orders the reads of a Hermes WebUI session whose turn may have lost its worker, as it does in a server crash.

import type { Core } from 'turnkeep';
import { waitForDelay } from './delay.ts';
import { readFrames } from './frames.ts';
import { call, query, request, type Server } from './http.ts';
import type { Session } from './session.ts';
import { getStreamPath, isLastFrame, webuiEvent } from './webui-events.ts';

export interface StreamRecovery {
  /** The streams with an open connection. Their workers are alive, so a read needs no check. */
  readonly openStreamIds: Set<string>;
  guardRead(sessionId: string, readSession: () => Promise<Session>): Promise<Session>;
}

interface StreamStatus {
  active?: boolean;
  journal?: { terminal?: boolean };
}

/** Hermes WebUI does not repair a turn until this long after its `pending_started_at`. */
const REPAIR_GRACE_SECONDS = 30;
/** Covers the time between two requests, and the whole-second resolution of the Date header. */
const GRACE_MARGIN_SECONDS = 3;

/** `dead`: no worker runs the stream, and its journal has no terminal event. `unknown`: there is no journal or no reply. */
async function getStreamState(streamId: string, server: Server): Promise<'intact' | 'dead' | 'unknown'> {
  const path = `api/chat/stream/status${query({ stream_id: streamId })}`;
  const { active, journal } = await call<StreamStatus>(path, undefined, server).catch(
    (): StreamStatus => ({}),
  );
  if (active || journal?.terminal) return 'intact';
  return journal ? 'dead' : 'unknown';
}

/**
 * Must precede a read of rows while the session's turn may be dead. The first read after the grace period selects
 * the server's repair. `messages=0` stores the partial answer and an error row. A read of rows stores neither, and
 * the agent then joins the unanswered prompt to the next one.
 */
export async function requestTurnRepair(sessionId: string, server: Server = {}): Promise<void> {
  const path = `api/session${query({ session_id: sessionId, messages: '0', resolve_model: '0' })}`;
  const response = await request(path, undefined, undefined, server);
  const { session }: { session: Session } = await response.json();
  if (!session.active_stream_id || !session.pending_started_at) return;
  const serverSeconds = Date.parse(response.headers.get('Date') ?? '') / 1000;
  const remainingSeconds = session.pending_started_at + REPAIR_GRACE_SECONDS - serverSeconds;
  // Otherwise the grace period could end between this request and the read of rows.
  if (Math.abs(remainingSeconds) < GRACE_MARGIN_SECONDS) {
    await waitForDelay(Math.max(remainingSeconds, 0) * 1000);
    await call(path, undefined, server);
  }
}

export function createStreamRecovery(core: Core, server: Server): StreamRecovery {
  const openStreamIds = new Set<string>();
  /** The `active_stream_id` of each session's last read. An interrupted turn is no longer in `view.live`. */
  const reportedStreamIds = new Map<string, string>();

  /** Delivers the end of a dead turn that the server has already repaired, and so the core would not follow. */
  async function replayJournal(sessionId: string, streamId: string): Promise<void> {
    if ((await getStreamState(streamId, server)) !== 'dead') return;
    const chat = core.chat(sessionId);
    await readFrames(await request(getStreamPath(streamId, 0), undefined, undefined, server), (frame) => {
      if (chat.view.live?.streamId !== streamId) return true;
      chat.stream(streamId).push(webuiEvent(frame));
      return isLastFrame(frame.name);
    });
  }

  async function guardRead(sessionId: string, readSession: () => Promise<Session>): Promise<Session> {
    const chat = core.chat(sessionId);
    const streamId = chat.view.live?.streamId ?? reportedStreamIds.get(sessionId);
    const mayBeDead =
      chat.view.waitReason === 'interrupted' ||
      (!!streamId && !openStreamIds.has(streamId) && (await getStreamState(streamId, server)) !== 'intact');
    if (mayBeDead) await requestTurnRepair(sessionId, server);
    const session = await readSession();
    if (session.active_stream_id) reportedStreamIds.set(sessionId, session.active_stream_id);
    else reportedStreamIds.delete(sessionId);
    if (
      mayBeDead &&
      streamId &&
      streamId === chat.view.live?.streamId &&
      streamId !== session.active_stream_id
    ) {
      // The rows are valid without the replay.
      await replayJournal(sessionId, streamId).catch(() => {});
    }
    return session;
  }

  return { openStreamIds, guardRead };
}
