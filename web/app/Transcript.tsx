import type { JSX } from 'preact';
import { useLayoutEffect, useRef } from 'preact/hooks';
import type { Chat, RewriteResult, Row } from 'turnkeep';
import { ignoreRepeatedClick } from '../ui/clicks.ts';
import { isPromptRow } from '../ui/rewrite-outcome.ts';
import { reportRewrite } from './actions.ts';
import { Blocks } from './Blocks.tsx';
import { endFind } from './find.ts';
import { usePacedRows, useView } from './hooks.ts';

/** A request to scroll to a stored row. An index of Infinity is the end. */
export interface Jump {
  chat: Chat;
  index: number;
}

interface Props {
  chat: Chat;
  readOnly: boolean;
  jump: Jump | undefined;
}

// Up to this many rows are all rendered, so that the browser's Find sees them.
const MAX_FULLY_RENDERED_ROW_COUNT = 100;

export function Transcript({ chat, readOnly, jump }: Props): JSX.Element {
  const rows = usePacedRows(chat);
  const busy = useView(chat, (view) => view.busy);
  const isRewriting = useView(chat, (view) => !!view.rewrite || view.waitReason === 'rewrite');
  const isDisconnected = useView(chat, (view) => !!view.live?.reconnecting);
  const { offset, loaded, loading, error } = useView(chat, (view) => view.history);
  const lastPrompt = rows.findLast(isPromptRow);
  // A jump to a row above the window waits until that row has loaded.
  const readyJump = jump && jump.index >= offset ? jump : undefined;
  const target =
    readyJump &&
    rows.findLast(({ index, message }) => message.role !== 'tool' && Number(index) <= readyJump.index);
  const targetIndex = readyJump?.index === Infinity ? undefined : target?.index;
  const pinnedRows = rows.length <= MAX_FULLY_RENDERED_ROW_COUNT ? rows : rows.slice(-1).concat(target ?? []);

  // The scroller is laid out from the bottom, so it stays at the end as an answer grows.
  const scroller = useRef<HTMLElement>(null);
  const scrollTop = useRef(0);
  const saveScrollTop = (): void => {
    scrollTop.current = scroller.current?.scrollTop ?? 0;
  };
  // Scroll anchoring would keep the top of a block in position, but older rows are inserted inside that block.
  useLayoutEffect(() => void scroller.current?.scrollTo(0, scrollTop.current), [offset]);
  useLayoutEffect(() => void scroller.current?.scrollTo(0, 0), [chat]);
  useLayoutEffect(() => endFind, [chat]);
  useLayoutEffect(() => {
    if (readyJump?.index === Infinity) scroller.current?.scrollTo(0, 0);
    const row = scroller.current?.querySelector<HTMLElement>(`[data-index="${targetIndex}"]`);
    row?.scrollIntoView({ block: 'center' });
    row?.focus({ preventScroll: true, focusVisible: true });
  }, [readyJump, targetIndex]);

  return (
    // biome-ignore lint/a11y/noNoninteractiveTabindex: the keyboard must be able to scroll it.
    <section class="transcript" aria-label="Transcript" tabIndex={0} ref={scroller} onScroll={saveScrollTop}>
      <div class="column">
        {offset > 0 && (
          <button type="button" class="outlined older" aria-busy={loading} onClick={() => chat.load('older')}>
            {loading ? 'Loading…' : `Load older (${offset.toLocaleString('en')} more)`}
          </button>
        )}
        {!rows.length && !error && (chat.id && !loaded ? <p class="empty">Loading…</p> : <Welcome />)}
        <fieldset key={chat} disabled={busy || isRewriting || readOnly}>
          <Blocks chat={chat} rows={rows} pinnedRows={pinnedRows} />
          {lastPrompt?.status === 'stored' && <TurnActions chat={chat} prompt={lastPrompt} />}
        </fieldset>
        {busy && !isDisconnected && <span class="pulse" role="img" aria-label="Answering" />}
        {error && (
          <p class="problem" role="alert">
            Could not load this conversation: {error}{' '}
            <button type="button" class="small outlined" onClick={() => chat.load()}>
              Try again
            </button>
          </p>
        )}
      </div>
    </section>
  );
}

function TurnActions({ chat, prompt: { key, kind } }: { chat: Chat; prompt: Row }): JSX.Element {
  const renderButton = (name: string, beginRewrite: () => Promise<RewriteResult> | false): JSX.Element => {
    const handleClick = (): unknown => {
      const rewrite = beginRewrite();
      return rewrite && reportRewrite(name, rewrite);
    };
    return (
      <button type="button" class="small outlined" onClick={ignoreRepeatedClick(handleClick)}>
        {name}
      </button>
    );
  };
  return (
    <div class="turn-actions">
      {!kind && renderButton('Retry', () => chat.retry(key))}
      {!kind && renderButton('Regenerate', () => chat.regenerate(key))}
      {renderButton('Undo', () => chat.undo(key))}
      {renderButton('Clear', () => confirm('Remove every turn of this conversation?') && chat.clear(key))}
    </div>
  );
}

function Welcome(): JSX.Element {
  return (
    <div class="empty">
      <h2>Every turn is kept</h2>
      <p>Send “slow”, then switch conversations, reload, open a second tab or go offline.</p>
    </div>
  );
}
