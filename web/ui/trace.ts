import type { Core } from 'turnkeep';
import { statusOf, trace } from 'turnkeep/inspect';

/** `turnkeep replay` has the same limit. */
export const MAX_TRACE_MB = 128;

export interface Trace {
  stop(): void;
  /** The line `turnkeep-trace SCHEMA`, then each frame after its length as a little-endian uint32. */
  file(): Blob;
}

/** Records every event from now on. At the limit it stops, and calls `onFull`. */
export function recordTrace(core: Core, onFull: () => void): Trace {
  const header = `turnkeep-trace ${statusOf(core).schema}\n`;
  const parts: BlobPart[] = [header];
  let sizeBytes = header.length;
  let full = false;
  const stopFull = (): void => {
    trace(core);
    onFull();
  };
  trace(core, (frame) => {
    if (full) return;
    sizeBytes += 4 + frame.length;
    full = sizeBytes > MAX_TRACE_MB * 2 ** 20;
    // This runs inside a step, where the core must not be called.
    if (full) return queueMicrotask(stopFull);
    const part = new Uint8Array(4 + frame.length);
    new DataView(part.buffer).setUint32(0, frame.length, true);
    part.set(frame, 4);
    parts.push(part);
  });
  return { stop: () => trace(core), file: () => new Blob(parts) };
}
