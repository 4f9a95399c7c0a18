// Maps Hermes WebUI's session payload to a result for the core.
import type { FileInfo, Message, Result, Todo } from 'turnkeep';

export interface Session {
  session_id: string;
  title?: string;
  workspace?: string;
  model?: string;
  model_provider?: string | null;
  profile?: string | null;
  messages?: Message[];
  tool_calls?: Message[];
  message_count?: number;
  _messages_offset?: number;
  active_stream_id?: string | null;
  pending_user_message?: string | null;
  pending_started_at?: number | null;
  pending_attachments?: unknown[];
  composer_draft?: { text?: unknown; files?: unknown };
  pending_user_source?: string | null;
  continuation_session_id?: string;
  todo_state?: { todos?: Todo[] };
  [field: string]: unknown;
}

const toArray = (value: unknown): unknown[] => (Array.isArray(value) ? value : []);

const getFileName = (file: unknown): string => {
  const { name, filename } = Object(file);
  return `${name ?? filename ?? file}`;
};

// The server stores any JSON as a draft's file.
function toFileInfo(file: unknown): FileInfo {
  const { size, type, lastModified } = Object(file);
  return {
    name: getFileName(file),
    size: Number.isSafeInteger(size) ? size : 0,
    type: `${type ?? ''}`,
    lastModified: Number(lastModified) || 0,
  };
}

function groupToolCallsByRow(session: Session): unknown[][] {
  const callsByRow: unknown[][] = [];
  for (const call of toArray(session.tool_calls)) {
    const rowIndex = Object(call).assistant_msg_idx;
    if (Number.isInteger(rowIndex)) callsByRow[rowIndex] = [...(callsByRow[rowIndex] ?? []), call];
  }
  return callsByRow;
}

/** Maps only the rows, which is what a stream's ending and a rewrite's reply contain. */
export function rowsOf(session: Session): Result {
  const { messages: rows, _messages_offset: offset } = session;
  if (!Array.isArray(rows)) return {};
  // A session from outside the WebUI has no offset and is complete, and its `message_count` is unreliable.
  const total =
    offset === undefined ? rows.length : Math.max(session.message_count ?? 0, offset + rows.length);
  return {
    rows,
    offset: offset ?? 0,
    total,
    toolCalls: groupToolCallsByRow(session),
    todos: toArray(session.todo_state?.todos) as Todo[],
    workspace: session.workspace,
  };
}

/** Maps all but the rows. A metadata-only read has an empty `messages` whatever the transcript's length. */
export function metadataOf(session: Session): Result {
  const { active_stream_id: streamId, composer_draft: draft } = session;
  return {
    workspace: session.workspace,
    running: streamId
      ? {
          streamId,
          prompt: session.pending_user_message ?? '',
          attachments: toArray(session.pending_attachments).map(getFileName),
          startedAt: session.pending_started_at ?? 0,
          byAgent: session.pending_user_source === 'process_wakeup',
        }
      : null,
    draft: { text: `${draft?.text ?? ''}`, files: toArray(draft?.files).map(toFileInfo) },
  };
}

export const resultOf = (session: Session): Result => ({ ...rowsOf(session), ...metadataOf(session) });
