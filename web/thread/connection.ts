// Reads a run's response into its log, and resumes it where the server can.
import { createParser } from 'eventsource-parser';
import { createEventParser, createTextDecoder } from './event-parser.ts';
import { requireSuccess } from './http.ts';
import type { Ending, Protocol } from './protocol.ts';
import type { RunLog } from './run-log.ts';

const MIN_RESUME_DELAY_MS = 250;
const MAX_RESUME_DELAY_MS = 4000;
/** The limit on resumed responses in a row that add no event. An unreachable server is tried without a limit. */
const MAX_EMPTY_RESUME_COUNT = 3;
const TRANSIENT_STATUSES = [408, 429, 502, 503, 504];
/** The last frame of an AI SDK response. */
const DONE_FRAME = '[DONE]';

export const CUT_OFF: Ending = {
  type: 'failed',
  text: 'The connection closed before the answer was complete, and the turn cannot be resumed.',
};
/** The server has no running response to resume. The run may have finished meanwhile. */
export const NOT_RUNNING: Ending = { ...CUT_OFF };
export const DONE: Ending = { type: 'done' };
export const STOPPED: Ending = { type: 'stopped' };

export interface Connection<M, State> {
  threadId: string;
  protocol: Protocol<M, State>;
  log: RunLog<M, State>;
  signal: AbortSignal;
  /** Called after each network read that has added events. */
  onProgress(): void;
  onDisconnect(): void;
}

const createFailure = (error: unknown): Ending => ({
  type: 'failed',
  text: `${Object(error).message ?? error}`,
});

/** An error in the page's listener is logged, and does not end the run. */
export function callListener<Value>(
  listener: (value: Value, id: string) => void,
  value: Value,
  threadId: string,
): void {
  try {
    listener(value, threadId);
  } catch (error) {
    console.error(error);
  }
}

/** Resolves when `signal` aborts, or after `delayMs` if given. */
export function waitForAbort(signal: AbortSignal, delayMs?: number): Promise<undefined> {
  return new Promise((resolve) => {
    const finish = (): void => {
      clearTimeout(timer);
      signal.removeEventListener('abort', finish);
      resolve(undefined);
    };
    const timer = delayMs === undefined ? undefined : setTimeout(finish, delayMs);
    signal.addEventListener('abort', finish);
    if (signal.aborted) finish();
  });
}

/** Returns the run's ending, or undefined if the response broke off. */
async function readResponse<M, State>(
  { threadId, protocol, log, signal, onProgress }: Connection<M, State>,
  response: Response,
): Promise<Ending | undefined> {
  let ending: Ending | undefined;
  let frameCount = 0;
  const parseEvent = createEventParser();
  function applyFrame(data: string): void {
    if (data === DONE_FRAME) {
      ending = log.decoder.ending ?? DONE;
      return;
    }
    const event = parseEvent(data);
    if (!frameCount++ && log.appliedCount && protocol.isReplayStart(event)) log.beginReplay();
    if (log.appendEvent(data, event) && protocol.onEvent) callListener(protocol.onEvent, event, threadId);
    if (log.decoder.isClosed) ending = log.decoder.ending;
  }
  const parser = createParser({
    onEvent({ data }) {
      try {
        if (data && !ending) applyFrame(data);
      } catch (error) {
        ending = createFailure(error);
      }
    },
  });

  const reader = response.body?.getReader();
  const cancelReader = (): void => void reader?.cancel().catch(() => {});
  // A page's own `fetch` may ignore the signal.
  signal.addEventListener('abort', cancelReader);
  const decodeText = createTextDecoder();
  try {
    while (reader && !ending && !signal.aborted) {
      const { done, value } = await reader.read();
      if (done) break;
      parser.feed(decodeText(value));
      onProgress();
    }
  } catch {
    return log.decoder.ending;
  } finally {
    signal.removeEventListener('abort', cancelReader);
    cancelReader();
  }
  if (ending || signal.aborted) return ending;
  // The last frame may lack its blank line. If it does not parse, the response has broken off.
  parser.feed('\n\n');
  onProgress();
  if (ending) return log.decoder.ending ?? (ending === DONE ? DONE : undefined);
  if (log.entryCount || response.headers.get('Content-Type')?.includes('text/event-stream')) {
    return log.decoder.ending ?? (log.appliedCount && log.decoder.canEndWithoutEvent ? DONE : undefined);
  }
  return {
    type: 'failed',
    text: 'The response is not an event stream: expected Content-Type text/event-stream.',
  };
}

/** Reads a run to its end. Without a `response`, it begins by resuming. */
export async function readRun<M, State>(
  connection: Connection<M, State>,
  response?: Response,
): Promise<Ending> {
  const { threadId, protocol, log, signal } = connection;
  let ending = response ? await readResponse(connection, response) : log.decoder.ending;
  let failureCount = 0;
  let emptyResumeCount = 0;
  for (let isFirst = !response; !ending && !signal.aborted; isFirst = false) {
    if (!protocol.resumeRun || emptyResumeCount === MAX_EMPTY_RESUME_COUNT) return CUT_OFF;
    if (!isFirst) {
      connection.onDisconnect();
      await waitForAbort(signal, Math.min(MIN_RESUME_DELAY_MS * 2 ** failureCount++, MAX_RESUME_DELAY_MS));
      if (signal.aborted) break;
    }
    const { maxAppliedCount } = log;
    try {
      const resumed = await requireSuccess(await protocol.resumeRun(threadId, log.runId, signal));
      if (resumed.status === 204) return NOT_RUNNING;
      ending = await readResponse(connection, resumed);
      if (log.maxAppliedCount > maxAppliedCount) failureCount = emptyResumeCount = 0;
      else emptyResumeCount++;
    } catch (error) {
      const { name, status } = Object(error);
      if (name !== 'TypeError' && !TRANSIENT_STATUSES.includes(status)) ending = CUT_OFF;
    }
  }
  return signal.aborted ? STOPPED : (ending as Ending);
}
