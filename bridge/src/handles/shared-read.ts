import type { Chat } from '../api/chat.js';
import type { Core } from '../api/core.js';
import type { Judgement, Result, Ticket } from '../api/result.js';
import { getInternals } from './internals.js';

type CommittedResult<Value> = Judgement & { result: Value };

const pendingReadsByCore = new WeakMap<Core<unknown>, Map<string, Promise<unknown>>>();

async function loadAndCommit<Value extends Result>(
  ticket: Ticket,
  load: () => Promise<Value>,
): Promise<CommittedResult<Value>> {
  try {
    const result = await load();
    return { ...ticket.commit(result), result };
  } catch (error) {
    ticket.fail(error);
    throw error;
  }
}

/** A read under a ticket. Calls with one key share a request that began after the last write. */
export function sharedRead<Value extends Result>(
  core: Core<unknown>,
  chat: Chat<unknown>,
  key: string,
  load: () => Promise<Value>,
): Promise<CommittedResult<Value>> {
  const { engine, createTicket } = getInternals(core);
  const pendingReads = pendingReadsByCore.get(core) ?? new Map<string, Promise<unknown>>();
  pendingReadsByCore.set(core, pendingReads);
  const answer = engine.step({
    type: 'takeTicket',
    conversation: chat.id,
    kind: 'page',
    share: `key ${key}`,
  });
  const ticketId = answer?.ticket as number;
  const readId = `${engine.epoch} ${ticketId}`;
  const read =
    pendingReads.get(readId) ??
    loadAndCommit(createTicket(engine, ticketId), load).finally(() => pendingReads.delete(readId));
  pendingReads.set(readId, read);
  return read as Promise<CommittedResult<Value>>;
}
