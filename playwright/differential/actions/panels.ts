// The conversation pane of the settings, and the workspace panel.
import { plainTurns } from '../../support/transcripts.ts';
import { type Action, defineClicks, hasConversation } from './action.ts';
import { recordDownload } from './downloads.ts';

const getRailButton = (panel: string): string => `.rail-btn[data-panel="${panel}"]`;
const openPanel = 'html[data-workspace-panel="open"]';

function defineSettingsAction(name: string, controls: string[], play: Action['play']): Action {
  return {
    name,
    controls: [...controls, getRailButton('settings'), getRailButton('chat')],
    isEnabled: hasConversation,
    async play(client, input) {
      await client.clickControls(getRailButton('settings'));
      // An empty conversation disables some of the buttons.
      if (await client.findControl(controls[0] as string).isEnabled()) await play(client, input);
      else client.recordDownload([`${controls[0]} is disabled`]);
      await client.waitUntilIdle();
      // A click on the current panel's button would collapse the sidebar.
      if (!(await client.page.locator('#mainChat').isVisible()))
        await client.clickControls(getRailButton('chat'));
    },
  };
}

function defineExport(name: string, button: string): Action {
  return defineSettingsAction(name, [button], (client) =>
    recordDownload(client, () => client.clickControls(button)),
  );
}

function definePanelClick(name: string, selector: string, fields: Partial<Action> = {}): Action {
  return defineClicks(name, [`${openPanel} ${selector}`], {
    weight: 3,
    setup: ['toggle the workspace panel'],
    controls: [selector],
    ...fields,
  });
}

function defineFileCreation(name: string, button: string): Action {
  return definePanelClick(name, button, {
    controls: [button, '#appDialogInput'],
    async play(client, { text }) {
      await client.clickControls(button);
      await client.findControl('#appDialogInput').fill(text.replaceAll(' ', '-'));
      await client.clickControls('#appDialogConfirm');
      await client.waitUntilIdle();
      // A new directory is offered as a workspace.
      if (await client.page.locator('#appDialog').isVisible()) await client.clickControls('#appDialogCancel');
    },
    // Both pages would create the same name in a directory that they share.
    isEnabled: ({ conversationName }) => conversationName === 'Alpha',
  });
}

export const panelActions: Action[] = [
  defineExport('export Markdown', '#btnDownload'),
  defineExport('export JSON', '#btnExportJSON'),
  defineExport('export HTML', '#btnExportHTML'),
  defineSettingsAction('import JSON', ['#btnImportJSON', '#importFileInput'], async (client, { text }) => {
    const { page, workspace } = client;
    const [chooser] = await Promise.all([
      page.waitForEvent('filechooser'),
      client.clickControls('#btnImportJSON'),
    ]);
    const buffer = Buffer.from(JSON.stringify({ title: text, workspace, messages: plainTurns(text, 1) }));
    await chooser.setFiles({ name: 'conversation.json', mimeType: 'application/json', buffer });
    await page.locator('#mainChat').waitFor();
  }),
  defineSettingsAction('clear the conversation', ['#btnClearConvModal'], (client) =>
    client.clickControls('#btnClearConvModal', '#appDialogConfirm'),
  ),
  defineSettingsAction(
    'share and stop sharing',
    ['#btnShareSession', '#btnStopSharingSession'],
    async (client) => {
      await client.clickControls('#btnShareSession');
      await client.waitUntilIdle();
      // A conversation that is shared already asks whether to reuse its link.
      if (await client.page.locator('#appDialog').isVisible())
        await client.clickControls('#appDialogConfirm');
      if (await client.page.locator('#btnStopSharingSession').isDisabled()) return;
      await client.clickControls('#btnStopSharingSession', '#appDialogConfirm');
    },
  ),
  defineClicks('open the workspace panel at its edge', ['#btnWorkspacePanelEdgeToggle']),
  defineClicks('toggle the workspace panel', ['#btnWorkspacePanelToggle'], { weight: 2 }),
  definePanelClick('show artifacts', '#workspaceArtifactsTab', { weight: 10 }),
  definePanelClick('open an artifact', '.workspace-artifact-item', { setup: ['show artifacts'] }),
  definePanelClick('show the task list', '#workspaceTodosTab'),
  definePanelClick('show files', '#workspaceFilesTab'),
  definePanelClick('open a file', '.file-item'),
  definePanelClick('refresh the files', '#btnRefreshPanel'),
  definePanelClick('close the preview', '#btnClearPreview', { setup: ['open a file'] }),
  definePanelClick('copy the path of a file', '#btnCopyPreviewRelPath', { setup: ['open a file'] }),
  definePanelClick('download a file', '#btnDownloadFile', {
    setup: ['open a file'],
    play: (client) => recordDownload(client, () => client.clickControls('#btnDownloadFile')),
  }),
  definePanelClick('go to the workspace root', '#workspacePanelHeading'),
  defineFileCreation('create a file', '#btnNewFile'),
  defineFileCreation('create a directory', '#btnNewFolder'),
];
