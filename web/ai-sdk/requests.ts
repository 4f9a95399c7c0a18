// The requests of the AI SDK's `DefaultChatTransport`, with its options.
import type { UiMessage } from 'turnkeep/formats';
import { type Fetch, mergeHeaders, prepareRequest, type Resolvable, resolveValue } from '../thread/http.ts';
import type { RunRequest } from '../thread/protocol.ts';
import { closeAbandonedCalls } from './interactions.ts';

/** What `submit`, `retry` and `editPrompt` take. */
export interface AiSdkSendOptions {
  headers?: Record<string, string>;
  /** Added to the request's body. */
  body?: object;
  /** Becomes `requestMetadata` of `prepareSendMessagesRequest`. */
  metadata?: unknown;
  /** The prompt's own `metadata`. */
  messageMetadata?: unknown;
}

interface RequestDefaults {
  id: string;
  api: string;
  // biome-ignore lint/suspicious/noExplicitAny: the AI SDK's callbacks have this type.
  body: Record<string, any>;
  headers: HeadersInit;
  credentials: RequestCredentials | undefined;
  requestMetadata: unknown;
}

interface RequestOverrides {
  api?: string;
  headers?: HeadersInit;
  credentials?: RequestCredentials;
}

export interface TransportOptions<M> {
  /** By default `/api/chat`. */
  api?: string | undefined;
  headers?: Resolvable<Record<string, string> | Headers>;
  body?: Resolvable<object>;
  credentials?: Resolvable<RequestCredentials>;
  fetch?: Fetch | undefined;
  prepareSendMessagesRequest?(
    request: RequestDefaults & {
      messages: M[];
      trigger: 'submit-message' | 'regenerate-message';
      messageId: string | undefined;
    },
  ): (RequestOverrides & { body: object }) | PromiseLike<RequestOverrides & { body: object }>;
  prepareReconnectToStreamRequest?(
    request: RequestDefaults,
  ): RequestOverrides | PromiseLike<RequestOverrides>;
}

async function resolveDefaults(
  transport: TransportOptions<UiMessage>,
  id: string,
  options: AiSdkSendOptions = {},
): Promise<RequestDefaults> {
  return {
    id,
    api: transport.api ?? '/api/chat',
    body: { ...(await resolveValue(transport.body)), ...options.body },
    headers: mergeHeaders(await resolveValue(transport.headers), options.headers),
    credentials: await resolveValue(transport.credentials),
    requestMetadata: options.metadata,
  };
}

export async function postMessages(
  transport: TransportOptions<UiMessage>,
  request: RunRequest<UiMessage, undefined>,
): Promise<Response> {
  const { threadId: id, kind, transcript, replacedId, options, signal } = request;
  const [url, init] = await prepareRequest(async (): Promise<[string, RequestInit]> => {
    const defaults = await resolveDefaults(transport, id, Object(options));
    const messages = closeAbandonedCalls(transcript.messages);
    const trigger = kind === 'regenerate' ? 'regenerate-message' : 'submit-message';
    const messageId = kind === 'continue' ? messages.at(-1)?.id : replacedId;
    const prepared = await transport.prepareSendMessagesRequest?.({
      ...defaults,
      messages,
      trigger,
      messageId,
    });
    return [
      prepared?.api ?? defaults.api,
      {
        method: 'POST',
        headers: mergeHeaders({ 'Content-Type': 'application/json' }, prepared?.headers ?? defaults.headers),
        body: JSON.stringify(prepared?.body ?? { ...defaults.body, id, messages, trigger, messageId }),
        credentials: prepared?.credentials ?? defaults.credentials,
        signal,
      },
    ];
  });
  return (transport.fetch ?? fetch)(url, init);
}

function getStreamUrl(api: string, id: string): string {
  // A URL parser resolves these as dot segments, even if they are percent-encoded.
  if (id === '.' || id === '..') throw new Error(`The conversation id "${id}" cannot be part of a URL`);
  return api.replace(/\/?(?=[?#]|$)/, () => `/${encodeURIComponent(id)}/stream`);
}

export async function requestStream(
  transport: TransportOptions<UiMessage>,
  id: string,
  signal: AbortSignal,
): Promise<Response> {
  const [url, init] = await prepareRequest(async (): Promise<[string, RequestInit]> => {
    const defaults = await resolveDefaults(transport, id);
    const prepared = await transport.prepareReconnectToStreamRequest?.(defaults);
    const { headers = defaults.headers, credentials = defaults.credentials } = prepared ?? {};
    return [
      prepared?.api ?? getStreamUrl(defaults.api, id),
      { headers, credentials, cache: 'no-store', signal },
    ];
  });
  return (transport.fetch ?? fetch)(url, init);
}
