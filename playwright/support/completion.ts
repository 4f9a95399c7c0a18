import type { ServerResponse } from 'node:http';

export const modelId = 'scripted-model';

export interface ModelMessage extends Record<string, unknown> {
  role: string;
  content?: string | { text?: string }[] | null;
  tool_call_id?: string;
}

/** The body of `POST /v1/chat/completions`. */
export interface ModelRequest extends Record<string, unknown> {
  messages: ModelMessage[];
  tools?: object[];
  stream?: boolean;
}

interface Delta {
  content?: string;
  reasoning_content?: string;
  tool_calls?: object[];
}

export function getMessageText(message: ModelMessage | undefined): string {
  const content = message?.content ?? '';
  return typeof content === 'string' ? content : content.map((part) => part.text ?? '').join('');
}

export function sendJson(response: ServerResponse, body: unknown, status = 200): void {
  response.writeHead(status, { 'content-type': 'application/json' }).end(JSON.stringify(body));
}

/** Writes one chat completion in OpenAI's format, streamed if the request has `stream: true`. */
export class CompletionWriter {
  readonly #response: ServerResponse;
  readonly #isStreamed: boolean;
  readonly #envelope = { id: `chatcmpl-${crypto.randomUUID()}`, created: 0, model: modelId };
  readonly #message: Delta & { role: string; content: string } = { role: 'assistant', content: '' };

  constructor(request: ModelRequest, response: ServerResponse) {
    this.#response = response;
    this.#isStreamed = request.stream === true;
  }

  writeDelta(delta: Delta): void {
    Object.assign(this.#message, delta, { content: this.#message.content + (delta.content ?? '') });
    if (this.#isStreamed) this.#writeChunk({ choices: [{ index: 0, delta, finish_reason: null }] });
  }

  end(promptTokenCount = 100): void {
    const choice = { index: 0, finish_reason: this.#message.tool_calls ? 'tool_calls' : 'stop' };
    const usage = {
      prompt_tokens: promptTokenCount,
      completion_tokens: 1,
      total_tokens: promptTokenCount + 1,
    };
    if (this.#isStreamed) {
      this.#writeChunk({ choices: [{ ...choice, delta: {} }], usage });
      this.#response.end('data: [DONE]\n\n');
    } else {
      const choices = [{ ...choice, message: this.#message }];
      sendJson(this.#response, { ...this.#envelope, object: 'chat.completion', choices, usage });
    }
  }

  /** Responds with status 400, which clients do not retry, or with an error event if the stream has begun. */
  fail(message: string): void {
    const body = { error: { message, type: 'invalid_request_error' } };
    if (this.#response.headersSent) this.#response.end(`data: ${JSON.stringify(body)}\n\n`);
    else sendJson(this.#response, body, 400);
  }

  #writeChunk(fields: object): void {
    if (!this.#response.headersSent) this.#response.writeHead(200, { 'content-type': 'text/event-stream' });
    const chunk = { ...this.#envelope, object: 'chat.completion.chunk', ...fields };
    this.#response.write(`data: ${JSON.stringify(chunk)}\n\n`);
  }
}
