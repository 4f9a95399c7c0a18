// Gives the page a turn's approvals and questions. Each is an entry in the work log, but it opens a card only
// while the core lists it: a replay repeats those that were answered since.
import type { Chat, InteractionRequest, View } from 'turnkeep';
import type { Frame } from '../wire/frames.ts';
import { isInteractionFrame, mapApprovals, mapQuestions, type PendingReply } from '../wire/interactions.ts';
import type { Adapter } from './adapter.ts';
import type { Feed } from './feed.ts';
import { callPage, getPatcher } from './page.ts';
import type { PageRequest } from './page-request.ts';
import type { Pane } from './pane.ts';

const mapPending = (name: string, reply: PendingReply): InteractionRequest[] =>
  (name.includes('approval') ? mapApprovals : mapQuestions)(reply);

const isListed = ({ view }: Chat, id: unknown): boolean => view.interactions.some((item) => item.id === id);

/** Keeps the events of the live turn that shape its work log and that the core's segments do not hold. */
export function recordLogEvent(pane: Pane, frame: Frame): void {
  const { live } = pane.chat.view;
  const endsStreamedText = frame.name === 'interim_assistant' && frame.data.already_streamed;
  if (!live || !(isInteractionFrame(frame) || endsStreamedText)) return;
  pane.logEvents = pane.logEvents.filter(({ streamId }) => streamId === live.streamId);
  pane.logEvents.push({ frame, streamId: live.streamId, segmentCount: live.segments.length });
}

/** Gives the core the reply to one of the page's polls. A slow reply can list what has been answered since. */
export async function performPendingRead(
  request: PageRequest,
  { chat }: Pane,
): Promise<PendingReply | undefined> {
  const ticket = chat.ticket('background');
  const reply = await request.send<PendingReply | undefined>().catch((error) => {
    ticket.fail(error);
    throw error;
  });
  const items = mapPending(request.path, reply ?? {});
  const { verdict } = ticket.commit({
    [request.path.includes('approval') ? 'approvals' : 'questions']: items,
  });
  return verdict === 'stale' || items.every(({ id }) => isListed(chat, id)) ? reply : { pending: null };
}

/** Sends the page's answer through the core. The adapter's backend takes the request itself as the answer. */
export async function performResponse(request: PageRequest, { chat }: Pane): Promise<unknown> {
  const id = request.body.approval_id ?? request.body.clarify_id;
  if (!isListed(chat, id)) return request.send();
  let reply: { ok?: boolean } | undefined;
  const sendAnswer = async (): Promise<void> => {
    reply = await request.send({ retries: 0 });
    if (!reply?.ok) throw new Error('The server did not take the answer');
  };
  // The page shows the reason that a reply gives.
  await chat.respond(id as string, sendAnswer).catch((error) => reply ?? Promise.reject(error));
  return reply;
}

/** Returns a painter that closes a card which was answered elsewhere. The page would leave it for up to 30 s. */
function createCardCloser(): (view: View, pane: Pane) => void {
  let painted: { pane: Pane; items: View['interactions'] } | undefined;
  return ({ interactions: items }, pane) => {
    const previousItems = painted?.pane === pane ? painted.items : [];
    painted = { pane, items };
    for (const { kind, state } of previousItems) {
      if (state !== 'pending' || items.some((item) => item.kind === kind)) continue;
      callPage(kind === 'approval' ? 'hideApprovalCard' : 'hideClarifyCard', true, 'expired');
    }
  };
}

export class Interactions {
  /** Collects the page's calls that ask for the user's attention, while an event is being emitted. */
  #deferredCalls: (() => void)[] | undefined;
  /** Those calls for the last event, until the core lists it. */
  #awaited: { feed: Feed; id: string | undefined; calls: (() => void)[] } | undefined;

  installPatches(adapter: Adapter): void {
    for (const name of [
      'showApprovalForSession',
      'showClarifyForSession',
      'playAttentionSound',
      'sendBrowserNotification',
    ] as const) {
      getPatcher('transcript').wrap(name, (original) => (...args) => {
        if (!this.#deferredCalls) return original(...args);
        this.#deferredCalls.push(() => original(...args));
      });
    }
    adapter.painters.push(createCardCloser());
    adapter.painters.push((_view, { chat }) => {
      const awaited = this.#awaited;
      if (!awaited || awaited.feed.hasEnded || awaited.feed.isClosed || !isListed(chat, awaited.id)) return;
      this.#awaited = undefined;
      for (const callback of awaited.calls) callback();
    });
  }

  emitInteraction(feed: Feed, frame: Frame): void {
    const id = mapPending(frame.name, { pending: frame.data })[0]?.id;
    this.#awaited = { feed, id, calls: this.#emitSilently(feed, frame) };
    feed.adapter.scheduleRepaint();
  }

  /** Emits the recorded events that followed `segmentCount` segments. The page's own poll opens a pending card. */
  replayLogEvents(feed: Feed, segmentCount: number): void {
    for (const event of feed.pane.logEvents) {
      if (event.streamId === feed.streamId && event.segmentCount === segmentCount)
        this.#emitSilently(feed, event.frame);
    }
  }

  #emitSilently(feed: Feed, { name, data, id }: Frame): (() => void)[] {
    const deferredCalls: (() => void)[] = [];
    this.#deferredCalls = deferredCalls;
    feed.emitEvent(name, data, id);
    this.#deferredCalls = undefined;
    return deferredCalls;
  }
}
