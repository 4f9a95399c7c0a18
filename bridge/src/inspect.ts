// The entry `turnkeep/inspect`: what a bug report needs.
import type { Core } from './api/core.js';
import type { Effect } from './engine/dispatcher.js';
import { getInternals } from './handles/internals.js';
import { schema } from './module/schema.js';

export type Status = Omit<Effect<'status'>, 'type'> & { files: number; memoryBytes: number; schema: string };

/** Counts and recent decisions, with no text, ids, paths or file names. */
export function statusOf(core: Core<unknown>): Status {
  const { engine } = getInternals(core);
  return {
    ...(engine.queryModule({ type: 'inspect' })[0] as Effect<'status'>),
    files: engine.files.size,
    memoryBytes: engine.module.getMemoryBytes(),
    schema: schema.hash,
  };
}

/** Restarts the machine, and passes every event frame to `onFrame`. Frames contain the user's text. */
export function trace(core: Core<unknown>, onFrame?: (frame: Uint8Array) => void): void {
  const { engine } = getInternals(core);
  engine.step({ type: 'flush' });
  engine.module.onFrame = onFrame;
  if (onFrame) engine.recoverMachine();
}
