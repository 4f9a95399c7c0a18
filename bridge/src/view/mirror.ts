// Applies one conversation's view changes, and builds its immutable view on demand.
import type { PendingRewrite } from '../api/actions.js';
import type { Format } from '../api/format.js';
import type { Answer, Draft, Live, Message, Row, Segment, View, Waiting } from '../api/view.js';
import type { Effect, EventPayload } from '../engine/dispatcher.js';
import type { CoreEffect, EffectSplice, RecordFile } from '../module/schema.js';
import { updateArtifacts } from './artifact-list.js';
import { mergeMessages } from './message-merge.js';
import { createRowBuilder, EMPTY_ANSWER, getLocalId, type Layout, type LocalContent } from './row-builder.js';
import { type LazyRows, type RowBuilder, Snapshot, type StableFields } from './snapshot.js';
import { StoredRows } from './stored-rows.js';

const joinText = (segments: readonly Segment[]): string =>
  segments.reduce((joined, { kind, text }) => (kind === 'text' ? joined + text : joined), '');

const createDraft = (content: { text: string; files: RecordFile[] }, files: Map<string, File>): Draft => ({
  text: content.text,
  files: content.files.flatMap((file) => files.get(file.id) ?? []),
  missing: content.files.flatMap((file) => (files.has(file.id) ? [] : file.name)),
});

const applySplice = <Item>(
  list: readonly Item[],
  { head, tail }: EffectSplice,
  items: readonly Item[],
): Item[] => list.slice(0, head).concat(items, list.slice(list.length - tail));

export class Mirror {
  readonly listeners = new Set<(view: View) => void>();
  /** The mirror that this one was merged into, or itself once the core has evicted the conversation. */
  successor: Mirror | undefined;
  /** The page's handle, cached so that it has one identity. */
  chat: unknown;
  stored = new StoredRows();
  draftFiles: RecordFile[] = [];
  #layout = { start: 0, end: 0, live: 0, rows: [] } as unknown as Layout;
  #local: LocalContent = { prompts: new Map(), messages: new Map(), answers: new Map(), rows: new Map() };
  #artifactIndexes = new Map<string, number>();
  #live: Live | null = null;
  #view: View | undefined;
  #lazyRows: LazyRows | undefined;
  #buildRows: RowBuilder | undefined;
  #fields: StableFields = {
    draft: { text: '', files: [], missing: [] },
    artifacts: { items: [], complete: false },
    queue: [],
    unsent: [],
    interactions: [],
    inputs: [],
    todos: [],
    rewrite: null,
    busy: false,
    waitReason: '',
    history: {
      offset: 0,
      total: 0,
      loaded: false,
      loading: false,
      complete: false,
      error: '',
      workspace: '',
    },
  };

  id: string;
  readonly #format: Format<Message>;

  constructor(id: string, format: Format<Message>) {
    this.id = id;
    this.#format = format;
  }

  get view(): View {
    if (!this.#buildRows) {
      this.#buildRows = createRowBuilder(this.#layout, this.stored.rows, this.#local, this.#format);
      this.stored.isShared = true;
    }
    this.#lazyRows ??= { buildRows: this.#buildRows, rows: undefined };
    this.#view ??= new Snapshot(this.#fields, this.#live, this.#lazyRows) as unknown as View;
    return this.#view;
  }

  /** Returns whether the view changed. */
  applyEffect(effect: CoreEffect, payload: EventPayload, files: Map<string, File>): boolean {
    const fields = this.#fields;
    const { messages } = this.#local;
    switch (effect.type) {
      case 'putRows':
        return this.stored.putRows(effect, payload, this.#format) && this.#invalidateRows();
      case 'rekey': {
        const { index, key } = effect;
        const row = this.stored.rows[index] as Row;
        this.stored.setRow(index, {
          ...row,
          key,
          message: mergeMessages(this.#format, messages.get(key), row.message),
        });
        return this.#invalidateRows();
      }
      case 'content':
        if (effect.prompt) this.#local.prompts.set(effect.key, effect);
        else messages.set(effect.key, payload.message ?? JSON.parse(effect.json));
        return false;
      case 'segments':
        this.#applySegments(effect);
        return true;
      case 'layout':
        this.#applyLayout(effect);
        return this.#invalidateRows();
      case 'draft':
        this.#applyDraft(effect, effect.typed ? (payload.text as string) : effect.text, files);
        break;
      case 'outbox':
        this.#applyOutbox(effect, files);
        break;
      case 'artifacts':
        fields.artifacts = {
          ...fields.artifacts,
          items: updateArtifacts(fields.artifacts.items, this.#artifactIndexes, effect),
        };
        break;
      case 'interactions':
        fields.interactions = effect.items.map(({ json, kind, state, answer }) => ({
          ...JSON.parse(json),
          kind,
          state,
          ...(answer && { answer: JSON.parse(answer) }),
        }));
        break;
      case 'inputs':
        fields.inputs = effect.items.map(({ key, id, text }) => ({ target: key || id, text }));
        break;
      case 'todos':
        fields.todos = JSON.parse(effect.json || '[]');
        break;
      case 'evicted':
        return this.#dropRows();
    }
    this.#view = undefined;
    return true;
  }

  appendToken({ key, index }: Effect<'tokenAppended'>, token: string): void {
    const answer = this.#local.answers.get(key) as Answer;
    const {
      kind,
      text: oldText,
      id,
      name,
      args,
      done,
      failed,
      partial,
      meta,
    } = answer.segments[index] as Segment;
    const newText = oldText + token;
    // Spreading the segment would double the cost of a token.
    const segment = { kind, text: newText, id, name, args, done, failed, partial, meta };
    const lastIndex = answer.segments.length - 1;
    const segments = lastIndex ? answer.segments.slice() : [segment];
    segments[index] = segment;
    let { text } = answer;
    if (kind === 'text') text = index < lastIndex ? joinText(segments) : index ? text + token : newText;
    this.#setAnswer(key, text, segments);
  }

  /** Sets `successor`, and releases the rows, since a handle may refer to this mirror for ever. */
  retire(successor: Mirror): void {
    this.successor = successor;
    this.#dropRows();
  }

  /** Lists the stored messages from the first on, with the turns and tool calls that the server has not stored. */
  listTurnMessages(): Message[] {
    const rows = createRowBuilder(
      { ...this.#layout, start: 0 },
      this.stored.rows,
      this.#local,
      this.#format,
    )(this.#live);
    return rows
      .filter(({ status, id, segments }) => status !== 'gap' && (status !== 'local' || !id || segments))
      .map((row) => row.message);
  }

  #applySegments({ key, from, count, segments: changed }: Effect<'segments'>): void {
    const previous = this.#local.answers.get(key) ?? EMPTY_ANSWER;
    const segments = previous.segments.slice(0, count);
    const replaced = segments.slice(from, from + changed.length);
    changed.forEach((segment, index) => {
      segments[from + index] = segment;
    });
    // A turn can have thousands of segments, so its text is joined again only if an earlier part has changed.
    const isAppended = from >= previous.segments.length;
    const hasSameText = count === previous.segments.length && joinText(replaced) === joinText(changed);
    const text = isAppended
      ? previous.text + joinText(changed)
      : hasSameText
        ? previous.text
        : joinText(segments);
    this.#setAnswer(key, text, segments);
  }

  #applyLayout(layout: Layout): void {
    const fields = this.#fields;
    const { start: offset, total, loaded, loading, complete, error, workspace, olderCursor, live } = layout;
    const { prompts, messages } = this.#local;
    for (const row of layout.rows) {
      const { key } = row;
      const prompt = prompts.get(key);
      const id = getLocalId(row);
      if (prompt && prompt.id !== id) {
        prompt.id = id;
        messages.set(
          key,
          mergeMessages(this.#format, messages.get(key), this.#format.createPrompt({ ...prompt, id })),
        );
      }
    }
    const localKeys = new Set([live, ...layout.rows.map((row) => row.key)]);
    for (const byKey of Object.values(this.#local)) {
      for (const key of byKey.keys()) if (!localKeys.has(key)) byKey.delete(key);
    }
    if (total < this.stored.rows.length) this.stored.rows = this.stored.rows.slice(0, total);
    if (complete !== fields.artifacts.complete) fields.artifacts = { ...fields.artifacts, complete };
    fields.history = {
      offset,
      total,
      loaded,
      loading,
      complete,
      error,
      workspace,
      ...(olderCursor && { olderCursor }),
    };
    fields.rewrite = layout.rewrite.state ? (layout.rewrite as PendingRewrite) : null;
    fields.busy = layout.busy;
    fields.waitReason = layout.waitReason;
    this.#layout = layout;
    this.#live = null;
    const { text, segments } = this.#local.answers.get(live) ?? EMPTY_ANSWER;
    if (live) this.#setAnswer(live, text, segments);
  }

  #applyDraft(effect: Effect<'draft'>, text: string, files: Map<string, File>): void {
    const previous = this.#fields.draft;
    this.draftFiles = applySplice(this.draftFiles, effect.keptFiles, effect.files);
    // While no file is missing, both lists have the same indexes.
    const isAligned = !previous.missing.length;
    const draft = createDraft({ text, files: isAligned ? effect.files : this.draftFiles }, files);
    this.#fields.draft = isAligned
      ? { ...draft, files: applySplice(previous.files, effect.keptFiles, draft.files) }
      : draft;
  }

  #applyOutbox(effect: Effect<'outbox'>, files: Map<string, File>): void {
    for (const list of ['queue', 'unsent'] as const) {
      const items = effect[list].map(
        (item): Waiting => ({
          ...createDraft(item, files),
          id: item.id,
          paused: item.paused,
          options: JSON.parse(item.options || 'null'),
        }),
      );
      const kept = list === 'queue' ? effect.keptQueue : effect.keptUnsent;
      if (items.length || kept.head + kept.tail < this.#fields[list].length)
        this.#fields[list] = applySplice(this.#fields[list], kept, items);
    }
  }

  #setAnswer(key: number, text: string, segments: readonly Segment[]): void {
    const { live, stream, startedAt, reconnecting, streamError } = this.#layout;
    const answer = { text, segments, streamId: stream, startedAt, reconnecting, error: streamError };
    this.#local.answers.set(key, answer);
    if (key === live) this.#live = answer;
    else this.#buildRows = undefined;
    this.#view = this.#lazyRows = undefined;
  }

  #dropRows(): true {
    this.stored = new StoredRows();
    this.#artifactIndexes.clear();
    this.#fields.artifacts = { items: [], complete: false };
    return this.#invalidateRows();
  }

  #invalidateRows(): true {
    this.#view = this.#lazyRows = this.#buildRows = undefined;
    return true;
  }
}
