// Interleaves stored rows with local ones, as a layout effect specifies.
import type { Format } from '../api/format.js';
import type { Answer, Message, Row } from '../api/view.js';
import type { Effect } from '../engine/dispatcher.js';
import { isDeepEqual } from './message-merge.js';
import type { RowBuilder } from './snapshot.js';

export type Layout = Effect<'layout'>;
type LayoutRow = Layout['rows'][number];

/** The content of the rows that the server has not stored, by row key. */
export interface LocalContent {
  /** Each prompt's content, with the id that its message was made with. */
  readonly prompts: Map<number, Effect<'content'> & { id?: string }>;
  readonly messages: Map<number, Message>;
  readonly answers: Map<number, Answer>;
  /** The row objects last built, which are reused while nothing in them changes. */
  readonly rows: Map<number, Row>;
}

export const EMPTY_ANSWER: Answer = { text: '', segments: [] };

/** Makes up the message id of a row that has none from the client or the server. */
export const getLocalId = ({ key, messageId }: Partial<LayoutRow>): string => messageId || `turnkeep-${key}`;

/** Captures the content of all rows but the live answer, which each token replaces. `storedRows` must not change. */
export function createRowBuilder(
  layout: Layout,
  storedRows: readonly (Row | undefined)[],
  local: LocalContent,
  format: Format<Message>,
): RowBuilder {
  const { start, end, rows: layoutRows, live: liveKey } = layout;
  const capturedAnswers = new Map(local.answers);
  const capturedMessages = new Map(local.messages);

  const createAnswer = (row: Partial<LayoutRow>, { text, segments }: Answer, previous?: Message): Message =>
    format.createAnswer({ id: getLocalId(row), text, segments, isLive: row.status === 'live' }, previous);
  const createEmptyMessage = (key: number): Message =>
    format.createGap?.() ?? createAnswer({ key }, EMPTY_ANSWER);

  function buildLocalRow(layoutRow: LayoutRow, answer: Answer | null | undefined): Row {
    const { key, status, id, ending, error, kind, messageId } = layoutRow;
    const outcome = layoutRow.tracked ? layoutRow.outcome : undefined;
    const previous = local.rows.get(key);
    const segments = answer?.segments;
    let message = local.messages.get(key) ?? capturedMessages.get(key);
    if (answer) {
      const isCurrent =
        previous?.status === status && previous.segments === segments && previous.messageId === messageId;
      message = isCurrent ? previous.message : createAnswer(layoutRow, answer, message);
      if (local.answers.has(key)) local.messages.set(key, message);
    }
    message ??= createEmptyMessage(key);
    const row: Row = {
      key,
      status,
      message,
      messageId,
      segments,
      id,
      ending,
      error,
      outcome,
      kind: kind || undefined,
    };
    if (previous?.message === message && isDeepEqual(previous, row)) return previous;
    local.rows.set(key, row);
    return row;
  }

  let firstResult: Row[] | undefined;
  let liveLayoutRow: LayoutRow | undefined;
  let liveIndex = 0;
  return (live) => {
    const rows: Row[] = firstResult?.slice() ?? [];
    if (liveLayoutRow) rows[liveIndex] = buildLocalRow(liveLayoutRow, live);
    if (firstResult) return rows;
    let layoutIndex = 0;
    for (let index = start; index <= end; index++) {
      for (
        let next = layoutRows[layoutIndex];
        next && next.before <= index;
        next = layoutRows[++layoutIndex]
      ) {
        if (next.before < index) continue;
        if (next.key === liveKey) [liveLayoutRow, liveIndex] = [next, rows.length];
        rows.push(buildLocalRow(next, next.key === liveKey ? live : capturedAnswers.get(next.key)));
      }
      const row = storedRows[index];
      if (index < end && (row || index === start || storedRows[index - 1])) {
        rows.push(row ?? { key: -1 - index, status: 'gap', message: createEmptyMessage(-1 - index), index });
      }
    }
    firstResult = rows;
    return rows;
  };
}
