import type { Region } from './encode.js';
import { TurnkeepError } from './error.js';
import { runGoModule } from './go-runtime.js';
import type { Shape } from './shape.js';

/** One running copy of the module. After a trap, each call throws that trap again. */
export interface Instance {
  events: Shape;
  effects: Shape;
  /** The frame buffer. Valid, like `memory`, until the next call. */
  frame: Region;
  memory: Region;
  /** Replaces the frame buffer with an empty one of this size. */
  reserve(size: number): void;
  /** Passes the frame in the first `size` bytes of the frame buffer, and returns the reply's offset in `memory`. */
  step(size: number): number;
  /** Passes the token text in the first `size` bytes of the frame buffer, and returns 0 if the module declines. */
  repeatToken(size: number, seq: number): number;
}

type Export = (size: number, seq?: number) => number;
type Exports = { mem: WebAssembly.Memory } & Record<'reserve' | 'step' | 'repeat', Export>;

export const BASE_FRAME_BYTES = 1 << 16;

export function instantiate(compiled: WebAssembly.Module, schemaHash: string): Instance {
  let moduleHash: string | undefined;
  let events: Shape | undefined;
  let effects: Shape | undefined;
  /** The module prints nothing unless it has failed. */
  let output = '';
  let trap: TurnkeepError | undefined;
  const globalObject = {
    // Go's os package reads these at start-up.
    fs: { constants: new Proxy({}, { get: () => -1 }) },
    ready(hash: string, shapes: string): void {
      moduleHash = hash;
      [events, effects] = JSON.parse(shapes);
    },
    fault(message: string): void {
      output = message;
    },
  };
  const exports = runGoModule(compiled, globalObject, (text) => {
    output = (output + text).slice(0, 2000);
  });
  if (moduleHash !== schemaHash) {
    throw new TurnkeepError(
      moduleHash || !output ? 'version' : 'trap',
      output ||
        `turnkeep.wasm has schema ${moduleHash ?? 'none'}, and this script needs ${schemaHash}. Serve both from one release.`,
    );
  }

  const { mem, reserve, step, repeat } = exports as Exports;
  let frameOffset = 0;
  let frameSize = 0;

  function callExport(exported: Export, size: number, seq?: number): number {
    let cause: unknown;
    try {
      if (!trap) {
        const result = exported(size, seq) >>> 0;
        // Growing the memory detaches every view of it.
        if (!instance.frame?.bytes.length) refreshViews();
        if (!output) return result;
      }
    } catch (error) {
      cause = error;
    }
    trap ??= new TurnkeepError('trap', `The module failed: ${output || cause}`, { cause });
    throw trap;
  }

  function refreshViews(): void {
    const { buffer } = mem;
    const createRegion = (offset: number, size?: number): Region => ({
      bytes: new Uint8Array(buffer, offset, size),
      view: new DataView(buffer, offset, size),
    });
    instance.memory = createRegion(0);
    instance.frame = createRegion(frameOffset, frameSize);
  }

  const instance = {
    events,
    effects,
    reserve(size: number): void {
      frameOffset = callExport(reserve, size);
      frameSize = size;
      refreshViews();
    },
    step: (size) => callExport(step, size),
    repeatToken: (size, seq) => callExport(repeat, size, seq),
  } as Instance;
  instance.reserve(BASE_FRAME_BYTES);
  return instance;
}
