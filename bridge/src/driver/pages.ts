// Commits one slice of a result's rows: it abridges them, positions them by cursor, and labels them.
import type { Row } from '../api/view.js';
import type { Effect, EventPayload } from '../engine/dispatcher.js';
import type { Engine } from '../engine/engine.js';
import { isAgentPrompt } from '../formats/default.js';
import type { MarshalledRow } from '../marshal/row.js';
import type { CoreEffect, CoreEvent, EventPage } from '../module/schema.js';
import type { Mirror } from '../view/mirror.js';
import type { StoredRows } from '../view/stored-rows.js';
import { abridgeRow, isTextLong } from './abridge.js';

export type CommitEvent = Extract<CoreEvent, { type: 'commit' }>;
type Page = Omit<EventPage, 'rows'> & { offset: number; from: number; rows: MarshalledRow[] };

/** Stands for the text of a row that shows before its slice has crossed. */
const RESERVED = Symbol('reserved');
/** The whole text of a row that the core has no digest of. It is undefined for any other row. */
type HeldText = string | typeof RESERVED | undefined;

/** By row index. Strings are immutable, so a comparison does not see what the page has since done to a message. */
const heldTextsByRows = new WeakMap<StoredRows, HeldText[]>();

function getHeldTexts(stored: StoredRows): HeldText[] {
  const texts = heldTextsByRows.get(stored) ?? [];
  heldTextsByRows.set(stored, texts);
  return texts;
}

/** Abridges the slice in place. Returns, for each of its rows, the text that now has no digest. */
function abridgeSlice(engine: Engine, event: CommitEvent, page: Page): HeldText[] {
  const { offset, count, from, rows } = page;
  const plan = engine.step({
    type: 'planPage',
    ticket: event.ticket,
    offset,
    count,
    running: !!event.running?.streamId,
  });
  const stored = plan && engine.mirrors.mirrorsById.get(plan.id)?.stored;
  const heldTexts = stored ? getHeldTexts(stored) : [];
  return rows.map((row, sliceIndex) => {
    const index = offset + from + sliceIndex;
    const { text } = row;
    const heldText = stored?.rows[index] ? heldTexts[index] : RESERVED;
    const canAbridge =
      (heldText === RESERVED || heldText === text) && isTextLong(row) && !plan?.wholeRoles.includes(row.role);
    // If the row crosses whole, the core compares the two texts itself.
    rows[sliceIndex] = abridgeRow(
      row,
      canAbridge,
      !canAbridge && typeof heldText === 'string' ? heldText : '',
    );
    return canAbridge ? text : undefined;
  });
}

/** Adds `count` to every index, and drops the rows whose index becomes negative. */
function shiftRows(stored: StoredRows, count: number): void {
  const rows: (Row | undefined)[] = count > 0 ? Array(count).concat(stored.rows) : stored.rows.slice(-count);
  stored.rows = rows.map((row, index) => row && { ...row, index });
  heldTextsByRows.delete(stored);
}

/** Sets a stored row's `kind` and, if the result has endings, its `ending` and `error`. */
function labelRow(
  engine: Engine,
  { id, stored }: Mirror,
  index: number,
  ended?: Pick<Row, 'ending' | 'error'>,
): void {
  const row = stored.rows[index] as Row;
  const { ending, error } = ended ?? row;
  const kind = isAgentPrompt(row.message) ? 'agent-turn' : undefined;
  if (row.kind === kind && row.ending === ending && row.error === error) return;
  stored.setRow(index, { ...row, kind, ending, error });
  // This changes no key, and has the view rebuilt.
  engine.mirrors.applyEffect({ type: 'rekey', conversation: id, index, key: row.key }, {});
}

export function commitPage(
  engine: Engine,
  event: CommitEvent,
  payload: EventPayload,
): Effect<'answer'> | undefined {
  const page = event.page as Page;
  const { result = {}, marshalWholeRow } = payload;
  const { endings, olderCursor, cursor } = result;
  page.rows.forEach((row, sliceIndex) => {
    const ending = endings?.[page.from + sliceIndex]?.ending;
    if (ending === 'failed' || ending === 'stopped') row.failed = true;
  });
  if (olderCursor !== undefined) page.cursor = { before: cursor, older: olderCursor };
  // Only the core knows the indexes of a page with a cursor.
  const sliceTexts = page.cursor ? [] : abridgeSlice(engine, event, page);
  let needed: Effect<'rowsNeeded'> | undefined;

  function onEffect(effect: CoreEffect): void {
    if (effect.type === 'rowsNeeded') needed = effect;
    else if (effect.type === 'shiftRows')
      shiftRows(engine.mirrors.getOrCreateMirror(effect.conversation).stored, effect.count);
    else if (effect.type === 'putRows') {
      const mirror = engine.mirrors.getOrCreateMirror(effect.conversation);
      const heldTexts = getHeldTexts(mirror.stored);
      const { index, count, pageIndex } = effect;
      // The rows of later slices come first. They are many, and their own slice labels them.
      const reservedCount = Math.min(Math.max(page.from - pageIndex, 0), count);
      heldTexts.length = Math.max(heldTexts.length, index + count);
      heldTexts.fill(RESERVED, index, index + reservedCount);
      for (let i = reservedCount; i < count; i++) {
        heldTexts[index + i] = sliceTexts[pageIndex + i - page.from];
        labelRow(engine, mirror, index + i, endings && (endings[pageIndex + i] ?? {}));
      }
    }
  }

  return engine.runBatch(() => {
    const answer = engine.step(event, { rows: payload.rows, onEffect });
    if (needed && marshalWholeRow)
      engine.step({ ...needed, type: 'indexRows', rows: needed.pageIndexes.map(marshalWholeRow) });
    return answer;
  });
}
