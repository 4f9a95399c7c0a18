// Reads and answers Hermes WebUI's approvals and questions. Its stream replays those that were answered since, and
// does not report an answer from another device, so only the two `pending` endpoints say what waits.
import type { Chat, Core, Interaction, InteractionRequest, Result } from 'turnkeep';
import { type Frame, getString } from './frames.ts';
import { call, HttpError, type JsonRequester, query, type Server } from './http.ts';

type Pending = Record<string, unknown>;
export interface PendingReply {
  pending?: Pending | null;
}

const POLL_INTERVAL_MS = 1500;
const MAX_POLL_INTERVAL_MS = 30_000;
const APPROVAL_CHOICES = ['once', 'session', 'always', 'deny'];

export const isInteractionFrame = ({ name }: Frame): boolean => name === 'approval' || name === 'clarify';

/** Maps the reply of `api/approval/pending`, which has the first of the approvals that wait. */
export function mapApprovals({ pending }: PendingReply): InteractionRequest[] {
  if (!pending) return [];
  const text = getString(pending.command) || getString(pending.description);
  return [{ id: getString(pending.approval_id) || text, text, choices: APPROVAL_CHOICES, data: pending }];
}

/** Maps the reply of `api/clarify/pending`. */
export function mapQuestions({ pending }: PendingReply): InteractionRequest[] {
  if (!pending) return [];
  const text = getString(pending.question);
  const choices = Array.isArray(pending.choices_offered) ? pending.choices_offered.map(getString) : [];
  return [{ id: getString(pending.clarify_id) || text, text, choices, data: pending }];
}

export async function sendResponse(
  id: string,
  { kind, data }: Interaction,
  answer: unknown,
  requestJson: JsonRequester,
): Promise<void> {
  const { approval_id, run_id, _gateway_mirror_token: token, clarify_id } = data as Pending;
  const mirror = run_id && token ? { run_id, mirror_token: token } : {};
  const [path, fields] =
    kind === 'approval'
      ? ['api/approval/respond', { approval_id, ...mirror, choice: answer }]
      : ['api/clarify/respond', { clarify_id, response: answer }];
  const { ok } = await requestJson<{ ok: boolean }>(path, { session_id: id, ...fields });
  if (!ok) throw new HttpError('The server no longer waits for this answer', 409, '', false, false);
}

export class InteractionReader {
  readonly #core: Core;
  readonly #server: Server;
  readonly #lifetime: AbortSignal;
  readonly #pollTimers = new WeakMap<Chat, ReturnType<typeof setTimeout>>();

  constructor(core: Core, server: Server, lifetime: AbortSignal) {
    this.#core = core;
    this.#server = server;
    this.#lifetime = lifetime;
  }

  /** Gives the core both lists, and polls while anything waits. A read that fails during a turn is repeated. */
  async readInteractions(id: string, failureCount = 0): Promise<void> {
    const chat = this.#core.chat(id);
    const ticket = chat.ticket('background');
    const [approvals, questions] = await Promise.all([
      this.#fetchList('approval', chat.id, mapApprovals),
      this.#fetchList('clarify', chat.id, mapQuestions),
    ]);
    if (this.#lifetime.aborted) return;
    const hasFailed = ticket.commit({ approvals, questions }).verdict === 'stale' || !approvals || !questions;
    clearTimeout(this.#pollTimers.get(chat));
    if (!chat.view.interactions.length && !(hasFailed && chat.view.live)) return;
    const nextFailureCount = hasFailed ? failureCount + 1 : 0;
    const pollLists = (): unknown =>
      this.#lifetime.aborted || this.readInteractions(chat.id, nextFailureCount);
    const delayMs = Math.min(POLL_INTERVAL_MS * 2 ** (hasFailed ? failureCount : 0), MAX_POLL_INTERVAL_MS);
    this.#pollTimers.set(chat, setTimeout(pollLists, delayMs));
  }

  /** Resolves to undefined if the request fails. */
  #fetchList(name: string, id: string, mapReply: typeof mapApprovals): Promise<Result['approvals']> {
    return call<PendingReply>(
      `api/${name}/pending${query({ session_id: id })}`,
      undefined,
      this.#server,
    ).then(mapReply, () => undefined);
  }
}
