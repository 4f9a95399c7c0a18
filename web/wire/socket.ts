// One WebSocket to the proxy, which carries any number of event streams. docs/protocol.md has the frames.
interface ServerFrame {
  type: 'response' | 'end' | 'reset' | 'heartbeat' | 'changed' | 'missed';
  id: number;
  status: number;
  contentType?: string;
  cursor: string;
  conversation: string;
}

export interface SocketListener {
  onOpen(): void;
  /** `isSilent`: the link delivers nothing, although nobody has closed it. */
  onClose(isSilent: boolean): void;
  onCursor(cursor: string): void;
  /** Without an id, any conversation may have changed. */
  onChange(conversationId?: string): void;
}

export interface StreamOptions {
  signal: AbortSignal;
  lastEventId?: string | undefined;
  /** The caller reads a turn from a cursor. Its ending may omit earlier turns, and it runs in `resumeWhenPaused`. */
  isTurn?: boolean;
}

interface OpenStream {
  receiveResponse(frame: ServerFrame): void;
  receiveData(chunk: Uint8Array): void;
  /** Without an error, the stream is complete. */
  endStream(error?: unknown): void;
}

/** Silence is counted in ticks, so that a page that was blocked or suspended does not take that time for it. */
const TICK_MS = 1000;
/** The proxy sends a heartbeat every 2 s. */
const MAX_SILENT_TICKS = 5;
const PING_TIMEOUT_MS = 1000;
/** A quarter of the proxy's window. */
const ACK_THRESHOLD_BYTES = 32 * 1024;
const STREAM_ID_BYTES = 4;

export class StreamSocket {
  isOpen = false;
  readonly #socket: WebSocket;
  readonly #listener: SocketListener;
  readonly #streams = new Map<number, OpenStream>();
  readonly #ticker: ReturnType<typeof setInterval>;
  #lastStreamId = 0;
  #silentTickCount = 0;
  #messageCount = 0;

  constructor(url: URL, listener: SocketListener) {
    this.#listener = listener;
    this.#socket = Object.assign(new WebSocket(url.href.replace(/^http/, 'ws')), {
      binaryType: 'arraybuffer' as const,
      onmessage: ({ data }: MessageEvent) => this.#handleMessage(data),
      onclose: () => this.closeSocket(),
    });
    this.#ticker = setInterval(
      () => ++this.#silentTickCount > MAX_SILENT_TICKS && this.closeSocket(true),
      TICK_MS,
    );
  }

  /** Fails every stream with a TypeError, as `fetch` does when its connection is lost. */
  closeSocket(isSilent = false): void {
    if (!this.#socket.onclose) return;
    this.isOpen = false;
    clearInterval(this.#ticker);
    Object.assign(this.#socket, { onmessage: null, onclose: null }).close();
    for (const stream of this.#streams.values()) stream.endStream(new TypeError('The connection was lost'));
    this.#listener.onClose(isSilent);
  }

  /** Closes the socket unless the proxy answers at once. */
  verifyLink(): void {
    const messageCount = this.#messageCount;
    this.#sendFrame({ type: 'ping' });
    setTimeout(() => messageCount === this.#messageCount && this.closeSocket(true), PING_TIMEOUT_MS);
  }

  /** As `fetch`, for a path below the server's address. The socket must be open. */
  openStream(path: string, { signal, lastEventId, isTurn }: StreamOptions): Promise<Response> {
    signal.throwIfAborted();
    const id = ++this.#lastStreamId;
    let controller: ReadableStreamDefaultController<Uint8Array>;
    let unackedBytes = 0;
    const closeStream = (): void => {
      this.#sendFrame({ type: 'close', id });
      this.#streams.get(id)?.endStream(signal.reason ?? new TypeError('The stream was cancelled'));
    };
    const body = new ReadableStream<Uint8Array>({
      start: (streamController) => {
        controller = streamController;
      },
      // Called when the reader has taken every chunk.
      pull: () => {
        if (unackedBytes < ACK_THRESHOLD_BYTES) return;
        this.#sendFrame({ type: 'ack', id, bytes: unackedBytes });
        unackedBytes = 0;
      },
      cancel: closeStream,
    });
    signal.addEventListener('abort', closeStream);
    this.#sendFrame({ type: 'open', id, path, lastEventId, trim: isTurn });
    return new Promise((resolve, reject) => {
      this.#streams.set(id, {
        receiveResponse: ({ status, contentType = '' }) =>
          resolve(new Response(body, { status, headers: { 'Content-Type': contentType } })),
        receiveData(chunk) {
          unackedBytes += chunk.length;
          controller.enqueue(chunk);
        },
        endStream: (error) => {
          this.#streams.delete(id);
          signal.removeEventListener('abort', closeStream);
          reject(error);
          if (error) controller.error(error);
          else controller.close();
        },
      });
    });
  }

  #sendFrame(frame: object): void {
    if (this.isOpen) this.#socket.send(JSON.stringify(frame));
  }

  #handleMessage(data: string | ArrayBuffer): void {
    this.#silentTickCount = 0;
    this.#messageCount++;
    if (typeof data !== 'string') {
      this.#streams.get(new DataView(data).getUint32(0))?.receiveData(new Uint8Array(data, STREAM_ID_BYTES));
      return;
    }
    if (!this.isOpen) {
      this.isOpen = true;
      this.#listener.onOpen();
    }
    const frame: ServerFrame = JSON.parse(data);
    const stream = this.#streams.get(frame.id);
    if (frame.type === 'response') stream?.receiveResponse(frame);
    else if (frame.type === 'end') stream?.endStream();
    else if (frame.type === 'reset') stream?.endStream(new TypeError('The stream was reset'));
    else if (frame.type === 'heartbeat') this.#listener.onCursor(frame.cursor);
    else this.#listener.onChange(frame.conversation);
  }
}
