import { decodeReply } from './decode.js';
import { encodeEvent } from './encode.js';
import { TurnkeepError } from './error.js';
import { BASE_FRAME_BYTES, instantiate } from './instance.js';
import { writeText } from './text.js';

export interface Connection<Event, Effect> {
  /** Throws a `TurnkeepError`. Nothing changed, unless its code is `trap`: then every step throws until `restart`. */
  step(event: Event): Effect[];
  /** Replaces the machine with an empty one. */
  restart(): void;
  /** The size of linear memory, which only `restart` makes smaller. */
  getMemoryBytes(): number;
  /** Receives a copy of each event frame, before the machine does. It must not call `step` or `restart`. */
  onFrame?: ((frame: Uint8Array) => void) | undefined;
}

type Token = Partial<
  Record<'conversation' | 'stream' | 'kind' | 'text' | 'seq' | 'segment' | 'numbered', unknown>
>;

const MAX_EVENT_BYTES = 256 << 20;
// Holds any slice of a history, so that slices share one buffer.
const RETAINED_FRAME_BYTES = 4 << 20;

export function connectModule<Event, Effect>(
  compiled: WebAssembly.Module,
  schemaHash: string,
): Connection<Event, Effect> {
  let instance = instantiate(compiled, schemaHash);

  let lastEvent: Token = {};
  let effects: Effect[];

  // Fast path for a token of the same stream, kind and segment as `lastEvent`: only `text` and `seq` are passed.
  // The module returns 0 if it needs the whole event.
  function stepRepeatedToken({
    conversation,
    stream,
    kind,
    segment,
    text,
    seq = 0,
    numbered,
  }: Token): unknown {
    const { bytes } = instance.frame;
    if (kind !== lastEvent.kind || stream !== lastEvent.stream || conversation !== lastEvent.conversation)
      return false;
    // The module takes a `seq` of 0 for none here, so a `numbered` one must cross whole.
    if (segment !== lastEvent.segment || typeof text !== 'string' || numbered || connection.onFrame)
      return false;
    if (typeof seq !== 'number') return false;
    const size = writeText(bytes, 0, text);
    return size <= bytes.length && instance.repeatToken(size, seq);
  }

  const connection: Connection<Event, Effect> = {
    step(event: Event): Effect[] {
      if (lastEvent.stream && stepRepeatedToken(event as Token)) return effects;
      try {
        let size = encodeEvent(instance.events, event, instance.frame);
        // An event that does not fit is measured and written again, so that a large buffer is never copied.
        while (size > instance.frame.bytes.length) {
          if (size > MAX_EVENT_BYTES)
            throw new TurnkeepError(
              'too-large',
              `An event of about ${size} bytes exceeds the limit of 256 MB`,
            );
          instance.reserve(size + Math.min(size, RETAINED_FRAME_BYTES / 4));
          size = encodeEvent(instance.events, event, instance.frame);
        }
        connection.onFrame?.(instance.frame.bytes.slice(0, size));
        const replyOffset = instance.step(size);
        effects = decodeReply(instance.effects, instance.memory, replyOffset) as Effect[];
        lastEvent = event as Token;
        return effects;
      } finally {
        if (instance.frame.bytes.length > RETAINED_FRAME_BYTES) instance.reserve(BASE_FRAME_BYTES);
      }
    },
    restart(): void {
      // Chromium instantiates synchronously on its main thread up to 8 MB of module.
      instance = instantiate(compiled, schemaHash);
    },
    getMemoryBytes: (): number => instance.memory.bytes.length,
  };
  return connection;
}
