import type { Judgement, Ticket } from '../api/result.js';
import type { Engine } from '../engine/engine.js';
import { TurnkeepError } from '../module/error.js';
import type { TicketKind } from '../module/schema.js';
import { commitResult, createFailEvent } from './commit.js';

export const takeTicket = (engine: Engine, conversation: string, kind: TicketKind, stream?: string): Ticket =>
  createTicket(engine, engine.step({ type: 'takeTicket', conversation, kind, stream })?.ticket as number);

/** Creates the page's handle on a ticket that the core has issued. */
export function createTicket(engine: Engine, ticketId: number): Ticket {
  const { epoch } = engine;
  let isSpent = false;

  function consumeTicket(stepResult: () => Judgement | undefined): Judgement {
    if (isSpent) throw new TurnkeepError('spent', 'This ticket is already spent');
    return engine.runBatch(() => {
      const answer = (epoch === engine.epoch && stepResult()) || {};
      const { verdict = 'stale', visible = false, current = false }: Partial<Judgement> = answer;
      isSpent = true;
      return { verdict, visible, current };
    });
  }

  return {
    commit: (result = {}) => consumeTicket(() => commitResult(engine, ticketId, result)),
    // A TurnkeepError comes from `commit`, not from the request.
    fail: (error) =>
      consumeTicket(() => engine.step(createFailEvent(ticketId, error, error instanceof TurnkeepError))),
  };
}
