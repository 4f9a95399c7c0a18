// The composer's model, workspace and profile pickers.
import type { ViewportSize } from '@playwright/test';
import { profileName, sharedWorkspaceName } from '../environment.ts';
import { type Action, defineClicks, hasConversation } from './action.ts';

export const pickerActions: Action[] = [
  defineClicks('pick a model', ['#composerModelChip', '.model-opt'], { needsReload: true, weight: 2 }),
  {
    name: 'enter a model',
    needsReload: true,
    trigger: '#composerModelChip',
    controls: ['.model-custom-input', '.model-custom-btn', '.model-search-input', '.model-search-clear'],
    async play(client) {
      await client.clickControls('#composerModelChip');
      await client.waitUntilIdle();
      await client.findControl('.model-search-input').fill('absent');
      await client.clickControls('.model-search-clear');
      await client.findControl('.model-custom-input').fill('custom-model');
      await client.clickControls('.model-custom-btn');
    },
  },
  {
    name: 'pick toolsets',
    controls: [
      '#composerToolsetsChip',
      '#toolsetsInput',
      '#toolsetsApplyBtn',
      '#toolsetsClearBtn',
      '#toolsetsProfileDefaultsBtn',
    ],
    isEnabled: hasConversation,
    async play(client, { pickItem }) {
      // The chip needs a composer of 1,100 px.
      const viewport = client.page.viewportSize() as ViewportSize;
      await client.page.setViewportSize({ ...viewport, width: 2_400 });
      try {
        await client.clickControls('#composerToolsetsChip');
        await client.waitUntilIdle();
        await client.findControl('#toolsetsInput').fill('terminal, file, todo, clarify');
        await client.clickControls(
          pickItem(['#toolsetsApplyBtn', '#toolsetsClearBtn', '#toolsetsProfileDefaultsBtn']),
        );
      } finally {
        await client.page.setViewportSize(viewport);
      }
    },
  },
  {
    name: 'pick a workspace',
    weight: 2,
    trigger: '#composerWorkspaceChip',
    controls: ['.ws-list-container .ws-opt', '.ws-search-input', '.ws-search-clear'],
    async play(client) {
      await client.clickControls('#composerWorkspaceChip', '.ws-search-clear');
      await client.findControl('.ws-search-input').fill(sharedWorkspaceName);
      await client.clickControls('.ws-list-container .ws-opt');
    },
  },
  {
    name: 'enter a workspace path',
    trigger: '#composerWorkspaceChip',
    controls: ['#composerWsDropdown .ws-opt-action:nth-last-child(3)'],
    async play(client) {
      await client.clickControls(
        '#composerWorkspaceChip',
        '.ws-opt-action:has-text("Choose workspace path")',
      );
      await client.findControl('#appDialogInput').fill(client.workspace);
      await client.clickControls('#appDialogConfirm');
    },
  },
  {
    name: 'switch profile and back',
    needsReload: true,
    trigger: '#profileChip',
    controls: ['.profile-opt'],
    async play(client) {
      for (const name of [profileName, 'default']) {
        await client.clickControls('#profileChip', `.profile-opt:has(.profile-opt-name:has-text("${name}"))`);
        await client.page.locator('#profileChipLabel', { hasText: name }).waitFor({ state: 'attached' });
        await client.waitUntilIdle();
      }
    },
  },
];
