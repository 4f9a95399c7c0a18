// Starts a turn on Hermes Agent's API server and buffers its events. Neither of the two streams can be resumed.
import type { Message, Started, StreamEvent } from 'turnkeep';
import { agentEvent, mapRunEvent } from './agent-events.ts';
import { type Frame, getString, readFrames } from './frames.ts';
import { call, request, type Server } from './http.ts';

export interface Prompt {
  sessionId: string;
  text: string;
  /** Further fields of the request body. */
  options: Record<string, unknown>;
}

export interface RunBuffer {
  readonly events: StreamEvent[];
  isOpen: boolean;
  onChange?: () => void;
}

export interface StartedRun {
  transport: 'runs' | 'session';
  started: Started;
  buffer: RunBuffer;
}

export interface RunStatus {
  status?: string;
  created_at?: number;
  output?: unknown;
  error?: unknown;
}

export const getSessionPath = (id: string): string => `api/sessions/${encodeURIComponent(id)}`;
export const getRunPath = (id: string): string => `v1/runs/${encodeURIComponent(id)}`;

/** A failed run's status has an `error` field, which `call` would take for a refusal. */
export async function getRunStatus(runId: string, server: Server): Promise<RunStatus> {
  return (await request(getRunPath(runId), undefined, undefined, server)).json();
}

/** The core has no approvals, and an unanswered one blocks its run. If this request fails, the approval times out. */
export function denyApproval(runId: string, server: Server): void {
  call(`${getRunPath(runId)}/approval`, { choice: 'deny' }, server).catch(() => {});
}

/** The signal never aborts. It replaces the timeout that other requests have. */
const openStream = (path: string, body: object | undefined, server: Server): Promise<Response> =>
  request(path, body, new AbortController().signal, server);

function bufferEvents(
  pendingResponse: Promise<Response>,
  mapFrame: (frame: Frame) => StreamEvent[],
  onClose?: () => void,
): RunBuffer {
  const buffer: RunBuffer = { events: [], isOpen: true };
  const appendEvents = (frame: Frame): void => {
    for (const event of mapFrame(frame)) buffer.events.push({ ...event, seq: buffer.events.length + 1 });
    buffer.onChange?.();
  };
  const closeBuffer = (): void => {
    buffer.isOpen = false;
    buffer.onChange?.();
    onClose?.();
  };
  pendingResponse.then((response) => readFrames(response, appendEvents)).then(closeBuffer, closeBuffer);
  return buffer;
}

/** `POST /v1/runs` does not load the session's history, and keeps only a role and a string for each entry. */
function toTextHistory(rows: Message[]): Message[] {
  return rows.flatMap(({ role, content }) => {
    const parts = Array.isArray(content) ? content.map((part) => part?.text) : [content];
    const text = parts.map(getString).join('');
    return text && (role === 'user' || role === 'assistant') ? [{ role, content: text }] : [];
  });
}

/** Uses `POST /v1/runs`. The run can be stopped, and its status outlives the connection. */
export async function startRun(prompt: Prompt, rows: Message[], server: Server): Promise<StartedRun> {
  const body = {
    instructions: prompt.options.system_message,
    ...prompt.options,
    session_id: prompt.sessionId,
    input: prompt.text,
    conversation_history: toTextHistory(rows),
  };
  const { run_id: streamId } = await call<{ run_id: string }>('v1/runs', body, server);
  const buffer = bufferEvents(openStream(`${getRunPath(streamId)}/events`, undefined, server), ({ data }) => {
    if (data.event === 'approval.request') denyApproval(streamId, server);
    return mapRunEvent(data);
  });
  // The run has started, so a failure here must not fail the send.
  const status = await getRunStatus(streamId, server).catch((): RunStatus => ({}));
  return { transport: 'runs', started: { streamId, startedAt: status.created_at }, buffer };
}

/** Uses `POST /api/sessions/{id}/chat/stream`. The server loads the history, tool results included. */
export async function startSessionStream(prompt: Prompt, server: Server): Promise<StartedRun> {
  const body = { ...prompt.options, message: prompt.text };
  const response = await openStream(`${getSessionPath(prompt.sessionId)}/chat/stream`, body, server);
  return new Promise((resolve, reject) => {
    let hasStreamedReply = false;
    let unstreamedReply = '';
    const mapFrame = (frame: Frame): StreamEvent[] => {
      if (frame.name === 'run.started') {
        const started = { streamId: getString(frame.data.run_id), startedAt: Number(frame.data.ts) || 0 };
        resolve({ transport: 'session', started, buffer });
      }
      // `messages` can hold all earlier turns too, and then their tool calls would count twice.
      const { messages: _messages, ...event } = agentEvent(frame);
      if (event.type === 'token' || event.type === 'tool') hasStreamedReply = event.type === 'token';
      if (event.type !== 'reply' || hasStreamedReply) {
        return [event.type === 'done' ? { ...event, text: unstreamedReply } : event];
      }
      // A provider error arrives in this form. The `done` event carries it, and the stored rows decide which it is.
      unstreamedReply = event.text ?? '';
      return [];
    };
    const buffer = bufferEvents(Promise.resolve(response), mapFrame, () =>
      reject(new TypeError('The session stream closed before its run.started event')),
    );
  });
}
