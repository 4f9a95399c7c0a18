import type { PageEvents } from './probe.ts';

export const controlSelector =
  'button, input, select, textarea, a[href], summary, [role="button"], [contenteditable="true"]';

/** Each visible element that a region's selector matches becomes one line of that region. */
export const regionSelectors = {
  title: '#appTitlebarTitle, #appTitlebarSub',
  rows: '#emptyState, #msgInner > :not(:has(.assistant-turn-blocks)), .assistant-turn-blocks > *, #liveCompressionCards > *, #liveToolCards > *',
  runStatus: '#liveRunStatus',
  composer: '#msg',
  tray: '#attachTray > *',
  quotes: '#composerSelectionChips > *',
  footer: '.composer-left, .composer-right',
  queue: '#queueCard.visible #queueChips > *, #queuePill',
  cards: '#approvalCard.visible, #clarifyCard.visible, #handoffHintContainer > *',
  banners:
    '.update-banner, #reconnectBanner, #offlineBanner, #agentHealthBanner, #bgErrorBanner, .turnkeep-notice',
  unsent: '.turnkeep-unsent li',
  dialog: '#appDialog',
  sidebar: '#sessionList .session-item, #sessionList .session-select-bar, #batchActionBar',
  panels: '#composerTerminalPanel .composer-terminal-header, #composerTerminalDock, #outlinePanelWrapper',
  files: 'html[data-workspace-panel="open"] :is(#fileTree > *, #previewArea, #workspaceTodosPanel)',
  artifacts: 'html[data-workspace-panel="open"] #workspaceArtifacts > *',
};

export type Region = keyof typeof regionSelectors;

export interface Screen extends PageEvents {
  regions: Record<Region, string[]>;
  /** The conversation in the address bar, or `''`. */
  conversationId: string;
  /** The conversations that have a row in the sidebar. */
  listedIds: string[];
  /** The number of user and assistant rows that the page holds. */
  loadedRowCount: number;
  isBusy: boolean;
  hasBackgroundTask: boolean;
  /** The transcript's text, collapsed parts included. */
  transcriptText: string;
  /** Those of `ScreenQuery.triggers` that match a visible, enabled element. */
  availableTriggers: string[];
}

export interface ScreenQuery {
  regionSelectors: Record<Region, string>;
  controlSelector: string;

  triggers: string[];
  idleTimeoutMs: number;
}

declare const S: { busy: boolean; messages: { role: string }[] };

/**
 * Runs inside a page: waits until it is idle, then describes it. A control is written as `[label]`, and an
 * element that Turnkeep adds as `{class: text}`.
 */
export async function readScreen(query: ScreenQuery): Promise<Screen> {
  await differentialProbe.waitUntilIdle(query.idleTimeoutMs);
  const { events } = differentialProbe;
  const conversationId = /\/session\/([^/?#]+)/.exec(location.pathname)?.[1] ?? '';

  const stateClasses = ['active', 'is-streaming', 'is-unread', 'open', 'collapsed'];

  // A sidebar row shows either its age or its menu button, depending on the pointer.
  const skippedSelector =
    'select, input[type="file"], .sr-only, .session-swipe-affordance, .session-time, .session-actions';

  const isVisible = (element: Element): boolean =>
    element.checkVisibility({ visibilityProperty: true }) ||
    (getComputedStyle(element).display === 'contents' && isVisible(element.parentElement as Element));
  const findVisible = (selector: string): Element[] =>
    [...document.querySelectorAll(selector)].filter(isVisible);

  function describeNode(node: Node): string {
    if (node instanceof Text) return node.data;
    if (!(node instanceof HTMLElement) || !isVisible(node)) return '';
    if (node.matches(skippedSelector)) return '';
    if (node instanceof HTMLImageElement) return ` <image ${node.alt}> `;
    if (node instanceof HTMLTextAreaElement || node instanceof HTMLInputElement) {
      const value = node.type === 'checkbox' ? (node as HTMLInputElement).checked : node.value;
      return ` [${JSON.stringify(value)} ${node.placeholder}${node.disabled ? ' disabled' : ''}] `;
    }
    const content = [...node.childNodes].map(describeNode).join('');
    const addedClass = [...node.classList].find((name) => name.startsWith('turnkeep-'));
    if (addedClass)
      return ` {${addedClass}: ${node.matches('button') ? `[${content.trim()}]` : content.trim()}} `;

    const states = stateClasses.filter((name) => node.classList.contains(name)).map((name) => ` (${name}) `);
    if (!node.matches(query.controlSelector)) return ` ${states.join('')}${content} `;
    const label = node.dataset.action ?? (content.trim() || node.title || node.ariaLabel || node.id);
    const expansion = node.ariaExpanded === 'true' ? ' expanded' : '';
    return ` [${label}${expansion}${node.matches(':disabled') ? ' disabled' : ''}] `;
  }

  function describeRegion(selector: string): string[] {
    return (findVisible(selector) as HTMLElement[])

      .map((element) => `${element.dataset.role ? `${element.dataset.role}:` : ''}${describeNode(element)}`)
      .filter((line) => line.trim());
  }

  const regions = Object.entries(query.regionSelectors).map(([name, selector]) => [
    name,
    describeRegion(selector),
  ]);
  return {
    ...events,
    regions: Object.fromEntries(regions),
    conversationId,
    listedIds: findVisible('.session-item[data-sid]').map((row) => row.getAttribute('data-sid') as string),
    loadedRowCount: S.messages.filter(({ role }) => role !== 'tool').length,
    isBusy: S.busy,
    hasBackgroundTask: findVisible('#bgBadge').length > 0,
    transcriptText: document.getElementById('msgInner')?.textContent ?? '',
    availableTriggers: query.triggers.filter((selector) =>
      findVisible(selector).some((element) => !element.matches(':disabled')),
    ),
  };
}
