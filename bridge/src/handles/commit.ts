// Passes a ticket's result to the core. A large history goes in slices, one for each task.
import type { Judgement, Result } from '../api/result.js';
import type { Engine } from '../engine/engine.js';
import { isObject } from '../marshal/content.js';
import { getErrorMessage, marshalFailure } from '../marshal/failure.js';
import { type MarshalledRow, marshalRow, readMessage } from '../marshal/row.js';
import { validateInput } from '../marshal/validate.js';
import type { CoreEvent, TranscriptRow } from '../module/schema.js';

// One slice takes a few milliseconds, so that a large history never blocks the page.
const MAX_SLICE_ROWS = 1000;
const MAX_SLICE_CODE_UNITS = 500_000;

/** `isUnreadable` means that the request succeeded, but its result could not be committed. */
export const createFailEvent = (ticket: number, error: unknown, isUnreadable: boolean): CoreEvent => ({
  type: 'fail',
  ticket,
  error: getErrorMessage(error),
  unreadable: isUnreadable,
  ...marshalFailure(error),
});

export function commitResult(engine: Engine, ticket: number, result: Result): Judgement | undefined {
  validateInput(isObject(result), 'A result must be an object');
  const { running, draft, workspace } = result;
  const isByCursor = result.olderCursor !== undefined;
  validateInput(!isByCursor || !!engine.driver, 'olderCursor needs a backend');
  const event = {
    type: 'commit',
    ticket,
    page: null,
    workspace,
    running: running === null ? {} : running,
    // A file id refers to bytes on this device, so the ids in a server's draft are dropped.
    draft: draft && {
      text: draft.text,
      files: draft.files?.map((file) => ({ ...file, id: '', receipt: '' })),
    },
  } as const;
  if (result.rows === undefined) return (engine.driver ?? engine).step(event, { result });

  validateInput(Array.isArray(result.rows), 'rows must be an array');
  const rows = result.rows.slice();
  const offset = result.offset ?? 0;
  const total = result.total ?? (result.offset === undefined ? rows.length : -1);

  const marshalWholeRow = (index: number): MarshalledRow =>
    marshalRow(readMessage(engine.format, rows[index], 'rows', index), result.toolCalls?.[index]);

  // The core may require more rows in the first slice than the limits allow.
  let requiredRowCount: number | undefined;
  function isRowRequired(index: number): boolean {
    const plan = { type: 'planPage', ticket, offset, count: rows.length, running: !!running } as const;
    requiredRowCount ??= engine.step(plan)?.requiredRows as number;
    return index >= rows.length - requiredRowCount;
  }

  function marshalSlice(startIndex: number, endIndex: number, direction: 1 | -1): TranscriptRow[] {
    const slice: TranscriptRow[] = [];
    let codeUnitCount = 0;
    for (let index = startIndex; index !== endIndex; index += direction) {
      // A huge result goes with its call, which can show that the core need not read it.
      const isFull =
        slice.length >= MAX_SLICE_ROWS || (codeUnitCount >= MAX_SLICE_CODE_UNITS && slice.length > 1);
      if (isFull && !isByCursor && !isRowRequired(index)) break;
      const row = marshalWholeRow(index);
      codeUnitCount += row.text.length;
      for (const call of row.calls) codeUnitCount += call.args.length + call.result.length;
      slice.push(row);
    }
    return slice;
  }

  function commitSlice(startIndex: number, slice: TranscriptRow[]): Judgement | undefined {
    const page = { offset, total, count: rows.length, from: startIndex, rows: slice };
    const answer = (engine.driver ?? engine).step(Object.assign(event, { page }), {
      result,
      rows,
      marshalWholeRow,
    });
    if (startIndex && answer?.verdict !== 'stale') setTimeout(commitNextSlice);
    return answer;
  }

  // The newest rows go first. The rest go in order, because each earlier row makes the artifact index
  // reprocess later ones. Row 0 ends the read, so it goes last.
  const newestSlice = marshalSlice(rows.length - 1, -1, -1).reverse();
  const newestIndex = rows.length - newestSlice.length;
  let nextIndex = 1;
  const failRead = engine.bindToMachine((error: unknown) => createFailEvent(ticket, error, true));
  const commitNextSlice = engine.bindToMachine<void>(() => {
    const startIndex = nextIndex < newestIndex ? nextIndex : 0;
    try {
      const slice = marshalSlice(startIndex, startIndex ? newestIndex : 1, 1);
      nextIndex += slice.length;
      commitSlice(startIndex, slice);
    } catch (error) {
      // This runs in a timer, so no caller could catch the error.
      failRead(error);
    }
    return undefined;
  });
  return commitSlice(newestIndex, newestSlice);
}
