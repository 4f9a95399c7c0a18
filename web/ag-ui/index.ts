// The entry `turnkeep/ag-ui`: a backend for an AG-UI endpoint that answers with server-sent events.
import type { Context, Message, Tool } from '@ag-ui/core';
import type { Core, Format } from 'turnkeep';
import { type AgUiMessage, agUiFormat as format } from 'turnkeep/formats/ag-ui';
import { createThreadBackend, type ThreadBackend } from '../thread/backend.ts';
import { type ClientToolCall, callTools } from '../thread/client-tools.ts';
import { type Fetch, mergeHeaders, prepareRequest, type Resolvable, resolveValue } from '../thread/http.ts';
import type { Protocol, ProtocolEvent, RunRequest, ThreadOptions } from '../thread/protocol.ts';
import { AgUiDecoder } from './decoder.ts';
import { abandonInteractions, applyAnswer, listClientCalls, listInteractions } from './interactions.ts';
import { createUserMessage, readUserMessage } from './prompt.ts';
import { groupToolResults } from './snapshot.ts';
import type { ThreadState } from './state.ts';

export type { ThreadBackend } from '../thread/backend.ts';
export type { HistoryPage, HistoryRewrite } from '../thread/protocol.ts';
export type { ClientToolCall };

export const agUiFormat = format as unknown as Format<Message>;

const PROTOCOL_VERSION = '1.0';

/** What `submit`, `retry` and `editPrompt` take. Each field replaces the backend's own for that turn. */
export interface AgUiSendOptions {
  context?: Context[];
  forwardedProps?: unknown;
  /** Replaces the thread's state. */
  state?: unknown;
}

export interface AgUiOptions extends ThreadOptions<Message> {
  url: string;
  headers?: Resolvable<Record<string, string> | Headers>;
  fetch?: Fetch | undefined;
  /** The tools that the page runs. */
  tools?: Tool[] | undefined;
  context?: Resolvable<Context[]>;
  forwardedProps?: Resolvable<object>;
  /** The state of a thread that has none yet. */
  initialState?: unknown;
  /** Requests a run's events again from its RUN_STARTED. Status 204 means that it is no longer running. */
  resumeRun?(run: { threadId: string; runId: string; signal: AbortSignal }): Promise<Response>;
  /** Returns the output of one of `tools`. Undefined leaves it to the user. */
  onToolCall?(call: { toolCall: ClientToolCall; id: string }): unknown;
  /** Gets each event, in the tab that holds the connection. */
  onEvent?(event: ProtocolEvent, id: string): void;
  /** Gets a thread's state when it loads and when it changes, in every tab. */
  onState?(state: unknown, id: string): void;
}

async function postRun(
  options: AgUiOptions,
  request: RunRequest<AgUiMessage, ThreadState>,
): Promise<Response> {
  const { threadId, runId, transcript, signal } = request;
  const { context, forwardedProps }: AgUiSendOptions = Object(request.options);
  const { agentState = options.initialState ?? {}, resume } = transcript.state ?? {};
  const init = await prepareRequest(
    async (): Promise<RequestInit> => ({
      method: 'POST',
      headers: mergeHeaders(await resolveValue(options.headers), {
        'Content-Type': 'application/json',
        Accept: 'text/event-stream',
      }),
      body: JSON.stringify({
        threadId,
        runId,
        protocolVersion: PROTOCOL_VERSION,
        state: agentState,
        messages: groupToolResults(transcript.messages.filter(({ role }) => role !== 'activity')),
        tools: options.tools ?? [],
        context: context ?? (await resolveValue(options.context)) ?? [],
        forwardedProps: forwardedProps ?? (await resolveValue(options.forwardedProps)) ?? {},
        resume,
      }),
      signal,
    }),
  );
  return (options.fetch ?? fetch)(options.url, init);
}

function createProtocol(options: AgUiOptions): Protocol<AgUiMessage, ThreadState> {
  const { resumeRun, onToolCall, onEvent, onState, initialState = {} } = options;
  const clientToolNames = new Set(options.tools?.map(({ name }) => name));
  return {
    format,
    createDecoder: ({ messages, state }, runId, emit) =>
      new AgUiDecoder(
        { messages, state: { agentState: initialState, ...state } },
        runId,
        emit,
        clientToolNames,
      ),

    appendPrompt(transcript, prompt) {
      const { messages, state } = abandonInteractions(transcript);
      const { state: agentState }: AgUiSendOptions = Object(prompt.options);
      return {
        messages: [...messages, createUserMessage(prompt)],
        state: { ...state, ...(agentState !== undefined && { agentState }) },
      };
    },

    readPrompt: readUserMessage,
    discardTurnState: ({ agentState }) => (agentState === undefined ? {} : { agentState }),
    postRun: (request) => postRun(options, request),
    resumeRun: resumeRun && ((threadId, runId, signal) => resumeRun({ threadId, runId, signal })),
    isReplayStart: ({ type }) => type === 'RUN_STARTED',
    listInteractions,
    applyAnswer,
    runClientTools: (id, transcript) => callTools(listClientCalls(transcript), id, onToolCall),
    onEvent,
    sharedState: onState && { get: (state) => state?.agentState ?? initialState, onChange: onState },
  };
}

/** The core must have been created with `agUiFormat`. */
export function agUiBackend(core: Core<unknown>, options: AgUiOptions): ThreadBackend<Message> {
  if (typeof options?.url !== 'string') throw new TypeError('agUiBackend: url must be a string');
  const threadOptions = options as unknown as ThreadOptions<AgUiMessage>;
  return createThreadBackend(
    core,
    createProtocol(options),
    threadOptions,
  ) as unknown as ThreadBackend<Message>;
}
