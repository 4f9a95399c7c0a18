// Answers the page's file list from the core, and adds what the page's own list cannot show.
import type { Artifact, View } from 'turnkeep';
import { createElement } from '../ui/dom.ts';
import { translate } from '../ui/translations.ts';
import type { Adapter } from './adapter.ts';
import { callPage, getPatcher } from './page.ts';
import type { Pane } from './pane.ts';
import { runWithMessages } from './projection.ts';

const describeArtifact = ({ source, status, outside }: Artifact): string =>
  [source, status !== 'changed' && translate(`${status}File`), outside && translate('outsideWorkspace')]
    .filter(Boolean)
    .join(' · ');

async function scrollToRow(adapter: Adapter, pane: Pane, index: number): Promise<void> {
  if (index < pane.chat.view.history.offset) await callPage('jumpToSessionStart');
  if (pane !== adapter.pane) return;
  const promptPosition = pane.rows.findLastIndex(
    (row) => (row.index ?? Infinity) <= index && row.message.role === 'user',
  );
  requestAnimationFrame(() => callPage('jumpToTurnQuestion', Math.max(promptPosition, 0)));
}

function decorateList(adapter: Adapter, panel: HTMLElement): void {
  const { pane } = adapter;
  const { items, complete } = pane.chat.view.artifacts;
  panel.querySelectorAll<HTMLButtonElement>('.workspace-artifact-item').forEach((button, index) => {
    const item = items[index] as Artifact;
    button.dataset.status = item.status;
    button.disabled = !item.openable;
    const label = translate('showInChat');
    const attributes = { type: 'button', class: 'turnkeep-jump', 'aria-label': `${label}: ${item.path}` };
    const jumpButton = createElement('button', attributes, label);
    jumpButton.onclick = () => scrollToRow(adapter, pane, item.rows.at(-1) ?? 0);
    button.after(jumpButton);
  });
  if (complete || !pane.chat.id) return;
  panel.prepend(
    createElement('div', { class: 'workspace-artifact-empty turnkeep-partial' }, translate('partialList')),
  );
}

function refreshPreview(previousItems: readonly Artifact[], items: readonly Artifact[]): void {
  if (_previewDirty) return;
  const path = _previewCurrentPath.replace(/^\.\//, '');
  const [previous, current] = [previousItems, items].map((list) => list.find((item) => item.path === path));
  if (current?.openable && current.revision !== previous?.revision)
    callPage('openFile', path, { bustCache: true });
}

export function patchArtifacts(adapter: Adapter): void {
  const patcher = getPatcher('artifacts');
  const panel = document.getElementById('workspaceArtifacts');
  let isPanelVisible = false;
  let painted: { pane: Pane; artifacts: View['artifacts'] } | undefined;

  patcher.replace('collectSessionArtifacts', () =>
    adapter.activePane.chat.view.artifacts.items.map((item) => ({
      path: item.path,
      source: describeArtifact(item),
    })),
  );
  patcher.replace('_isOpenPreviewPathMutated', () => false);
  patcher.wrap('renderSessionArtifacts', (original) => () => {
    const { pane } = adapter;
    const { items, complete } = pane.chat.view.artifacts;
    if (!panel || adapter.isShadowed) return;
    if (!panel.hidden) {
      runWithMessages(pane, pane.messages, original);
      decorateList(adapter, panel);
    }
    const counter = document.getElementById('workspaceArtifactsCount');
    if (counter) counter.textContent = `${items.length}${complete || !items.length ? '' : '+'}`;
  });

  if (panel) {
    new IntersectionObserver((entries) => {
      isPanelVisible = !!entries.at(-1)?.isIntersecting;
      adapter.pane.chat.showArtifacts(isPanelVisible);
    }).observe(panel);
  }
  adapter.painters.push(({ artifacts }, pane) => {
    const previous = painted;
    if (previous?.pane === pane && previous.artifacts === artifacts) return;
    painted = { pane, artifacts };
    if (previous?.pane === pane) refreshPreview(previous.artifacts.items, artifacts.items);
    else pane.chat.showArtifacts(isPanelVisible);
    callPage('renderSessionArtifacts');
  });
}
