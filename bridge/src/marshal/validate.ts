// Checks on arguments that must run before they are copied into the module.
import { TurnkeepError } from '../module/error.js';
import { limits } from '../module/schema.js';

const MAX_BYTES_PER_CODE_UNIT = 3;

export function validateInput(isValid: boolean, message: string): void {
  if (!isValid) throw new TurnkeepError('bad-input', message);
}

/** The core would refuse such a text too, but only after its memory had grown for it, which never shrinks. */
export function validateDraftSize(text: unknown): void {
  const { maxDraftBytes } = limits;
  if (typeof text !== 'string' || text.length * MAX_BYTES_PER_CODE_UNIT <= maxDraftBytes) return;
  if (text.length > maxDraftBytes || new Blob([text]).size > maxDraftBytes) {
    throw new TurnkeepError('limit', `text exceeds the limit of ${maxDraftBytes} bytes in a draft`);
  }
}
