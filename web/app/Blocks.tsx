// Rows are rendered in blocks, and only near the viewport, so that 10,000 cost about as much as 100.
import type { JSX } from 'preact';
import { memo } from 'preact/compat';
import { useLayoutEffect, useRef, useState } from 'preact/hooks';
import type { Chat, Row } from 'turnkeep';
import { useRevealForFind } from './find.ts';
import { MessageRow } from './MessageRow.tsx';

// Large blocks contain small ones, which keeps the number of placeholder elements low.
const LARGE_BLOCK_ROW_COUNT = 400;
const SMALL_BLOCK_ROW_COUNT = 20;
const ESTIMATED_ROW_HEIGHT_PX = 56;

/** Splits by stored index, so that loading older rows moves no boundary. A tool result stays with its call. */
function splitIntoBlocks(rows: readonly Row[], size: number): { key: number; rows: Row[] }[] {
  const blocks: { key: number; rows: Row[] }[] = [];
  for (const row of rows) {
    const last = blocks.at(-1);
    const key = Math.floor((row.index ?? 0) / size);
    if (last && (key <= last.key || row.message.role === 'tool')) last.rows.push(row);
    else blocks.push({ key, rows: [row] });
  }
  return blocks;
}

const areRowsIdentical = (a: readonly Row[], b: readonly Row[]): boolean =>
  a.length === b.length && a.every((row, i) => row === b[i]);

/** A row that has not changed keeps its identity, so a token renders only the live row. */
const MemoizedRow = memo(MessageRow, (a, b) => a.row === b.row && areRowsIdentical(a.results, b.results));

function groupToolResults(rows: readonly Row[]): { row: Row; results: Row[] }[] {
  const groups: { row: Row; results: Row[] }[] = [];
  for (const row of rows) {
    const last = groups.at(-1);
    if (row.message.role === 'tool' && last?.row.message.tool_calls) last.results.push(row);
    else groups.push({ row, results: [] });
  }
  return groups;
}

interface Props {
  chat: Chat;
  rows: readonly Row[];
  /** The rows that are rendered even when they are far from the viewport. */
  pinnedRows: readonly Row[];
  size?: number;
}

function hasSelectedText(block: HTMLElement): boolean {
  const selection = getSelection();
  return !!selection && !selection.isCollapsed && selection.containsNode(block, true);
}

function LazyBlock({ chat, rows, pinnedRows, size }: Props): JSX.Element {
  const element = useRef<HTMLDivElement>(null);
  // The height that replaces the rows while the block is far from the viewport.
  const [placeholderHeightPx, setPlaceholderHeightPx] = useState<number | undefined>(
    rows.length * ESTIMATED_ROW_HEIGHT_PX,
  );
  useLayoutEffect(() => {
    const block = element.current as HTMLElement;
    const observer = new IntersectionObserver(
      (entries) => {
        const { isIntersecting, boundingClientRect } = entries.at(-1) as IntersectionObserverEntry;
        // Removing the rows would take them out of the user's selection.
        if (!isIntersecting && hasSelectedText(block)) return;
        setPlaceholderHeightPx(isIntersecting ? undefined : boundingClientRect.height);
      },
      { root: block.closest('.transcript'), rootMargin: '100% 0px' },
    );
    observer.observe(block);
    return () => observer.disconnect();
  }, []);

  const isRevealed = useRevealForFind();

  if (!pinnedRows.length && !isRevealed && placeholderHeightPx !== undefined)
    return <div ref={element} style={{ height: `${placeholderHeightPx}px` }} />;
  return (
    <div ref={element}>
      {size === SMALL_BLOCK_ROW_COUNT ? (
        groupToolResults(rows).map((group) => <MemoizedRow key={group.row.key} chat={chat} {...group} />)
      ) : (
        <Blocks chat={chat} rows={rows} pinnedRows={pinnedRows} size={SMALL_BLOCK_ROW_COUNT} />
      )}
    </div>
  );
}

const Block = memo(
  LazyBlock,
  (a, b) => areRowsIdentical(a.pinnedRows, b.pinnedRows) && areRowsIdentical(a.rows, b.rows),
);

export function Blocks({ chat, rows, pinnedRows, size = LARGE_BLOCK_ROW_COUNT }: Props): JSX.Element {
  return (
    <>
      {splitIntoBlocks(rows, size).map(({ key, rows: blockRows }) => (
        <Block
          key={key}
          chat={chat}
          rows={blockRows}
          pinnedRows={pinnedRows.filter((row) => blockRows.includes(row))}
          size={size}
        />
      ))}
    </>
  );
}
