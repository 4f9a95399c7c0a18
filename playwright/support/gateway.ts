import type { ServerResponse } from 'node:http';
import {
  createRunRecord,
  type Frame,
  type RunRecord,
  type ScriptedRun,
  terminalEvents,
} from './run-record.ts';

export interface RunRequest extends Record<string, unknown> {
  session_id: string;
  input: string | { content: { text?: string }[] }[];
}

/** A run of the gateway's runs API. Frames are buffered until the chat server opens the event stream. */
export class GatewayRun implements ScriptedRun {
  readonly record: RunRecord;
  #buffer = '';
  #endsOnStop = true;
  #response?: ServerResponse;

  constructor(request: RunRequest) {
    const { input, session_id: conversationId } = request;
    const prompt =
      typeof input === 'string'
        ? input
        : input.flatMap((message) => message.content.map((part) => part.text ?? '')).join('');
    this.record = createRunRecord({ conversationId, prompt, request });
  }

  emit(frame: Frame): void {
    if (this.record.ended) return;
    if (frame.event === 'script.stay_open_on_stop') {
      this.#endsOnStop = false;
      return;
    }
    this.record.ended = terminalEvents.includes(frame.event);
    this.#buffer += `data: ${JSON.stringify(frame)}\n\n${this.record.ended ? 'data: [DONE]\n\n' : ''}`;
    this.#flush();
  }

  stop(): void {
    this.record.stopped = true;
    if (this.#endsOnStop) this.emit({ event: 'run.cancelled' });
    else this.#sendKeepAlivesUntilClosed();
  }

  streamTo(response: ServerResponse): void {
    response.writeHead(200, { 'content-type': 'text/event-stream' }).flushHeaders();
    this.#response = response;
    this.#flush();
  }

  /** Hermes WebUI notices its own cancellation only when it reads a line, and then closes the stream. */
  #sendKeepAlivesUntilClosed(): void {
    const response = this.#response;
    if (!response || response.closed) return;
    const timer = setInterval(() => response.writableEnded || response.write(': keep-alive\n\n'), 20);
    response.on('close', () => clearInterval(timer));
  }

  #flush(): void {
    if (!this.#response) return;
    this.#response.write(this.#buffer);
    this.#buffer = '';
    if (this.record.ended) this.#response.end();
  }
}
