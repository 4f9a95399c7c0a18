import type { Run } from '../support/agent.ts';
import { test as base, expect } from '../support/backend.ts';
import type { Conversation, Message } from '../support/server.ts';

// biome-ignore lint/suspicious/noExplicitAny: the shape of a response is what these tests assert
type Json = any;
type Query = Record<string, string | number>;

export interface Frame {
  id?: string;
  event: string;
  data: Json;
}

/** An open event stream. */
export class Stream {
  readonly #reader: ReadableStreamDefaultReader<string>;
  #buffer = '';

  constructor(body: ReadableStream) {
    this.#reader = body.pipeThrough(new TextDecoderStream()).getReader();
  }

  /** Reads up to the named event, or to the end of the stream. */
  async read(until?: string): Promise<Frame[]> {
    const frames: Frame[] = [];
    for (let block = await this.#readBlock(); block !== undefined; block = await this.#readBlock()) {
      const getField = (name: string): string | undefined =>
        new RegExp(`^${name}: (.*)$`, 'm').exec(block)?.[1];
      const event = getField('event');
      if (!event) continue;
      frames.push({ id: getField('id'), event, data: JSON.parse(getField('data') ?? '') });
      if (event === until) break;
    }
    return frames;
  }

  async #readBlock(): Promise<string | undefined> {
    while (!this.#buffer.includes('\n\n')) {
      const { done, value } = await this.#reader.read();
      if (done) return undefined;
      this.#buffer += value;
    }
    const end = this.#buffer.indexOf('\n\n');
    const block = this.#buffer.slice(0, end);
    this.#buffer = this.#buffer.slice(end + 2);
    return block;
  }
}

export interface Turn {
  run: Run;
  stream_id: string;
  pending_started_at: number;
  title: string;
}

/** The server's answers as they are, refusals included. */
interface Api {
  get(path: string, query?: Query): Promise<{ status: number; body: Json }>;
  post(path: string, body: object): Promise<{ status: number; body: Json }>;
  open(path: string, query: Query, headers?: Record<string, string>): Promise<Stream>;
  read(conversation: Conversation, query?: Query): Promise<Json>;
  /** Starts a turn and waits until the agent has it. */
  start(conversation: Conversation, body: object): Promise<Turn>;
  /** Runs a whole turn and returns its frames. */
  runTurn(conversation: Conversation, message: string, answer: string): Promise<Frame[]>;
}

export const test = base.extend<{ api: Api; chat: Conversation }>({
  chat: async ({ server }, use) => {
    await use(await server.seed('Contract', createRows(4)));
  },

  api: async ({ baseURL, agent }, use) => {
    const streams = new AbortController();
    const call = (path: string, query: Query, init: RequestInit = {}): Promise<Response> => {
      const url = new URL(`api/${path}`, baseURL);
      for (const [name, value] of Object.entries(query)) url.searchParams.set(name, String(value));
      return fetch(url, { ...init, signal: streams.signal });
    };
    const parseResponse = async (response: Response) => ({
      status: response.status,
      body: await response.json(),
    });
    const api: Api = {
      get: async (path, query = {}) => parseResponse(await call(path, query)),
      post: async (path, data) => {
        const body = data instanceof FormData ? data : JSON.stringify(data);
        return parseResponse(await call(path, {}, { method: 'POST', body }));
      },
      open: async (path, query, headers) => {
        const response = await call(path, query, { headers });
        expect(response.headers.get('content-type')).toContain('text/event-stream');
        return new Stream(response.body as ReadableStream);
      },
      read: async ({ id }, query) => (await api.get('session', { session_id: id, ...query })).body.session,
      start: async (conversation, fields) => {
        const { status, body } = await api.post('chat/start', { session_id: conversation.id, ...fields });
        expect(status, body.error).toBe(200);
        return { ...body, run: await agent.nextRun(conversation) };
      },
      runTurn: async (conversation, message, answer) => {
        const { run, stream_id } = await api.start(conversation, { message });
        await run.finish(answer);
        return (await api.open('chat/stream', { stream_id, replay: 1 })).read();
      },
    };
    await use(api);
    streams.abort();
  },
});

/** Alternating prompts and answers, named by their index. */
export function createRows(count: number): Message[] {
  return Array.from({ length: count }, (_, i) => ({
    role: i % 2 ? 'assistant' : 'user',
    content: `row ${i}`,
    timestamp: 1_700_000_000 + i,
  }));
}

export const getContents = (session: { messages: Message[] }): unknown[] =>
  session.messages.map((row) => row.content);

export const getEventNames = (frames: Frame[]): string[] => frames.map((frame) => frame.event);

/** The in-process backend sends `metering` by elapsed time, so its positions vary. */
export const omitMetering = (frames: Frame[]): Frame[] => frames.filter(({ event }) => event !== 'metering');

export { expect };
