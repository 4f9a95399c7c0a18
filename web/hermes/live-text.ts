// At each paint the page removes the running answer and inserts it again, so the browser lays out all of it.
// While only its last text grows, this leaves it in the document, and the page's parser appends to it.
import { callPage, getPatcher } from './page.ts';

interface SceneRow {
  role?: string;
  local_id?: string;
  status?: string;
}

/** Identifies all that a render shows but the last row's text. Empty if that row is not text. */
function getStructureKey(streamId: string, rows: SceneRow[]): string {
  const last = rows.at(-1);
  if (last?.role !== 'prose') return '';
  return JSON.stringify([
    streamId,
    callPage('chatActivityMode'),
    rows.slice(0, -1),
    last.local_id,
    last.status,
  ]);
}

export function patchLiveText(): void {
  let rendered: { structureKey: string; lastNode: Element | undefined } | undefined;
  getPatcher('transcript').wrap('renderLiveAnchorActivityScene', (original) => (streamId, scene, options) => {
    const rows: SceneRow[] = callPage('_anchorSceneRowsForRendering', scene, { settled: false });
    const structureKey = getStructureKey(streamId, rows);
    const turn = document.getElementById('liveAssistantTurn');
    const lastNode = structureKey && structureKey === rendered?.structureKey ? rendered.lastNode : undefined;
    // A render also hides the page's other copy of the text. The page gives a new node if it had to parse again.
    if (
      lastNode &&
      turn?.contains(lastNode) &&
      !turn.querySelector('[data-live-assistant]:not([hidden])') &&
      callPage('_anchorSceneNodeForRow', rows.at(-1), { live: true, settled: false }) === lastNode
    )
      return true;
    const isRendered = original(streamId, scene, options);
    const textNodes = document.querySelectorAll(
      '#liveAssistantTurn .tool-worklog-group [data-anchor-scene-prose]',
    );
    rendered = isRendered ? { structureKey, lastNode: [...textNodes].at(-1) } : undefined;
    return isRendered;
  });
}
