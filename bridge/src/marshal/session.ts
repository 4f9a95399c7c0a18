// Maps session rows onto the core's lineage types.
import type { ListedSession, StoredSession } from '../api/lineage.js';
import type { LineageRow, LineageSession, LineageTraits } from '../module/schema.js';

/** Reads a finite number, or its text. Anything else is NaN. */
export function parseNumber(value: unknown): number {
  const number = typeof value === 'number' ? value : Number(`${value}`.trim() || Number.NaN);
  return Number.isFinite(number) ? number : Number.NaN;
}

function serializeConfig(value: unknown): string {
  try {
    return typeof value === 'string' ? value : JSON.stringify(value ?? {});
  } catch {
    // `value` is too deep or circular. The core treats invalid JSON the same way.
    return '?';
  }
}

/** Numbers distinct values from 1. An empty value is 0. */
class Interner {
  readonly numberByValue = new Map<unknown, number>();
  readonly values = [''];

  internValue(value?: string | null): number {
    if (!value) return 0;
    const existing = this.numberByValue.get(value);
    if (existing) return existing;
    this.numberByValue.set(value, this.values.length);
    return this.values.push(value) - 1;
  }
}

/** Lists each distinct combination of a row's fields that are not numbers. */
class TraitTable {
  readonly traits: LineageTraits[] = [];
  readonly #sources = new Interner();
  readonly #indexByKey = new Map<number, number>();

  internTraits(row: ListedSession): number {
    const sessionSource = row.session_source;
    const rawSource = row.raw_source || row.source_tag || row.source;
    const child = row.relationship_type === 'child_session';
    const crossSource = !!row._cross_surface_child_session;
    const snapshot = !!row.pre_compression_snapshot;
    const cli = !!row.is_cli_session;
    const pinned = !!row.pinned;
    const archived = !!row.archived;
    const flags =
      +child | (+crossSource << 1) | (+snapshot << 2) | (+cli << 3) | (+pinned << 4) | (+archived << 5);
    const key =
      (this.#sources.internValue(sessionSource) * 2 ** 20 + this.#sources.internValue(rawSource)) * 64 +
      flags;
    const existing = this.#indexByKey.get(key);
    if (existing !== undefined) return existing;
    this.#indexByKey.set(key, this.traits.length);
    return (
      this.traits.push({ sessionSource, rawSource, child, crossSource, snapshot, cli, pinned, archived }) - 1
    );
  }
}

const ROW_FIELD_COUNT = 9;

/** Writes the fields of Go's `lineage.Row`, in its order. */
function writeRow(
  fields: Float64Array,
  index: number,
  row: ListedSession,
  ids: Interner,
  table: TraitTable,
): void {
  let offset = index * ROW_FIELD_COUNT;
  fields[offset++] = ids.internValue(row.session_id);
  fields[offset++] = ids.internValue(row.parent_session_id);
  fields[offset++] = ids.internValue(row._lineage_root_id || row.lineage_root_id);
  fields[offset++] = ids.internValue(row._lineage_tip_id);
  fields[offset++] = ids.internValue(row._parent_lineage_root_id);
  fields[offset++] = ids.internValue(row._parent_lineage_tip_id);
  fields[offset++] = Number(row._compression_segment_count) || 0;
  fields[offset++] = Number(row.last_message_at || row.updated_at || row.created_at) || 0;
  fields[offset] = table.internTraits(row);
}

const hasLinks = (row: ListedSession): unknown =>
  row.parent_session_id || row._lineage_root_id || row.lineage_root_id || row.pre_compression_snapshot;

/** Replaces ids by numbers, and marshals only the rows that have a link or are the target of one. */
export function marshalListedSessions<Row extends ListedSession>(
  sessions: readonly Row[],
  shownCount: number,
  requestedId?: string,
) {
  const [ids, table] = [new Interner(), new TraitTable()];
  const fields = new Float64Array(sessions.length * ROW_FIELD_COUNT);
  const id = ids.internValue(requestedId);
  // The rows with links are written first, at their index in `sessions`, which interns every id that they name.
  const isWritten = new Uint8Array(sessions.length);
  for (let index = 0; index < sessions.length; index++) {
    const row = sessions[index] as Row;
    if (!hasLinks(row)) continue;
    writeRow(fields, index, row, ids, table);
    isWritten[index] = 1;
  }
  const linkedRows: Row[] = [];
  const unlinkedRows: Row[] = [];
  for (let index = 0; index < sessions.length; index++) {
    const row = sessions[index] as Row;
    if (isWritten[index]) {
      const offset = (linkedRows.push(row) - 1) * ROW_FIELD_COUNT;
      for (let i = 0; i < ROW_FIELD_COUNT; i++)
        fields[offset + i] = fields[index * ROW_FIELD_COUNT + i] as number;
    } else if (ids.numberByValue.has(row.session_id))
      writeRow(fields, linkedRows.push(row) - 1, row, ids, table);
    else if (index < shownCount) unlinkedRows.push(row);
  }
  // The encoder takes a list of structs of numbers as their fields in order.
  const rows = fields.subarray(0, linkedRows.length * ROW_FIELD_COUNT) as unknown as LineageRow[];
  return { id, ids: ids.values, rows, traits: table.traits, linkedRows, unlinkedRows };
}

export const marshalStoredSession = (row: StoredSession): LineageSession => ({
  id: row.id,
  parentId: row.parent_session_id,
  sessionSource: row.session_source,
  endReason: row.end_reason,
  startedAt: parseNumber(row.started_at),
  endedAt: parseNumber(row.ended_at),
  hasEnd: (row.ended_at ?? null) !== null,
  activeAt: parseNumber(row.last_activity),
  empty: row.message_count === 0,
  modelConfig: serializeConfig(row.model_config),
  title: row.title,
  source: row.source,
  storeTitle: row.store_title,
  storeSource: row.store_source,
  userTexts: row.user_texts,
});
