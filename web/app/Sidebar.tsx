import type { ComponentChildren, JSX } from 'preact';
import { useLayoutEffect, useMemo, useRef, useState } from 'preact/hooks';
import type { Core } from 'turnkeep';
import { lineageOf } from 'turnkeep/lineage';
import { createStatusButton } from '../ui/status.ts';
import type { Connection } from '../wire/index.ts';
import { deleteConversation, reportFailure, signOut } from './actions.ts';
import { focusComposer } from './focus.ts';
import { useStore } from './hooks.ts';
import { getSessionUrl, navigateTo } from './route.ts';
import { type SessionSummary, sessionList } from './sessions.ts';

function openConversation(id?: string): void {
  document.getElementById('sidebar')?.hidePopover();
  navigateTo(id);
}

function openNewChat(): void {
  openConversation();
  focusComposer();
}

/** Unlike `session_id`, this stays the same when the conversation is compressed. */
const getRootId = (row: SessionSummary): string => row._lineage_root_id || row.session_id;

function getBadgeText(row: SessionSummary): string | undefined {
  if (row.relationship_type === 'child_session') return 'subagent';
  if (row.session_source === 'fork') return 'fork';
  return row._compression_segment_count ? `${row._compression_segment_count} parts` : undefined;
}

interface SidebarItemProps {
  core: Core;
  row: SessionSummary;
  openSession: SessionSummary | undefined;
  children?: ComponentChildren;
}

function SidebarItem({ core, row, openSession, children }: SidebarItemProps): JSX.Element {
  const { session_id: id, title } = row;
  const handleLinkClick = (click: MouseEvent): void => {
    if (click.ctrlKey || click.metaKey || click.shiftKey) return;
    click.preventDefault();
    openConversation(id);
  };
  const confirmDelete = (): unknown =>
    confirm(`Delete “${title}”?`) && reportFailure('Delete', deleteConversation(core.chat(id)));
  return (
    <li>
      <div class="item">
        <a
          href={getSessionUrl(id)}
          aria-current={id === openSession?.session_id ? 'page' : undefined}
          onClick={handleLinkClick}
        >
          <span class="name">{title}</span>
          {row.attention && <span class="badge warn">needs you</span>}
          {row.is_streaming && <span class="pulse" role="img" aria-label="Answering" />}
          {getBadgeText(row) && <span class="badge">{getBadgeText(row)}</span>}
        </a>
        <button type="button" class="small" aria-label={`Delete ${title}`} onClick={confirmDelete}>
          ×
        </button>
      </div>
      {children && <ul>{children}</ul>}
    </li>
  );
}

/** At phone width it is a popover, and otherwise a column. */
export function Sidebar({
  core,
  connection,
  openSession,
}: {
  core: Core;
  connection: Connection;
  openSession: SessionSummary | undefined;
}): JSX.Element {
  const { sessions, sidebar_reference_sessions: references } = useStore(sessionList);
  // While the pointer is over the list, its rows keep their order: a click must reach the row that it was aimed at.
  const [frozenTimes, setFrozenTimes] = useState<Map<string, number>>();
  const entries = useMemo(() => {
    const getSortTime = (row: SessionSummary): number =>
      frozenTimes ? (frozenTimes.get(getRootId(row)) ?? 0) : row.last_message_at;
    return lineageOf(core)
      .sidebar(sessions, { references })
      .sort((a, b) => getSortTime(b.row) - getSortTime(a.row));
  }, [core, sessions, references, frozenTimes]);
  const freezeOrder = (): void =>
    setFrozenTimes(new Map(entries.map(({ row }) => [getRootId(row), row.last_message_at])));
  const statusContainer = useRef<HTMLSpanElement>(null);
  useLayoutEffect(
    () => statusContainer.current?.replaceChildren(createStatusButton(core, connection)),
    [core, connection],
  );
  const confirmSignOut = (): unknown =>
    confirm('Sign out, and delete the drafts kept in this browser?') &&
    reportFailure('Signing out', signOut(core));

  return (
    <nav id="sidebar" popover="auto" aria-label="Conversations">
      <div class="brand">
        <strong>Turnkeep</strong>
        <button type="button" class="outlined" onClick={openNewChat}>
          New chat
        </button>
      </div>
      <ul class="conversations" onPointerEnter={freezeOrder} onPointerLeave={() => setFrozenTimes(undefined)}>
        {entries.map(({ row, family }) => (
          <SidebarItem key={row.session_id} core={core} row={row} openSession={openSession}>
            {family?.children.map((child) => (
              <SidebarItem key={child.row.session_id} core={core} row={child.row} openSession={openSession} />
            ))}
          </SidebarItem>
        ))}
      </ul>
      <div class="account">
        <span ref={statusContainer} />
        <button type="button" class="small" onClick={confirmSignOut}>
          Sign out
        </button>
      </div>
    </nav>
  );
}
