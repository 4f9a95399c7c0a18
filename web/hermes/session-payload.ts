// Builds session payloads that agree with the view, for the page's own code to install.
import type { Message, Row } from 'turnkeep';
import type { Session } from '../wire/session.ts';
import type { Adapter } from './adapter.ts';
import type { Pane } from './pane.ts';
import { deriveMessages } from './projection.ts';

/** Replaces the pane's tool records for the rows that `session` holds. */
export function storeToolRecords({ toolRecords }: Pane, session: Session): void {
  const offset = session._messages_offset ?? 0;
  const end = offset + (session.messages?.length ?? 0);
  for (const index of toolRecords.keys()) if (index >= offset && index < end) toolRecords.delete(index);
  for (const record of session.tool_calls ?? []) {
    const index = offset + Number(record?.assistant_msg_idx);
    if (index < end) toolRecords.set(index, [...(toolRecords.get(index) ?? []), record]);
  }
}

/** Returns the tool records of `rows`, with each one's row named by its position in that array. */
export const getToolRecords = ({ toolRecords }: Pane, rows: Row[]): Message[] =>
  toolRecords.size
    ? rows.flatMap(({ index = -1 }, position) =>
        (toolRecords.get(index) ?? []).map((record) => ({ ...record, assistant_msg_idx: position })),
      )
    : [];

/** Returns the running turn and the draft, in the session fields that the page reads. */
export function getViewFields(adapter: Adapter, pane: Pane): Partial<Session> {
  const { live, draft, queue, unsent, busy, history } = pane.chat.view;
  return {
    session_id: pane.chat.id,
    active_stream_id: live?.streamId ?? null,
    pending_started_at: live?.startedAt || (busy ? (pane.session?.pending_started_at ?? null) : null),
    pending_user_message: null,
    runtime_journal_snapshot: null,
    ...(history.loaded && { message_count: history.total }),
    // At start the page drops an empty conversation unless its draft has content.
    ...(adapter.keepsDrafts && {
      composer_draft: { text: draft.text, files: [...draft.files, ...queue, ...unsent].map(() => ({})) },
    }),
  };
}

export function createSessionPayload(
  adapter: Adapter,
  pane: Pane,
  session: Session,
  includesRows: boolean,
): Session {
  const { messages, rows } = includesRows ? deriveMessages(pane) : { messages: [], rows: [] };
  const { offset } = pane.chat.view.history;
  return {
    ...session,
    ...getViewFields(adapter, pane),
    continuation_session_id: '',
    messages,
    tool_calls: getToolRecords(pane, rows),
    _messages_offset: offset,
    _messages_truncated: offset > 0,
  };
}
