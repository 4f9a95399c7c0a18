// Text crosses as WTF-8: UTF-8 in which half a surrogate pair takes three bytes, like any other code point in its range.

const encoder = new TextEncoder();
const decoder = new TextDecoder('utf-8', { ignoreBOM: true });

// Below these lengths a loop is quicker than a call into the engine, which costs 1 µs in Chromium.
const MIN_ENCODER_LENGTH = 200;
const MIN_DECODER_BYTES = 20;
/** Begins a text of a reply that is quoted as JSON, because the decoder would destroy half a surrogate pair in it. */
const QUOTED_MARKER = 0xff;

/** Writes `text` at `start`, and returns where it ends. Past the end of `bytes`, that is an estimate. */
export function writeText(bytes: Uint8Array, start: number, text: string): number {
  const { length } = text;
  if (start + length > bytes.length) return start + length;
  if (length >= MIN_ENCODER_LENGTH) {
    const { read, written } = encoder.encodeInto(text, bytes.subarray(start));
    if (read < length) return bytes.length + 3 * (length - read);
    // The encoder writes U+FFFD for half a pair. ASCII needs no scan.
    if (written === length || text.isWellFormed()) return start + written;
  }
  let offset = start;
  for (let i = 0; i < length; i++) {
    let codePoint = text.charCodeAt(i);
    if (codePoint < 0x80) bytes[offset++] = codePoint;
    else {
      codePoint = text.codePointAt(i) as number;
      let continuationCount = codePoint < 0x800 ? 1 : codePoint < 0x10000 ? 2 : 3;
      if (continuationCount === 3) i++;
      bytes[offset++] = (0xff80 >> continuationCount) | (codePoint >> (6 * continuationCount));
      while (continuationCount--) bytes[offset++] = 0x80 | ((codePoint >> (6 * continuationCount)) & 0x3f);
    }
  }
  return offset;
}

export function readText(memory: Uint8Array, start: number, end: number): string {
  if (end - start < MIN_DECODER_BYTES) {
    let text = '';
    let index = start;
    while (index < end && (memory[index] as number) < 0x80)
      text += String.fromCharCode(memory[index++] as number);
    if (index === end) return text;
  }
  if (memory[start] === QUOTED_MARKER) return JSON.parse(decoder.decode(memory.subarray(start + 1, end)));
  return decoder.decode(memory.subarray(start, end));
}
