import type { Core } from 'turnkeep';
import { type Lineage, type ListedSession, lineageOf } from 'turnkeep/lineage';
import { callPage, getPatcher } from './page.ts';

/** A row of the page's session list. One that needs more fields for the sidebar is copied first. */
interface Session extends ListedSession {
  attention?: { kind?: unknown; count?: unknown } | null;
  [field: string]: unknown;
}

interface Entry {
  row: Session;
  chain?: { key: string; segments: Session[] } | null;
}

function copySession({ row, chain }: Entry): Session {
  if (!chain) return { ...row };
  const { key, segments } = chain;
  return {
    ...row,
    _lineage_key: key,
    _lineage_collapsed_count: segments.length,
    _lineage_segments: segments,
  };
}

const describeChild = ({ row, via }: { row: Session; via: Session | undefined }): Session =>
  via
    ? {
        ...row,
        _parent_segment_id: via.session_id,
        _parent_segment_title: callPage('_sessionDisplayTitle', via),
      }
    : row;

const getMarks = (row: Session): Parameters<Lineage['lift']>[0][number][number] => ({
  streaming: callPage('_isSessionEffectivelyStreaming', row),
  unread: callPage('_hasUnreadForSession', row),
  activeAt: Number(row.last_message_at ?? row.updated_at ?? row.created_at),
  attentionKind: String(row.attention?.kind || ''),
  attentionCount: Number(row.attention?.count),
});

function buildSidebarRows(lineage: Lineage, sessions: Session[], references: Session[]): Session[] {
  const heads: [head: Session, marked: Session[]][] = [];
  const rows = lineage.sidebar(sessions, { references, showArchived: _showArchived }).map((entry) => {
    const { orphan, chain, family } = entry;
    if (!orphan && !chain && !family) return entry.row;
    const copy = copySession(entry);
    if (orphan) copy._orphan_child_session = true;
    if (family) heads.push([copy, family.marked]);
    if (family?.children.length) {
      copy._child_sessions = family.children.map(describeChild);
      copy._child_session_count = family.children.length;
    }
    return copy;
  });
  lineage.lift(heads.map(([, marked]) => marked.map(getMarks))).forEach((lifted, i) => {
    const [head, marked] = heads[i];
    if (lifted.streaming) head._child_session_streaming = true;
    if (lifted.unread) head._child_session_has_unread = true;
    if (lifted.latestAt) head._child_session_latest_at = lifted.latestAt;
    if (lifted.attention >= 0) head._child_session_attention = { ...marked[lifted.attention].attention };
  });
  return rows;
}

/** Has the core collapse, nest and resolve the page's sessions. */
export function patchLineage(core: Core): void {
  const lineage = lineageOf(core);
  const arrangeSessions = (sessions?: Session[], references?: Session[]): Session[] =>
    buildSidebarRows(lineage, sessions ?? [], references ?? []);

  const patcher = getPatcher('lineage');
  patcher.replace('_collapseSessionLineageForSidebar', (sessions?: Session[]) =>
    lineage
      .sidebar(sessions ?? [], { flat: true })
      .map((entry) => (entry.chain ? copySession(entry) : entry.row)),
  );
  // The core collapses as it nests, so it needs no collapsed rows, and their caller can skip that step.
  patcher.replace('_attachChildSessionsToSidebarRows', (_collapsed, sessions, references) =>
    arrangeSessions(sessions, references),
  );
  patcher.replace('_renderSidebarRowsFromRawSessions', arrangeSessions);
  patcher.replace('_resolveSessionIdFromSidebarLineage', (requestedId: unknown) => {
    const id = String(requestedId || '').trim();
    return lineage.resolve(_allSessions as Session[], id)?.session_id ?? (id || null);
  });
}
