// Leaves out the parts of a row's long texts that the core seldom reads. The core asks for a row whose evidence could
// depend on such a part, so these lengths affect only speed.
import type { MarshalledCall, MarshalledRow } from '../marshal/row.js';

/** A shorter text crosses sooner whole than as a head and a tail. */
const MIN_SPLIT_LENGTH = 1200;
const MIN_ANSWER_LENGTH = 100;
const HEAD_LENGTH = 240;
const TAIL_LENGTH = 160;
const DIFF_FENCE = /```(?:diff|patc)/i;

/** A JSON object has no fences, so it is not searched. */
const canSplit = (text: string): boolean =>
  text.length > MIN_SPLIT_LENGTH && (text[0] === '{' || !DIFF_FENCE.test(text));

function abridgeCall(call: MarshalledCall): MarshalledCall {
  const { id, name, args, result, done, failed } = call;
  const [isArgsSplit, isResultSplit] = [canSplit(args), canSplit(result)];
  return {
    id,
    name,
    args: isArgsSplit ? args.slice(0, HEAD_LENGTH) : args,
    result: isResultSplit ? result.slice(0, HEAD_LENGTH) : result,
    done,
    failed,
    argsTail: isArgsSplit ? args.slice(-TAIL_LENGTH) : '',
    resultTail: isResultSplit ? result.slice(-TAIL_LENGTH) : '',
  };
}

export const isTextLong = ({ role, text }: MarshalledRow): boolean =>
  text.length > (role === 'tool' ? MIN_SPLIT_LENGTH : MIN_ANSWER_LENGTH);

function cutBeforeFence(text: string): string {
  const fenceIndex = text.search(DIFF_FENCE);
  return fenceIndex < 0 ? '' : text.slice(fenceIndex);
}

/**
 * Returns a copy whose calls are abridged. With `shouldAbridgeText` it has only the two ends of a result, and any other
 * text from its first diff fence on. It lists each field, because adding one to a spread copy is slow.
 */
export function abridgeRow(row: MarshalledRow, shouldAbridgeText: boolean, heldText: string): MarshalledRow {
  const { role, text, calls } = row;
  const isSplit = shouldAbridgeText && role === 'tool' && canSplit(text);
  return {
    role,
    text: isSplit
      ? text.slice(0, HEAD_LENGTH)
      : shouldAbridgeText && role !== 'tool'
        ? cutBeforeFence(text)
        : text,
    rowId: row.rowId,
    id: row.id,
    timestamp: row.timestamp,
    turnId: row.turnId,
    resultOf: row.resultOf,
    calls: calls.length ? calls.map(abridgeCall) : calls,
    clipped: row.clipped,
    failed: row.failed,
    active: row.active,
    byAgent: row.byAgent,
    abridged: shouldAbridgeText,
    textTail: isSplit ? text.slice(-TAIL_LENGTH) : undefined,
    heldText: heldText || undefined,
  } satisfies Record<keyof MarshalledRow, unknown>;
}
