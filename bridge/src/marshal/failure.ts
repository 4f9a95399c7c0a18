import type { EventFailure } from '../module/schema.js';
import { convertToText } from './content.js';

/** Maps any thrown value onto the fields by which the core classifies a failed request. */
export function marshalFailure(error: unknown): EventFailure {
  const { status, name, unsent, busy, keyStatus } = Object(error);
  return {
    status: Number(status) || 0,
    name: convertToText(name),
    unsent: !!unsent,
    notBusy: busy === false,
    keyStatus,
  };
}

export const getErrorMessage = (error: unknown): string => convertToText(Object(error).message ?? error);
