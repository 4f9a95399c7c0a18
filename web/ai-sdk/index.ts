// The entry `turnkeep/ai-sdk`: a backend for a route that returns the AI SDK's UI message stream.
import type { UIMessage } from 'ai';
import type { Core, Format } from 'turnkeep';
import { uiMessageFormat as format, getPartsText, type UiMessage } from 'turnkeep/formats/ui-message';
import { createThreadBackend, type ThreadBackend } from '../thread/backend.ts';
import { type ClientToolCall, callTools } from '../thread/client-tools.ts';
import type { Protocol, ThreadOptions } from '../thread/protocol.ts';
import { UiMessageDecoder } from './decoder.ts';
import { applyAnswer, describeCall, listClientCalls, listInteractions } from './interactions.ts';
import { type AiSdkSendOptions, postMessages, requestStream, type TransportOptions } from './requests.ts';

export type { ThreadBackend } from '../thread/backend.ts';
export type { HistoryPage, HistoryRewrite } from '../thread/protocol.ts';
export type { AiSdkSendOptions, ClientToolCall };

export const uiMessageFormat = format as Format<UIMessage>;

export interface AiSdkOptions<M = UIMessage> extends TransportOptions<M>, ThreadOptions<M> {
  /** The server has the route `GET {api}/{id}/stream`. */
  resume?: boolean | undefined;
  /** False if that route sends only the chunks that the client lacks. */
  resumeStreamIsReplay?: boolean | undefined;
  /** Returns the output of a tool that the server has left to the client. Undefined leaves it to the user. */
  onToolCall?(call: { toolCall: ClientToolCall; id: string }): unknown;
  /** Gets each data part, transient ones too, in the tab that holds the connection. */
  onData?(part: { type: `data-${string}`; id?: string; data: unknown }, id: string): void;
}

function createProtocol(options: AiSdkOptions<UiMessage>): Protocol<UiMessage, undefined> {
  const { onToolCall, onData } = options;
  return {
    format,
    createDecoder: (base, runId, emit) => new UiMessageDecoder(base, runId, emit),

    appendPrompt({ messages }, { id, text, files, options: sendOptions }) {
      const { messageMetadata: metadata }: AiSdkSendOptions = Object(sendOptions);
      const parts = [
        ...files.map((file) => ({ type: 'file', ...file })),
        ...(text ? [{ type: 'text', text }] : []),
      ];
      return {
        messages: [...messages, { id, role: 'user', parts, ...(metadata !== undefined && { metadata }) }],
      };
    },

    readPrompt: ({ parts }) => ({
      text: getPartsText(parts),
      files: parts.flatMap(({ type, url, mediaType, filename }) =>
        type === 'file' ? { url, mediaType, filename } : [],
      ),
    }),

    isPartial: ({ parts }) => parts.some(({ state }) => state === 'streaming' || state === 'input-streaming'),
    postRun: (request) => postMessages(options, request),
    resumeRun: options.resume ? (id, _runId, signal) => requestStream(options, id, signal) : undefined,
    isReplayStart: ({ type }) => type === 'start' && options.resumeStreamIsReplay !== false,
    listInteractions: ({ messages }) => listInteractions(messages),
    applyAnswer: ({ messages }, id, answer) => ({ messages: applyAnswer(messages, id, answer) }),

    runClientTools: (id, { messages }) =>
      callTools(listClientCalls(messages).map(describeCall), id, onToolCall),

    onEvent:
      onData &&
      ((chunk, id) => {
        if (chunk.type.startsWith('data-')) onData(chunk as Parameters<typeof onData>[0], id);
      }),
  };
}

/** The core must have been created with `uiMessageFormat`. */
export function aiSdkBackend<M extends UIMessage = UIMessage>(
  core: Core<unknown>,
  options: AiSdkOptions<M> = {},
): ThreadBackend<M> {
  const untypedOptions = options as unknown as AiSdkOptions<UiMessage>;
  return createThreadBackend(
    core,
    createProtocol(untypedOptions),
    untypedOptions,
  ) as unknown as ThreadBackend<M>;
}
