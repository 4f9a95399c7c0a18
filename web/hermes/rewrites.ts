// Gives the core each request of the page that changes or copies stored rows.
import type { RewriteResult, Ticket } from 'turnkeep';
import { describeRewriteOutcome, isPromptRow } from '../ui/rewrite-outcome.ts';
import { rowsOf } from '../wire/session.ts';
import type { Adapter } from './adapter.ts';
import { callPage, showErrorToast } from './page.ts';
import { restoreClearedRows } from './page-mutations.ts';
import type { PageRequest, Reply } from './page-request.ts';
import type { Pane } from './pane.ts';
import { tagMessages } from './projection.ts';
import type { Scope } from './scope.ts';
import { createSessionPayload } from './session-payload.ts';

/** Tells the user of a rewrite that is not done. `phraseKey` names the page's own words for a failure. */
export function reportRewrite(pane: Pane, result: RewriteResult, phraseKey: string): boolean {
  if (result.outcome === 'done') restoreClearedRows(pane);
  else showErrorToast(describeRewriteOutcome(result, callPage('t', phraseKey)));
  return result.outcome === 'done';
}

/** Returns the key of the last prompt. A queued command shows as `sending`, and a long turn's prompt can be above the window. */
export async function findLastPromptKey({ chat }: Pane): Promise<number | undefined> {
  const findKey = (): number | undefined =>
    chat.view.rows.findLast((row) => isPromptRow(row) && row.status !== 'sending')?.key;
  if (!findKey() && chat.view.history.offset > 0) await callPage('_ensureAllMessagesLoaded');
  return findKey();
}

/** Answers the page's `session/undo`. The page shows a reply's `error`. */
export async function performUndo(pane: Pane): Promise<Reply & { removed_count?: number }> {
  const key = await findLastPromptKey(pane);
  if (!key) return { error: 'Nothing to undo.' };
  const result = await pane.chat.undo(key);
  if (result.outcome !== 'done')
    return { error: describeRewriteOutcome(result, callPage('t', 'undo_failed')) };
  restoreClearedRows(pane);
  return { removed_count: result.removedCount };
}

/** Answers the page's `session/clear`. */
export async function performClear(
  adapter: Adapter,
  request: PageRequest,
  scope: Scope,
): Promise<Reply | undefined> {
  const { pane } = scope;
  const lastRow = pane.chat.view.rows.findLast(({ status, id }) => status !== 'gap' && !id);
  if (!lastRow || !pane.session) return performRewrite(request, pane).finally(() => pane.chat.removeNote());
  scope.isVoid = !reportRewrite(pane, await pane.chat.clear(lastRow.key), 'clear_failed');
  if (scope.isVoid) throw new Error('The conversation was not cleared');
  return { session: createSessionPayload(adapter, pane, pane.session, true) };
}

/** Answers the page's `session/branch` at the row with `key`. The page does nothing for a reply without an id. */
export async function performFork(pane: Pane, key: number): Promise<{ session_id: string | undefined }> {
  const result = await pane.chat.fork(key);
  if (result.outcome !== 'done') reportRewrite(pane, result, 'branch_failed');
  return { session_id: result.id };
}

function commitRewrite(pane: Pane, ticket: Ticket, reply: Reply | undefined): void {
  tagMessages(reply?.session?.messages, 'core');
  restoreClearedRows(pane);
  ticket.commit(reply?.session && rowsOf(reply.session));
  pane.chat.load();
}

/** Performs, under a ticket, a rewrite that the page has aimed at no row. It is sent once: a repeat would remove more. */
export async function performRewrite(request: PageRequest, pane: Pane): Promise<Reply | undefined> {
  const ticket = pane.chat.ticket('rewrite');
  // The server undoes a rewrite that a draft write overlaps. The core holds later writes while the ticket is open.
  await pane.draftWrite;
  const reply = await request.send<Reply | undefined>({ retries: 0 }).catch((error) => {
    ticket.fail(error);
    throw error;
  });
  // The server refuses some rewrites with status 200.
  if (!reply || reply.error) ticket.fail({ status: 400 });
  else commitRewrite(pane, ticket, reply);
  return reply;
}

/** Performs a compression's start or status request. One ticket stays open until a status is final. */
export async function performCompression(request: PageRequest, pane: Pane): Promise<Reply> {
  if (request.path.endsWith('start')) pane.compressionTicket ??= pane.chat.ticket('rewrite');
  let reply: Reply | undefined;
  try {
    await pane.draftWrite;
    reply = await request.send<Reply>();
    return reply;
  } finally {
    // A compression may have begun before a reload, or in another tab.
    if (reply?.status === 'running') pane.compressionTicket ??= pane.chat.ticket('rewrite');
    else {
      const ticket = pane.compressionTicket;
      pane.compressionTicket = undefined;
      if (ticket) commitRewrite(pane, ticket, reply);
      else if (reply?.status === 'done') pane.chat.load();
    }
  }
}
