// Decodes the text, and parses the JSON, of one response's events.
import type { ProtocolEvent } from './protocol.ts';

const MAX_QUOTED_LENGTH = 80;
const DELTA_SUFFIX = '"}';
// biome-ignore lint/suspicious/noControlCharactersInRegex: JSON allows these in a string only as escapes.
const ESCAPED_CHARACTER = /["\\\0-\x1f]/;

export function parseEvent(json: string): ProtocolEvent {
  try {
    const event = JSON.parse(json);
    if (typeof event.type === 'string') return event;
  } catch {
    // The error below covers malformed JSON too.
  }
  throw new Error(
    `The response has an event that is not JSON with a "type": ${json.slice(0, MAX_QUOTED_LENGTH)}`,
  );
}

/**
 * `JSON.parse` is the largest cost of a token. Consecutive tokens differ only in their last field, `delta`, so the
 * returned function copies the previous event if all else is the same and `delta` has no escape.
 */
export function createEventParser(): (json: string) => ProtocolEvent {
  let previous: ProtocolEvent | undefined;
  /** The JSON of `previous`, up to and including the opening quote of its `delta`. */
  let prefix = '';
  return (json) => {
    const endIndex = json.length - DELTA_SUFFIX.length;
    if (
      previous &&
      endIndex >= prefix.length &&
      json.slice(0, prefix.length) === prefix &&
      json.endsWith(DELTA_SUFFIX)
    ) {
      const delta = json.slice(prefix.length, endIndex);
      return ESCAPED_CHARACTER.test(delta) ? parseEvent(json) : { ...previous, delta };
    }
    const event = parseEvent(json);
    const { delta } = event;
    previous =
      typeof delta === 'string' && json.endsWith(`,"delta":"${delta}"}`) && !ESCAPED_CHARACTER.test(delta)
        ? { ...event }
        : undefined;
    if (previous) prefix = json.slice(0, endIndex - delta.length);
    return event;
  };
}

/** Returns a UTF-8 decoder for consecutive reads. A read that splits no character takes the faster, stateless path. */
export function createTextDecoder(): (bytes: Uint8Array) => string {
  const [streaming, stateless] = [new TextDecoder(), new TextDecoder('utf-8', { ignoreBOM: true })];
  let endedInAscii = false;
  return (bytes) => {
    const endsInAscii = (bytes[bytes.length - 1] as number) < 0x80;
    const text =
      endedInAscii && endsInAscii ? stateless.decode(bytes) : streaming.decode(bytes, { stream: true });
    endedInAscii = endsInAscii;
    return text;
  };
}
