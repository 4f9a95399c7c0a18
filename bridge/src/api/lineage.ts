// The public types of `turnkeep/lineage`.
import type { LineageMarkerSummary, LineageMarkers } from '../module/schema.js';

type Time = number | string | null;
type Text = string | null;

/** A raw row of an agent's session store. Any column may be missing. */
export interface StoredSession {
  id?: Text;
  parent_session_id?: Text;
  source?: Text;
  session_source?: Text;
  title?: Text;
  end_reason?: Text;
  started_at?: Time;
  ended_at?: Time;
  last_activity?: Time;
  message_count?: number | null;
  /** An object, or JSON text. */
  model_config?: unknown;
  /** The agent store's title and source, where `title` and `source` are the host's own copy. */
  store_title?: Text;
  store_source?: Text;
  /** The first user messages, to name a subagent's session. */
  user_texts?: string[];
}

export interface StoredMessage {
  session_id?: Text;
  id?: number | string | null;
  timestamp?: Time;
  active?: number | boolean | null;
}

/** A row that the server has classified, as in Hermes WebUI's session list. */
export interface ListedSession {
  session_id?: Text;
  parent_session_id?: Text;
  relationship_type?: Text;
  session_source?: Text;
  raw_source?: Text;
  source_tag?: Text;
  source?: Text;
  lineage_root_id?: Text;
  _lineage_root_id?: Text;
  _lineage_tip_id?: Text;
  _parent_lineage_root_id?: Text;
  _parent_lineage_tip_id?: Text;
  _compression_segment_count?: number | null;
  _cross_surface_child_session?: boolean | null;
  pre_compression_snapshot?: boolean | null;
  is_cli_session?: boolean | null;
  pinned?: boolean | null;
  archived?: boolean | null;
  last_message_at?: Time;
  updated_at?: Time;
  created_at?: Time;
}

export interface StoredConversation<Row> {
  root: Row;
  tip: Row;
  segments: Row[];
  /** The segments from root to tip, which make the transcript. */
  path: Row[];
  title: string;
  source: string;
  parent: { row: Row; root: Row; tip: Row; title: string; source: string; crossSource: boolean } | null;
}

export interface SidebarEntry<Row> {
  row: Row;
  /** A child that is shown at the top because its parent is not. */
  orphan?: boolean;
  chain?: { key: string; segments: Row[] } | null;
  /** `via` is the segment or nested row that a child came from. `marked` is the rows to give to `lift`. */
  family?: { children: { row: Row; via: Row | undefined }[]; marked: Row[] } | null;
}

export interface SidebarOptions<Row> {
  /** Rows that only link others. Any that are also among the shown rows are ignored. */
  references?: readonly Row[];
  showArchived?: boolean;
  /** Collapse continuations and nest nothing. */
  flat?: boolean;
}

export interface Lineage {
  /** Groups raw rows into conversations. Include archived and hidden rows: they still link a chain. */
  classify<Row extends StoredSession>(rows: readonly Row[]): StoredConversation<Row>[];
  /** One transcript from the messages of a conversation's `path`. */
  stitch<Message extends StoredMessage>(
    path: readonly StoredSession[],
    messages: readonly Message[],
  ): Message[];
  /** One entry for each conversation at the top of a sidebar, unsorted. */
  sidebar<Row extends ListedSession>(
    rows: readonly Row[],
    options?: SidebarOptions<Row>,
  ): SidebarEntry<Row>[];
  /** Aggregates each family's marks. `attention` is the index of its most urgent member, or -1. */
  lift(families: LineageMarkers[][]): LineageMarkerSummary[];
  /** The visible row of the conversation that has this id, as any of its segments. */
  resolve<Row extends ListedSession>(rows: readonly Row[], id: string): Row | undefined;
}
