// Maps Hermes WebUI's turn stream to the core's events.
import type { StreamEvent } from 'turnkeep';
import { type Frame, getString } from './frames.ts';
import { query } from './http.ts';
import { rowsOf } from './session.ts';

export const getStreamPath = (streamId: string, afterSeq: number): string =>
  `api/chat/stream${query({ stream_id: streamId, replay: 1, after_seq: `${afterSeq}` })}`;

/** The server sends no frame after one with such a name. */
export const isLastFrame = (name: string): boolean => /^(stream_end|cancel|apperror|error)$/.test(name);

export function webuiEvent({ name, id, data }: Frame): StreamEvent {
  const seq = Number(id.slice(id.lastIndexOf(':') + 1)) || undefined;
  const createEnding = (type: StreamEvent['type']): StreamEvent => ({
    ...(data.session && rowsOf(data.session)),
    type,
    seq,
    text: getString(data.message),
    renamed: getString(data.session?.session_id ?? data.new_session_id),
  });
  switch (name) {
    case 'token':
    case 'reasoning':
      return { type: name, seq, text: getString(data.text) };
    case 'interim_assistant':
      return {
        type: 'interim',
        seq,
        text: data.already_streamed ? '' : `\n\n${getString(data.text).trim()}`,
      };
    case 'tool':
    case 'tool_complete':
      return {
        type: name === 'tool' ? 'tool' : 'toolDone',
        seq,
        id: getString(data.tid),
        name: getString(data.name),
        args: data.args,
        text: getString(data.preview),
        failed: !!data.is_error,
      };
    case 'todo_state':
      return { type: 'todos', seq, todos: Array.isArray(data.todos) ? data.todos : [] };
    case 'compressed':
      return { type: 'other', seq, renamed: getString(data.new_session_id ?? data.continuation_session_id) };
    case 'done':
      return createEnding('done');
    case 'cancel':
      return createEnding('stopped');
    case 'apperror':
      // The replay buffer overflowed, and the turn continues.
      if (data.recovery_control && 'offline_dropped_events' in data) return { type: 'other' };
      // No sequence number: the server omits this event from a replay whose cursor includes it.
      if (data.recovery_control)
        return { type: 'interrupted', text: `Response interrupted. ${getString(data.message)}`.trim() };
      return createEnding(data.type === 'cancelled' ? 'stopped' : 'failed');
    default:
      return { type: 'other', seq };
  }
}
