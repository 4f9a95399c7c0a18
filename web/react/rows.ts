import { type ComponentType, createElement, memo, type ReactElement } from 'react';
import type { Chat, Message, Row } from 'turnkeep';
import { useChatView } from './view.js';

export interface ChatRowsProps<M = Message> {
  chat: Chat<M> | undefined;
  /** Renders one row. Define it outside any component, since another function remounts every row. */
  component: ComponentType<{ row: Row<M> }>;
}

const isLive = (row: Row<unknown>): boolean => row.status === 'live';

const areRowsEqualButForTokens = (
  previous: readonly Row<unknown>[],
  next: readonly Row<unknown>[],
): boolean =>
  previous.length === next.length &&
  next.every((row, i) => {
    const previousRow = previous[i] as Row<unknown>;
    return row === previousRow || (isLive(row) && isLive(previousRow) && row.key === previousRow.key);
  });

/** One type for every status, so that a row keeps its DOM and state from its first token to its stored copy. */
const RowSlot = memo(function RowSlot({
  chat,
  component,
  row,
}: ChatRowsProps<unknown> & { row: Row<unknown> }) {
  const liveRow = useChatView(isLive(row) ? chat : undefined, ({ rows }) => {
    let index = rows.length - 1;
    while (index >= 0 && rows[index]?.key !== row.key) index--;
    return rows[index];
  });
  return createElement(component, { row: liveRow ?? row });
});

function RowList({ chat, component }: ChatRowsProps<unknown>): ReactElement[] {
  const rows = useChatView(chat, (view) => view.rows, areRowsEqualButForTokens);
  return rows.map((row) => createElement(RowSlot, { key: row.key, chat, component, row }));
}

/** Renders `component` for each row. A token renders the live row, and neither the list nor any other row. */
export const ChatRows = memo(RowList) as <M = Message>(props: ChatRowsProps<M>) => ReactElement;
