// The core's backend for Hermes Agent's own API server.

import type { Backend, Core, Link, Message, StreamEvent } from 'turnkeep';
import { findTodos, mapRunEvent } from './agent-events.ts';
import {
  denyApproval,
  getRunPath,
  getRunStatus,
  getSessionPath,
  type Prompt,
  type RunBuffer,
  type StartedRun,
  startRun,
  startSessionStream,
} from './agent-run.ts';
import { waitForDelay } from './delay.ts';
import { call, HttpError, query, type Server } from './http.ts';

export interface AgentServer extends Server {
  /**
   * `runs`, the default, can stop a turn, but gives the model only the text of earlier turns.
   * `session` gives it their tool results too, but Hermes Agent 0.19.0 cannot stop such a turn.
   */
  transport?: 'runs' | 'session' | undefined;
}

interface MessagePage {
  session_id?: string;
  data: Message[];
  pagination?: { limit: number };
}

interface Transcript {
  /** Differs from the requested id if compression has continued the session under another. */
  sessionId: string;
  rows: Message[];
}

const PAGE_ROW_COUNT = 500;
const STATUS_POLL_INTERVAL_MS = 1000;
const UNKNOWN_RUN_MESSAGE =
  'The server has no status for this run and no final answer. It may have restarted.';

const isEnding = ({ type }: StreamEvent): boolean =>
  type === 'done' || type === 'stopped' || type === 'failed';
const isNotFound = (error: unknown): boolean => error instanceof HttpError && error.status === 404;

function endsWithAnswer(rows: Message[]): boolean {
  const lastRow = rows.at(-1);
  return lastRow?.role === 'assistant' && !Object(lastRow.tool_calls).length;
}

/** 0.19.0 ignores the range and sends all rows. A server that pages gives no total, so all pages are read. */
async function readTranscript(sessionId: string, server: Server): Promise<Transcript> {
  const rows: Message[] = [];
  for (;;) {
    const range = query({ order: 'oldest', limit: PAGE_ROW_COUNT, offset: rows.length });
    const page = await call<MessagePage>(`${getSessionPath(sessionId)}/messages${range}`, undefined, server);
    for (const row of page.data) rows.push(row);
    if (!page.data.length || page.data.length !== page.pagination?.limit) {
      return { sessionId: page.session_id || sessionId, rows };
    }
  }
}

/** Pushes the buffered events, and later ones as they arrive. Returns the ending, unpushed, if the stream has one. */
async function relayEvents(buffer: RunBuffer, link: Link): Promise<StreamEvent | undefined> {
  let index = link.after;
  while (!link.signal.aborted) {
    const event = buffer.events[index];
    if (event) {
      if (isEnding(event)) return event;
      link.push(event);
      index++;
    } else if (buffer.isOpen) {
      await new Promise<void>((resolve) => {
        buffer.onChange = resolve;
      });
    } else break;
  }
  return undefined;
}

/** Returns the ending of a run whose stream is gone, or undefined if the link is aborted first. */
async function pollForEnding(
  sessionId: string,
  link: Link,
  server: Server,
): Promise<StreamEvent | undefined> {
  while (!link.signal.aborted) {
    const run = await getRunStatus(link.streamId, server).catch((error) => {
      if (!isNotFound(error)) throw error;
    });
    // The server forgets a run when it restarts, and an hour after the run has ended.
    if (!run) {
      const { rows } = await readTranscript(sessionId, server);
      return endsWithAnswer(rows) ? { type: 'done' } : { type: 'failed', text: UNKNOWN_RUN_MESSAGE };
    }
    const ending = mapRunEvent({ ...run, event: `run.${run.status}` }).find(isEnding);
    if (ending) return ending;
    if (run.status === 'waiting_for_approval') denyApproval(link.streamId, server);
    await waitForDelay(STATUS_POLL_INTERVAL_MS);
  }
  return undefined;
}

/**
 * Pushes the ending with the stored transcript, which tells the core that the last prompt is this turn's. Nothing
 * else does after a compression, which gives every row a new id, index and timestamp.
 */
async function pushEnding(sessionId: string, ending: StreamEvent, link: Link, server: Server): Promise<void> {
  // If this read fails, the ending has no rows and the core reads them itself.
  const transcript = await readTranscript(ending.renamed || sessionId, server).catch(() => undefined);
  const isProviderError =
    ending.type === 'done' && ending.text && transcript && !endsWithAnswer(transcript.rows);
  link.push({
    ...ending,
    ...(transcript && { rows: transcript.rows, renamed: transcript.sessionId }),
    ...(isProviderError && { type: 'failed' }),
  });
}

/** `server.headers` carries the API key: `{ Authorization: 'Bearer …' }`. */
export function agentBackend(core: Core, server: AgentServer = {}): Backend {
  const { transport = 'runs' } = server;
  if (transport !== 'runs' && transport !== 'session') {
    throw new TypeError(`agentBackend: transport is "${transport}"; expected "runs" or "session"`);
  }
  const runsById = new Map<string, StartedRun>();

  async function startTurn(prompt: Prompt): Promise<StartedRun> {
    if (transport === 'session') return startSessionStream(prompt, server);
    // An error with no status and no network error's name tells the core that the prompt was not sent.
    const { sessionId, rows } = await readTranscript(prompt.sessionId, server).catch((cause: Error) => {
      throw new Error(`The session's history could not be read: ${cause.message}`, { cause });
    });
    return startRun({ ...prompt, sessionId }, rows, server).catch((error) => {
      // A front server may expose only /api/sessions. No run has started then.
      if (isNotFound(error)) return startSessionStream(prompt, server);
      throw error;
    });
  }

  return {
    async read(id) {
      const { sessionId, rows } = await readTranscript(id, server);
      if (sessionId !== id) core.chat(id).rename(sessionId);
      return { rows, todos: findTodos(rows) };
    },

    create: async () => (await call<{ session: { id: string } }>('api/sessions', {}, server)).session.id,

    async start(sessionId, { text, options }) {
      const run = await startTurn({ sessionId, text, options: Object(options) });
      runsById.set(run.started.streamId, run);
      return run.started;
    },

    async follow(sessionId, link) {
      const buffer = runsById.get(link.streamId)?.buffer;
      const ending =
        (buffer && (await relayEvents(buffer, link))) ?? (await pollForEnding(sessionId, link, server));
      if (!ending) return;
      await pushEnding(sessionId, ending, link, server);
      runsById.delete(link.streamId);
    },

    async cancel(_sessionId, runId) {
      try {
        await call(`${getRunPath(runId)}/stop`, {}, server);
      } catch (error) {
        if (!isNotFound(error)) throw error;
        // Otherwise the run has just ended, and `follow` reports how.
        const run = runsById.get(runId);
        if (run?.transport === 'session' && run.buffer.isOpen) {
          throw new Error('This server cannot stop a turn of the session transport', { cause: error });
        }
      }
    },
  };
}
