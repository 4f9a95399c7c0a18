import type { Core } from '../api/core.js';
import type { Engine } from '../engine/engine.js';
import type { validateDraftSize, validateInput } from '../marshal/validate.js';
import type { registerFiles } from './chat.js';
import type { createSend } from './send.js';
import type { createTicket } from './ticket.js';

/** What the package's other entries use of a core, so that none bundles a copy. It is not public. */
export interface CoreInternals {
  engine: Engine;
  validateInput: typeof validateInput;
  validateDraftSize: typeof validateDraftSize;
  createTicket: typeof createTicket;
  createSend: typeof createSend;
  registerFiles: typeof registerFiles;
}

export const getInternals = (core: Core<unknown>): CoreInternals =>
  (core as Core<unknown> & { internals: CoreInternals }).internals;
