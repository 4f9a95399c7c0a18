import assert from 'node:assert/strict';
import { test } from 'node:test';
import { fileURLToPath } from 'node:url';
import { build } from 'esbuild';
import { createCore } from 'turnkeep';
import { lineageOf } from 'turnkeep/lineage';

const { outputFiles } = await build({
  entryPoints: [fileURLToPath(new URL('../../web/hermes/lineage.ts', import.meta.url))],
  bundle: true,
  format: 'esm',
  write: false,
});
globalThis.window = globalThis;
const { patchLineage } = await import(`data:text/javascript,${encodeURIComponent(outputFiles[0].text)}`);
const core = await createCore();
const lineage = lineageOf(core);

const createChildSession = (id, parent, more) => ({
  session_id: id,
  parent_session_id: parent,
  relationship_type: 'child_session',
  ...more,
});

test("classify gives back the caller's own rows", () => {
  const a = { id: 'a', title: 'Hermes WebUI #8', store_title: 'Plan', source: 'old', store_source: 'cli' };
  Object.assign(a, { end_reason: 'compression', ended_at: 100, started_at: 50 });
  const b = { id: 'b', parent_session_id: 'a', started_at: '98', last_activity: 200, model_config: null };
  const empty = { id: 'e', parent_session_id: 'a', started_at: 300, message_count: 0 };
  const stale = { id: 's', parent_session_id: 'a', started_at: 150 };
  const agent = { id: 'k', parent_session_id: 'a', source: 'subagent', title: 'Subagent Session' };
  agent.user_texts = ['', 'Look'];

  const [chat, nested] = lineage.classify([a, b, empty, stale, agent]);
  assert.equal(chat.tip, b);
  assert.deepEqual(chat, {
    root: a,
    tip: b,
    segments: [a, b, empty, stale],
    path: [a, b],
    title: 'Plan',
    source: 'cli',
    parent: null,
  });
  assert.equal(nested.title, 'Look');
  assert.deepEqual(nested.parent, {
    row: a,
    root: a,
    tip: b,
    title: 'Plan',
    source: 'cli',
    crossSource: true,
  });
});

test('columns cross as the store gave them', () => {
  const isContinuation = (parent, row) =>
    lineage.classify([
      { id: 'p', end_reason: 'compression', ...parent },
      { id: 'c', parent_session_id: 'p', ...row },
    ]).length === 1;
  const deep = `${'{"a":'.repeat(12_000)}1${'}'.repeat(12_000)}`;
  const circular = {};
  circular.self = circular;

  for (const model_config of [undefined, null, ' ', {}, { _reset_from: 'other' }, '{"_reset_from":null}']) {
    assert.equal(isContinuation({ ended_at: null }, { model_config }), true);
  }
  for (const model_config of [{ _reset_from: 'p' }, '{', [], 0, false, deep, JSON.parse(deep), circular]) {
    assert.equal(isContinuation({}, { model_config }), false);
  }
  for (const ended_at of ['', 'noon', Number.NaN, 103]) {
    assert.equal(isContinuation({ ended_at }, { started_at: 100 }), false);
  }
  for (const started_at of [undefined, null, ' ', 'soon', 'Infinity', Number.POSITIVE_INFINITY, '97.999']) {
    assert.equal(isContinuation({ ended_at: 100 }, { started_at }), false);
  }
  assert.equal(isContinuation({ ended_at: '100' }, { started_at: ' 98 ' }), true);
  assert.equal(isContinuation({}, { session_source: 'fork' }), false);
});

test('stitch orders the active messages of a path', () => {
  const path = [{ id: 'a' }, { id: 'b' }];
  const second = { session_id: 'a', id: 10, timestamp: 1, active: null };
  const first = { session_id: 'b', id: 9, timestamp: 2, active: 1 };
  const out = [{ session_id: 'a', id: 1, active: 0 }, { session_id: 'child' }];
  assert.deepEqual(lineage.stitch(path, [second, ...out, first]), [first, second]);
  const timed = [2, 1].map((timestamp) => ({ session_id: 'a', timestamp }));
  assert.deepEqual(lineage.stitch(path, timed), timed.toReversed());
});

test('one chain of 10,000 is one conversation and one sidebar row', () => {
  const rows = Array.from({ length: 10_000 }, (_, i) => ({
    id: `s${i}`,
    session_id: `s${i}`,
    parent_session_id: i ? `s${i - 1}` : null,
    end_reason: 'compression',
    pre_compression_snapshot: i < 9999,
  }));
  assert.deepEqual(lineage.classify(rows)[0].path, rows);
  assert.equal(lineage.sidebar(rows).length, 1);
  assert.equal(lineage.resolve(rows, 's0'), rows[9999]);
});

test('a row is never lost for having no links of its own', () => {
  const [plain, byTip, byRoot, unrelated] = ['plain', 'tip', 'root', 'hidden'].map((id) => ({
    session_id: id,
  }));
  const first = createChildSession('j', 'gone', { _parent_lineage_tip_id: 'tip' });
  const second = createChildSession('k', 'gone', { _parent_lineage_root_id: 'root' });
  const shown = [byTip, byRoot, plain, first, second];
  const createParentEntry = (row, childRow) => ({
    row,
    orphan: false,
    chain: null,
    family: { children: [{ row: childRow, via: undefined }], marked: [childRow] },
  });
  for (const references of [undefined, [...shown, unrelated], [unrelated, ...shown.toReversed()]]) {
    assert.deepEqual(lineage.sidebar(shown, { references }), [
      { row: plain },
      createParentEntry(byTip, first),
      createParentEntry(byRoot, second),
    ]);
  }
  assert.equal(lineage.resolve(shown, 'plain'), plain);
  assert.equal(lineage.resolve(shown, 'absent'), undefined);
});

test('a field of the wrong type is refused by name', () => {
  assert.throws(() => lineage.classify([{ id: 7 }]), /sessions\[0\]\.id must be a string/);
});

test("Hermes WebUI's sidebar gets nesting and marks, and its rows are not changed", () => {
  const old = { session_id: 'a', title: 'Before', pre_compression_snapshot: true };
  const tip = { session_id: 'a2', parent_session_id: 'a', _lineage_root_id: 'a' };
  const fork = { session_id: 'f', parent_session_id: 'a2', session_source: 'fork', updated_at: 5 };
  const agent = createChildSession('k', 'a', {
    attention: { kind: 'approval', count: 1 },
    last_message_at: 9,
  });
  const lost = createChildSession('o', 'gone');
  const buried = createChildSession('b', 'z');
  const shown = [old, tip, fork, agent, lost, buried].map(Object.freeze);
  const references = [...shown, { session_id: 'z', archived: true }];
  const page = Object.assign(globalThis, {
    _allSessions: shown,
    _showArchived: false,
    _collapseSessionLineageForSidebar: assert.fail,
    _attachChildSessionsToSidebarRows: assert.fail,
    _renderSidebarRowsFromRawSessions: assert.fail,
    _resolveSessionIdFromSidebarLineage: assert.fail,
    _isSessionEffectivelyStreaming: (row) => row === fork,
    _hasUnreadForSession: (row) => row === agent,
    _sessionDisplayTitle: (row) => row.title,
  });
  patchLineage(core);

  const merged = { ...tip, _lineage_key: 'a', _lineage_collapsed_count: 2, _lineage_segments: [tip, old] };
  const collapsed = page._collapseSessionLineageForSidebar(shown);
  assert.deepEqual(collapsed, [fork, agent, lost, buried, merged]);
  const rows = page._attachChildSessionsToSidebarRows(collapsed, shown, references);
  assert.deepEqual(rows, [
    {
      ...merged,
      _child_sessions: [fork, { ...agent, _parent_segment_id: 'a', _parent_segment_title: 'Before' }],
      _child_session_count: 2,
      _child_session_streaming: true,
      _child_session_has_unread: true,
      _child_session_latest_at: 9,
      _child_session_attention: agent.attention,
    },
    { ...lost, _orphan_child_session: true },
  ]);
  assert.deepEqual(page._renderSidebarRowsFromRawSessions(shown, references), rows);
  page._showArchived = true;
  assert.equal(page._renderSidebarRowsFromRawSessions(shown, references)[2].session_id, 'b');
  assert.deepEqual([' a ', 'k', 'new', null].map(page._resolveSessionIdFromSidebarLineage), [
    'a2',
    'k',
    'new',
    null,
  ]);
});
