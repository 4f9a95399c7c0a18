import type { Live, Row, View } from '../api/view.js';

/** The fields of a view that a token does not change. */
export type StableFields = { -readonly [Field in Exclude<keyof View, 'rows' | 'live'>]: View[Field] };

export type RowBuilder = (live: Live | null) => Row[];

/** Shared by consecutive views that have the same rows. */
export interface LazyRows {
  buildRows: RowBuilder;
  rows: Row[] | undefined;
}

/** An immutable view whose rows are built on first access. */
export class Snapshot {
  #lazyRows: LazyRows;
  declare live: Live | null;

  constructor(fields: StableFields, live: Live | null, lazyRows: LazyRows) {
    // This runs for every token, and assigning each field is faster than `Object.assign`.
    const view = this as unknown as StableFields;
    this.live = live;
    view.draft = fields.draft;
    view.artifacts = fields.artifacts;
    view.queue = fields.queue;
    view.unsent = fields.unsent;
    view.interactions = fields.interactions;
    view.inputs = fields.inputs;
    view.todos = fields.todos;
    view.rewrite = fields.rewrite;
    view.busy = fields.busy;
    view.waitReason = fields.waitReason;
    view.history = fields.history;
    this.#lazyRows = lazyRows;
  }

  get rows(): Row[] {
    this.#lazyRows.rows ??= this.#lazyRows.buildRows(this.live);
    return this.#lazyRows.rows;
  }
}
