// Maps the two event streams of Hermes Agent's API server to the core's events.
import type { StreamEvent, Todo } from 'turnkeep';
import { type Frame, getString } from './frames.ts';

/** Maps a frame of `POST /api/sessions/{id}/chat/stream`. */
export function agentEvent({ name, data }: Frame): StreamEvent {
  // The sequence number is in the payload. These frames have no id line.
  const seq = Number.isSafeInteger(data.seq) && data.seq > 0 ? data.seq : undefined;
  const createEnding = (type: StreamEvent['type']): StreamEvent => ({
    type,
    seq,
    text: getString(data.error ?? data.turn_exit_reason),
    messages: Array.isArray(data.messages) ? data.messages : undefined,
    // Only the last frames name the session that compression has moved to.
    renamed: getString(data.session_id),
  });
  switch (name) {
    case 'assistant.delta':
      return { type: 'token', seq, text: getString(data.delta) };
    case 'assistant.commentary':
      return { type: 'interim', seq, text: data.already_streamed ? '' : getString(data.text) };
    // These carry no call id, so the core pairs them by name and order.
    case 'tool.started':
    case 'tool.completed':
    case 'tool.failed':
      return {
        type: name === 'tool.started' ? 'tool' : 'toolDone',
        seq,
        name: getString(data.tool_name),
        args: data.args,
        text: getString(data.preview),
        failed: name === 'tool.failed',
      };
    case 'assistant.completed':
      return { type: 'reply', seq, text: getString(data.content) };
    case 'run.completed':
      return createEnding('done');
    case 'run.cancelled':
      return createEnding('stopped');
    case 'run.failed':
      return createEnding('failed');
    case 'error':
      return { type: 'failed', seq, text: getString(data.message) };
    // `done` follows every ending, and `tool.progress` is a preview, not a part of the answer.
    default:
      return { type: 'other', seq };
  }
}

/** Maps a payload of `GET /v1/runs/{id}/events`. These have no sequence number, call id or tool arguments. */
export function mapRunEvent(data: Frame['data']): StreamEvent[] {
  switch (data.event) {
    case 'message.delta':
      return [{ type: 'token', text: getString(data.delta) }];
    case 'tool.started':
      return [{ type: 'tool', name: getString(data.tool), text: getString(data.preview) }];
    case 'tool.completed':
      return [{ type: 'toolDone', name: getString(data.tool), failed: !!data.error }];
    case 'run.completed':
      return [{ type: 'reply', text: getString(data.output) }, { type: 'done' }];
    case 'run.cancelled':
      return [{ type: 'stopped' }];
    case 'run.failed':
      return [{ type: 'failed', text: getString(data.error) }];
    // `reasoning.available` repeats the answer's text. The model's reasoning is only in the stored rows.
    default:
      return [];
  }
}

/** Returns the task list in the last result of the agent's `todo` tool. */
export function findTodos(rows: readonly unknown[]): Todo[] {
  const result = rows
    .map(Object)
    .findLast(({ role, content }) => role === 'tool' && /^\{\s*"todos"/.test(content));
  try {
    return result ? JSON.parse(result.content).todos : [];
  } catch {
    // A steer follows the JSON.
    return [];
  }
}
