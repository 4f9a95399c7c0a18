// Stock Hermes WebUI's functions against the core, both inside the stock page.
import { patchLineage } from '../web/hermes/lineage.ts';
import { appendRows, connectIdleBackend, createId, loadHistory, startTurn } from './features.mjs';
import {
  cloneThroughJson,
  createSessions,
  createTokens,
  createTranscript,
  createWriteRows,
} from './inputs.mjs';
import {
  assertSameResult,
  measureDuration,
  measureMedians,
  waitForNextTask,
  waitForWrites,
} from './measure.mjs';

const getSortedPaths = (items) => items.map(({ path }) => path).sort();

export async function measureArtifacts(createCore) {
  const core = await createCore({ storage: false });
  connectIdleBackend(core);
  const figures = [];
  const measureStockScan = () => measureDuration(collectSessionArtifacts);
  const assertSameFiles = (chat) =>
    assertSameResult(
      getSortedPaths(chat.view.artifacts.items),
      getSortedPaths(collectSessionArtifacts()),
      'the files',
    );
  for (const shape of ['mixed', 'prose', 'tool-heavy', 'non-Latin']) {
    S.messages = createTranscript(shape, 10_000);
    const measureColdLoad = async () => {
      const { chat, total } = await loadHistory(core, S.messages);
      assertSameFiles(chat);
      chat.delete();
      return total;
    };
    const [turnkeep, peer] = await measureMedians([measureColdLoad, measureStockScan]);
    const work = `Artifacts from cold, 10,000 rows, ${shape}`;
    figures.push({
      work,
      peerName: 'collectSessionArtifacts',
      peer,
      turnkeep,
      ratio: shape === 'prose' ? 2 : 1,
    });
  }

  S.messages = createTranscript('mixed', 10_000);

  const { chat } = await loadHistory(core, S.messages);
  // A page's clock ticks every 0.1 ms, so one sample is many rows.
  const measureAppend = () => {
    const rows = cloneThroughJson(
      Array.from({ length: 50 }, (_, i) => createWriteRows(createId(), `src/part-${i}.js`)).flat(),
    );
    S.messages.push(...rows);
    const appendRow = (row) => {
      appendRows(chat, [row]);
      return chat.view.artifacts.items;
    };
    return measureDuration(() => rows.map(appendRow)) / rows.length;
  };
  const [turnkeep, peer] = await measureMedians([measureAppend, measureStockScan]);
  assertSameFiles(chat);
  const work = 'Artifacts after one new row, 10,000 rows';
  return [{ work, peerName: 'collectSessionArtifacts', peer, turnkeep, ratio: 100 }, ...figures];
}

export async function measureLineage(createCore) {
  const stock = {
    _collapseSessionLineageForSidebar,
    _attachChildSessionsToSidebarRows,
    _renderSidebarRowsFromRawSessions,
  };
  patchLineage(await createCore({ storage: false }));
  const patched = Object.fromEntries(Object.keys(stock).map((name) => [name, window[name]]));
  const summarizeRows = (rows) =>
    rows
      .map((row) => [
        row.session_id,
        row._lineage_collapsed_count,
        row._child_sessions?.map((child) => child.session_id).sort(),
      ])
      .sort();
  const figures = [];
  for (const linkedFraction of [0.2, 0.8]) {
    const list = createSessions(5000, linkedFraction);
    const buildSidebar = (side) => {
      Object.assign(window, side);
      return window._renderSidebarRowsFromRawSessions(list, list);
    };
    assertSameResult(summarizeRows(buildSidebar(patched)), summarizeRows(buildSidebar(stock)), 'the sidebar');
    const sides = [patched, stock].map((side) => () => measureDuration(() => buildSidebar(side)));
    const [turnkeep, peer] = await measureMedians(sides, { rounds: 31, warmUpRounds: 10 });
    const work = `Sidebar lineage, 5,000 sessions, ${linkedFraction * 100}% of conversations linked`;
    figures.push({
      work,
      peerName: 'stock collapse and attach',
      peer,
      turnkeep,
      ratio: linkedFraction > 0.5 ? 1.5 : 2,
    });
  }
  return figures;
}

/** Eight live conversations on each side. The caller times `saveRepeatedly`, because part of a write comes in later tasks. */
export async function createRecoveryBenchmark(createCore) {
  const profile = createId();
  const core = await createCore({ profile });
  const messages = createTranscript('prose', 24);
  const [initialText, addedText] = [createTokens(2000).join(''), createTokens(20).join('')];
  const live = [];
  for (let i = 0; i < 8; i++) {
    const { chat } = await loadHistory(core, messages);
    const stream = startTurn(chat);
    stream.push({ type: 'token', text: initialText });
    live.push({ chat, stream, text: initialText });
  }
  const sides = {
    turnkeep({ stream }) {
      stream.push({ type: 'token', text: addedText });
      dispatchEvent(new Event('visibilitychange'));
    },
    peer(turn) {
      turn.text += addedText;
      const answer = { role: 'assistant', content: turn.text, _live: true };
      saveInflightState(turn.chat.id, {
        streamId: 'r',
        messages: [...messages, answer],
        lastAssistantText: turn.text,
      });
    },
  };
  return {
    async saveRepeatedly(side, saveCount) {
      for (let i = 0; i < saveCount; i++) {
        sides[side](live[i % live.length]);
        await scheduler.yield();
      }
      if (side === 'turnkeep') await waitForWrites();
    },
    async measureWrittenBytes() {
      const { put } = IDBObjectStore.prototype;
      let turnkeep = 0;
      IDBObjectStore.prototype.put = function (value, key) {
        turnkeep += JSON.stringify([value, key]).length;
        return put.call(this, value, key);
      };
      sides.turnkeep(live[0]);
      sides.peer(live[0]);
      await waitForNextTask();
      IDBObjectStore.prototype.put = put;
      await core.close();
      const restored = await createCore({ profile });
      for (const { chat } of live) {
        assertSameResult(
          restored.chat(chat.id).view.live.text,
          loadInflightState(chat.id, 'r').lastAssistantText,
          'a saved answer',
        );
      }
      return { turnkeep, peer: localStorage.getItem(INFLIGHT_STATE_KEY).length };
    },
  };
}
