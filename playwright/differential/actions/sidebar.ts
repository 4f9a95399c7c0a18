import type { Client } from '../client.ts';
import { type Action, defineClicks, hasConversation, hasTurn } from './action.ts';
import { recordDownload } from './downloads.ts';

const activeRow = '#sessionList .session-item.active';
const getMenuEntry = (title: string): string => `.session-action-opt[title^="${title}"]`;

function defineOpen(name: string, weight: number): Action {
  return {
    name: `open ${name}`,
    weight,
    controls: ['.session-item'],
    isEnabled: ({ listedNames }) => listedNames.includes(name),
    play: (client) =>
      client.findSidebarRow(client.observeConversation(name)).locator('.session-title').first().click(),
  };
}

async function openMenu(client: Client, id: string): Promise<void> {
  const row = client.findSidebarRow(id);
  await row.locator('.session-title').first().hover();
  await row.locator('.session-actions-trigger').first().click();
}

async function clickMenuEntry(client: Client, id: string, entry: string): Promise<void> {
  await openMenu(client, id);
  await client.clickControls(entry);
}

/** Defines an action on the open conversation's menu. `finish` handles what the entry opens. */
function defineMenuAction(name: string, titles: string[], finish?: Action['play']): Action {
  const entry = titles.map(getMenuEntry).join(', ');
  return {
    name,
    trigger: activeRow,
    controls: ['.session-actions-trigger', entry],
    isEnabled: ({ conversationName = '', listedNames }) => listedNames.includes(conversationName),
    async play(client, input) {
      await clickMenuEntry(client, client.conversationId, entry);
      await finish?.(client, input);
    },
  };
}

function defineMenuClicks(name: string, titles: string[], control: string): Action {
  const action = defineMenuAction(name, titles, (client) => client.clickControls(control));
  return { ...action, controls: [...(action.controls ?? []), control] };
}

const confirmDialog = (client: Client): Promise<void> => client.clickControls('#appDialogConfirm');
const deleteTitle = 'Permanently remove';
const revokeTitle = 'Revoke the public';
const stopTitle = 'Cancel the running response';
const exportTitle = 'Download this conversation';

function defineBatchAction(name: string, button: string, finalButton = '#appDialogConfirm'): Action {
  return {
    name,
    trigger: '.session-select-toggle',
    controls: ['.session-select-cb', '.session-select-cb-wrapper', button, finalButton],
    isEnabled: ({ listedNames }) => listedNames.includes('Alpha'),
    async play(client) {
      await client.clickControls('.session-select-toggle');
      await client
        .findSidebarRow(client.observeConversation('Alpha'))
        .locator('.session-select-cb')
        .first()
        .click();
      await client.clickControls(button, finalButton);
    },
  };
}

/** Defines an action that changes what the sidebar lists and changes it back. */
function defineRoundTrip(name: string, control: string, firstFilter: string, secondFilter: string): Action {
  return {
    name,
    trigger: control,
    async play(client) {
      await client.clickControls(control + firstFilter);
      await client.waitUntilIdle();
      await client.clickControls(control + secondFilter);
    },
  };
}

export const sidebarActions: Action[] = [
  defineOpen('Alpha', 10),
  defineOpen('Beta', 7),
  defineOpen('Long', 4),
  defineClicks('toggle the forks of a conversation', ['.session-child-count'], {
    weight: 3,
    setup: ['/branch'],
  }),
  defineClicks('open a fork', ['.session-child-session-main'], { weight: 3, setup: ['/branch'] }),
  defineClicks('new chat', ['#btnNewChat'], { weight: 5 }),
  defineMenuAction('copy the link', ['Copy a direct link']),
  defineMenuAction('rename in the sidebar', ['Edit the title'], async (client, { text }) => {
    await client.page.locator('.session-title-input:focus').fill(`Renamed ${text}`);
    await client.page.keyboard.press('Enter');
  }),
  {
    ...defineMenuAction('pin or unpin', ['Keep this conversation', 'Remove from pinned']),
    // The two pages share the server's limit of three pins.
    isEnabled: ({ conversationName, listedNames }) =>
      conversationName === 'Alpha' && listedNames.includes('Alpha'),
  },
  defineMenuClicks(
    'move to a project',
    ['Assign a project', 'Change the project'],
    '.project-picker-item:not(.project-picker-create)',
  ),
  defineMenuAction('share from the sidebar', ['Create a public', 'Public share']),
  {
    ...defineMenuAction('stop sharing from the sidebar', [revokeTitle]),
    setup: ['share from the sidebar'],
    async play(client) {
      await openMenu(client, client.conversationId);
      // The entry is present only while the page's copy of the list has the share token.
      if (await client.findControl(getMenuEntry(revokeTitle)).isVisible()) {
        await client.clickControls(getMenuEntry(revokeTitle), '#appDialogConfirm');
      } else await client.page.keyboard.press('Escape');
    },
  },
  {
    ...defineRoundTrip('list hidden conversations and back', '#sessionList > div:not([class])', '', ''),
    setup: ['archive'],
  },
  {
    name: 'select all and cancel',
    trigger: '.session-select-toggle',
    controls: ['.batch-select-all-btn', '.batch-exit-btn'],
    play: (client) =>
      client.clickControls('.session-select-toggle', '.batch-select-all-btn', '.batch-exit-btn'),
  },
  {
    name: 'rename in the title bar',
    trigger: '#appTitlebarTitle',
    controls: ['.app-titlebar-rename-input'],
    isEnabled: hasConversation,
    async play({ page }, { text }) {
      await page.locator('#appTitlebarTitle').dblclick();
      await page.locator('.app-titlebar-rename-input').fill(`Retitled ${text}`);
      await page.keyboard.press('Enter');
    },
  },
  defineRoundTrip('list CLI sessions and back', '.session-source-tab', ':last-child', ':first-child'),
  defineRoundTrip('filter by project and back', '.project-chip', '.no-project', ':first-child'),
  defineRoundTrip('collapse a date group and back', '.session-date-header', '', ''),
  defineMenuAction('archive', ['Hide this conversation']),
  defineMenuAction('duplicate', ['Create a copy']),
  defineMenuAction('regenerate the title', ['Ask Hermes to generate']),
  { ...defineMenuAction('delete', [deleteTitle], confirmDialog), weight: 2 },
  defineMenuClicks('cancel a deletion', [deleteTitle], '#appDialogCancel'),
  defineMenuClicks('close the deletion dialog', [deleteTitle], '#appDialogClose'),
  {
    ...defineMenuAction('export HTML from the sidebar', [exportTitle]),
    play: (client) =>
      recordDownload(client, () => clickMenuEntry(client, client.conversationId, getMenuEntry(exportTitle))),
  },
  {
    ...defineMenuAction('stop from the sidebar', [stopTitle]),
    async play(client) {
      // The entry exists only if the page's list names the stream, which it can fail to do until its next poll.
      await client.page.evaluate('renderSessionList({ deferWhileInteracting: false })');
      await clickMenuEntry(client, client.conversationId, getMenuEntry(stopTitle));
    },
    weight: 3,
    setup: ['send'],
    isEnabled: (state) => hasTurn(state) && state.listedNames.includes(state.conversationName ?? ''),
  },
  {
    name: 'delete Beta',
    isEnabled: ({ listedNames }) => listedNames.includes('Beta'),
    async play(client) {
      await clickMenuEntry(client, client.observeConversation('Beta'), getMenuEntry(deleteTitle));
      await confirmDialog(client);
    },
  },
  defineBatchAction('archive a selection', '.batch-action-btn:nth-of-type(1)'),
  defineBatchAction('move a selection', '.batch-action-btn:nth-of-type(2)', '.project-picker-item'),
  defineBatchAction('delete a selection', '.batch-action-btn-danger'),
  {
    name: 'search',
    trigger: '#sessionSearch',
    play: ({ page }) => page.locator('#sessionSearch').fill('Beta'),
  },
  defineClicks('clear the search', ['#sessionSearchClear'], { weight: 30, setup: ['search'] }),
];
