// Opens event streams over HTTP, and keeps one of the browser's six connections to a host free for requests.
import { waitForDelay } from './delay.ts';
import { type Server, sendRequest } from './http.ts';
import type { StreamOptions } from './socket.ts';

/** Ends a stream although its link works. The reader opens it again from its cursor after `delayMs`. */
class StreamPaused extends Error {
  constructor(readonly delayMs: number) {
    super('The stream was paused');
  }
}

/** The streams that all tabs of one origin may keep open. Each is a Web Lock. */
const SLOT_COUNT = 5;
/** A turn without a slot takes the last connection for this long, one turn at a time. */
const POLL_DURATION_MS = 300;
const POLL_INTERVAL_MS = 1000;
/** Hermes WebUI writes a heartbeat to an idle turn's stream every 5 s. */
const MAX_SILENCE_MS = 12_000;
const NEWLINE = 10;

type Release = () => void;

/** Calls `readStream` again each time that its stream is paused. */
export async function resumeWhenPaused(readStream: () => Promise<void>): Promise<void> {
  for (;;) {
    try {
      return await readStream();
    } catch (error) {
      if (!(error instanceof StreamPaused)) throw error;
      await waitForDelay(error.delayMs);
    }
  }
}

/** Resolves to undefined if `options.ifAvailable` is set and another holder has the lock. */
function acquireLock(name: string, options: LockOptions): Promise<Release | undefined> {
  return new Promise((resolve, reject) => {
    navigator.locks
      .request(`turnkeep-stream-${name}`, options, (lock) =>
        lock ? new Promise<void>(resolve) : resolve(undefined),
      )
      .catch(reject);
  });
}

async function acquireFreeSlot(): Promise<Release | undefined> {
  for (let index = 0; index < SLOT_COUNT; index++) {
    const release = await acquireLock(`${index}`, { ifAvailable: true });
    if (release) return release;
  }
  return undefined;
}

/** Resolves to the release of a connection, and whether the stream may only poll. */
async function acquireConnection({ signal, isTurn }: StreamOptions): Promise<[Release | undefined, boolean]> {
  if (!globalThis.document || !navigator.locks) return [undefined, false];
  const [navigation] = performance.getEntriesByType('navigation') as PerformanceNavigationTiming[];
  // HTTP/2 and HTTP/3 have no such limit.
  if (/^h\d/.test(navigation?.nextHopProtocol ?? '')) return [undefined, false];
  for (;;) {
    signal.throwIfAborted();
    const release = await acquireFreeSlot();
    if (release) return [release, false];
    if (isTurn) return [await acquireLock('poll', { signal }), true];
    await waitForDelay(POLL_INTERVAL_MS);
  }
}

/** Aborts `controller` when the body ends, when a turn's stream is silent for too long, or when a poll is over. */
function watchBody(
  response: Response,
  controller: AbortController,
  { isTurn, isPoll }: { isTurn: boolean | undefined; isPoll: boolean },
): ReadableStream<Uint8Array> {
  const reader = (response.body as ReadableStream<Uint8Array>).getReader();
  const pollEndMs = performance.now() + POLL_DURATION_MS;
  let isBetweenEvents = true;
  const endPoll = (): void => controller.abort(new StreamPaused(POLL_INTERVAL_MS));
  const startTimer = (): ReturnType<typeof setTimeout> =>
    isPoll && isBetweenEvents
      ? setTimeout(endPoll, pollEndMs - performance.now())
      : setTimeout(() => controller.abort(new TypeError('The stream is silent')), MAX_SILENCE_MS);
  const pull = async (output: ReadableStreamDefaultController<Uint8Array>): Promise<void> => {
    const timer = isTurn ? startTimer() : undefined;
    try {
      const { done, value } = await reader.read();
      if (done) {
        output.close();
        return controller.abort();
      }
      isBetweenEvents = value.at(-1) === NEWLINE && value.at(-2) === NEWLINE;
      output.enqueue(value);
    } catch (error) {
      controller.abort(error);
      throw controller.signal.reason;
    } finally {
      clearTimeout(timer);
    }
  };
  return new ReadableStream({ pull, cancel: () => controller.abort() }, { highWaterMark: 0 });
}

export class HttpStreams {
  readonly #controllers = new Set<AbortController>();

  /** Ends every stream, so that its reader opens it again. */
  pauseStreams(): void {
    for (const controller of this.#controllers) controller.abort(new StreamPaused(0));
  }

  /** As `fetch`, for a path below the server's address. */
  async openStream(path: string, options: StreamOptions, server: Server): Promise<Response> {
    const { lastEventId, isTurn } = options;
    const controller = new AbortController();
    const { signal } = controller;
    options.signal.throwIfAborted();
    options.signal.addEventListener('abort', () => controller.abort(options.signal.reason), { signal });
    this.#controllers.add(controller);
    signal.addEventListener('abort', () => this.#controllers.delete(controller));
    try {
      const [release, isPoll] = await acquireConnection({ ...options, signal });
      if (signal.aborted) release?.();
      signal.addEventListener('abort', () => release?.());
      const headers = {
        ...server.headers,
        Accept: 'text/event-stream',
        ...(lastEventId && { 'Last-Event-ID': lastEventId }),
      };
      const response = await sendRequest(path, undefined, signal, { ...server, headers });
      if (response.ok) return new Response(watchBody(response, controller, { isTurn, isPoll }), response);
      // An EventSource leaves the body of a refusal unread, which would keep the slot.
      const refusal = new Response(await response.blob(), response);
      controller.abort();
      return refusal;
    } catch (error) {
      controller.abort(error);
      throw signal.reason;
    }
  }
}
