import type { Options } from '../support/options.ts';
import type { Selectors } from './probe.ts';

const turnkeepSelectors = { unsent: '.turnkeep-unsent li > div', notices: '.turnkeep-notice' };

/** The page objects' lists as plain CSS, since a locator cannot run inside the page. */
export const selectors: Record<Options['host'], Selectors> = {
  app: {
    title: 'h1',
    selected: '#sidebar [aria-current] .name',
    rows: '.transcript .text',
    tools: '.transcript .tool',
    composer: '.composer textarea',
    files: '.files li > span',
    queue: '.queue li p',
    ...turnkeepSelectors,
    artifacts: 'aside[aria-label="Artifacts"]',
    busy: '.transcript .pulse',
    canStop: '.transcript .pulse',
    offersOlder: '.transcript .older',
    editing: '.transcript .editor',
  },
  hermes: {
    title: '#appTitlebarTitle',
    selected: '#sessionList .session-item.active .session-title',
    rows: '#msgInner :is(.msg-body, .wl-reason):not([data-outcome], [data-outcome] *)',
    tools: '#msgInner .tool-card-row',
    composer: '#msg',
    files: '#attachTray .attach-chip',
    queue: '#queueCard.visible .queue-card-text',
    ...turnkeepSelectors,
    artifacts: '#workspaceArtifacts',
    busy: '#btnSend[data-action]:not([data-action="send"], [data-action="disabled"])',
    canStop: '#btnSend[data-action="stop"]',
    offersOlder: '#loadOlderIndicator',
    editing: '.msg-edit-area',
  },
};
