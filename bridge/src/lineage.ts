// The entry `turnkeep/lineage`: has the core classify lists of sessions.
import type { Core } from './api/core.js';
import type { Lineage, ListedSession, SidebarEntry, SidebarOptions, StoredSession } from './api/lineage.js';
import { getInternals } from './handles/internals.js';
import { marshalListedSessions, marshalStoredSession, parseNumber } from './marshal/session.js';
import type { CoreEffect, CoreEvent, LineageEntry } from './module/schema.js';

export type * from './api/lineage.js';

const selectRows = <Row>(rows: readonly Row[], indexes: number[]): Row[] =>
  indexes.map((i) => rows[i] as Row);

const selectChainEnds = <Row>(
  rows: readonly Row[],
  chain: { root: number; tip: number },
): { root: Row; tip: Row } => ({
  root: rows[chain.root] as Row,
  tip: rows[chain.tip] as Row,
});

/** Replaces an entry's indexes by the caller's rows. */
function resolveEntry<Row>(
  { row, orphan, chain, family }: LineageEntry,
  rows: readonly Row[],
  ids: string[],
): SidebarEntry<Row> {
  return {
    row: rows[row] as Row,
    orphan,
    chain: chain && { key: ids[chain.key] as string, segments: selectRows(rows, chain.segments) },
    family: family && {
      // Reading a negative index is a slow property lookup.
      children: family.children.map(({ row, via }) => ({
        row: rows[row] as Row,
        via: via < 0 ? undefined : rows[via],
      })),
      marked: selectRows(rows, family.marked),
    },
  };
}

export function lineageOf(core: Core): Lineage {
  const { engine } = getInternals(core);
  const queryCore = <Type>(event: CoreEvent) =>
    engine.queryModule(event)[0] as Extract<CoreEffect, { type: Type }>;
  return {
    classify: <Row extends StoredSession>(rows: readonly Row[]) =>
      queryCore<'classified'>({
        type: 'classify',
        sessions: rows.map(marshalStoredSession),
      }).conversations.map((conversation) => ({
        ...conversation,
        ...selectChainEnds(rows, conversation),
        segments: selectRows(rows, conversation.segments),
        path: selectRows(rows, conversation.path),
        parent: conversation.parent && {
          ...conversation.parent,
          ...selectChainEnds(rows, conversation.parent),
          row: rows[conversation.parent.row] as Row,
        },
      })),

    stitch: (path, messages) =>
      selectRows(
        messages,
        queryCore<'stitched'>({
          type: 'stitch',
          path: path.map((row) => `${row.id ?? ''}`),
          messages: messages.map((row) => ({
            sessionId: row.session_id,
            id: parseNumber(row.id),
            timestamp: parseNumber(row.timestamp),
            inactive: !(row.active ?? true),
          })),
        }).rows,
      ),

    sidebar<Row extends ListedSession>(shown: readonly Row[], options: SidebarOptions<Row> = {}) {
      // References tend to repeat the shown rows in order. The core ignores any repeat that this misses.
      let shownIndex = 0;
      const hidden = options.references?.filter((row) => row !== shown[shownIndex] || !++shownIndex) ?? [];
      const { ids, rows, traits, linkedRows, unlinkedRows } = marshalListedSessions(
        shown.concat(hidden),
        shown.length,
      );
      const { entries } = queryCore<'sidebarBuilt'>({
        ...options,
        type: 'sidebar',
        rows,
        traits,
        hidden: linkedRows.length + unlinkedRows.length - shown.length,
      });
      const sidebarEntries: SidebarEntry<Row>[] = unlinkedRows.map((row) => ({ row }));
      for (const entry of entries) sidebarEntries.push(resolveEntry(entry, linkedRows, ids));
      return sidebarEntries;
    },

    lift: (families) => queryCore<'markersAggregated'>({ type: 'aggregateMarkers', families }).families,

    resolve(sessions, requestedId) {
      const { id, rows, traits, linkedRows } = marshalListedSessions(sessions, 0, requestedId);
      return linkedRows[queryCore<'resolved'>({ type: 'resolve', rows, traits, id }).row];
    },
  };
}
