// After New chat the page keeps the last turn's stream, and shows a banner if that turn fails. The core closes
// a stream that is off screen, so this finds the failure in the stored rows.
import { call, query } from '../wire/http.ts';
import type { Session } from '../wire/session.ts';
import type { Adapter } from './adapter.ts';
import { callPage, doNothing, getPatcher } from './page.ts';
import type { Pane } from './pane.ts';

async function reportFailedTurn(id: string): Promise<void> {
  const path = `api/session${query({ session_id: id, msg_limit: '1' })}`;
  const { session } = await call<{ session: Session }>(path);
  const row = session.messages?.at(-1);
  // The server also marks the row of a stopped turn with `_error`.
  if (row?._error && row.provider_details_label !== 'Cancellation details')
    callPage('trackBackgroundError', id, session.title, row.content);
}

export function patchErrorBanner(adapter: Adapter): void {
  const patcher = getPatcher('transcript');
  const departedStreamIds = new Map<Pane, string>();
  patcher.wrap('newSession', (original) => (...args) => {
    const { live } = adapter.pane.chat.view;
    if (live) departedStreamIds.set(adapter.pane, live.streamId);
    return original(...args);
  });
  patcher.wrap('_reconcileActiveSessionIdleStateFromList', (original) => (sessions?: Session[]) => {
    for (const [pane, streamId] of departedStreamIds) {
      const listed = sessions?.find?.((session) => session?.session_id === pane.chat.id);
      if (!listed || listed.active_stream_id === streamId) continue;
      departedStreamIds.delete(pane);
      // If the read fails, the error still shows when the conversation is opened.
      if (pane !== adapter.pane && pane.chat.view.live) reportFailedTurn(pane.chat.id).catch(doNothing);
    }
    return original(sessions);
  });
}
