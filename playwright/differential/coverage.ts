// Every control and slash command of the page is either played by an action or excluded here, with a reason.
import type { Page } from '@playwright/test';
import { allActions } from './actions/index.ts';

/** Maps a reason to the selectors of the controls that it excludes. */
const excludedControls: Record<string, string[]> = {
  'Not part of the chat page': [
    '.main-view:not(#mainChat, #mainSettings) *',
    '.settings-pane:not(#settingsPaneConversation) *',
    '.panel-view:not(#panelChat) *',
    '.nav-tab',
    '[id^="kanban"]',
    '[id^="kanban"] *',
    '#onboardingOverlay *',
  ],
  'Needs a microphone or a speech synthesizer': ['#btnMic', '#btnVoiceMode', '.msg-tts-btn'],
  'Needs the update service': ['.update-banner *'],
  'Shows only after a network or gateway fault': [
    '#offlineBanner *',
    '#reconnectBanner *',
    '#agentHealthBanner *',
  ],
  'Needs the terminal emulator, which the page loads from a CDN': ['#composerTerminalPanel *'],
  "Needs a provider's quota service": ['#providerQuotaChip'],
  'Shows only for a model with reasoning levels; /reasoning makes the same request': [
    '#composerReasoningChip',
  ],
  'Only inserts /compress into the composer, and only when the context is half full': [
    '#ctxIndicator',
    '#ctxCompressBtn',
  ],
  'Shows only on a phone or in an installed app, and duplicates a control that is played': [
    '#titlebarProfileBtn',
    '#btnHamburger',
    '#btnTitlebarNewChat',
    '#btnReload',
    '#mobileOverlay',
    '.mobile-sidebar-close',
    '#composerMobileConfigBtn',
    '#composerMobileConfigPanel *',
  ],
  'Needs a git repository': ['#composerWsDropdown .ws-opt-action:nth-last-child(5)'],
  'A link that leaves the chat page': ['.msg-body a[href]', '#composerWsDropdown .ws-opt-action:last-child'],

  'Pages through the archived conversations of both pages': ['.session-archive-more'],
  'Hidden; the model picker sets it': ['#modelSelect'],
  'Manages files, projects or profiles, and touches no conversation': [
    '#btnUpDir',
    '#btnUploadWorkspace',
    '#workspaceFileInput',
    '#btnWorkspacePrefs',
    '#workspaceHiddenIndicator',
    '#fileTree .file-name',
    '.file-del-btn',
    '#breadcrumbBar *',
    '#btnOpenInBrowser',
    '#btnRenderMarkdownAnyway',
    '#btnEditFile',
    '#previewEditArea',
    '.project-create-btn',
    '.project-picker-create',
  ],
  "Only dismisses or copies a toast; each toast's text is compared": ['#toast', '#toast *'],
  'Added by Turnkeep, so stock has nothing to compare': ['[class*="turnkeep-"]', '[class*="turnkeep-"] *'],
};

/** Maps a reason to the slash commands that it excludes. */
const excludedCommands: Record<string, string[]> = {
  'Needs a microphone': ['voice'],
};

export const knownControlSelector = [
  ...allActions.flatMap(({ trigger, controls = [] }) => (trigger ? [trigger, ...controls] : controls)),
  ...Object.values(excludedControls).flat(),
].join(', ');

/** The commands in the page's own menu that are neither played nor excluded. */
export async function listUnknownCommands(page: Page): Promise<string[]> {
  const offered = await page.evaluate<string[]>(`
    Promise.all([loadAgentCommandMetadata(), loadBundleCommands(), loadSkillCommands()])
      .then(() => getMatchingCommands('').map((command) => command.name))`);
  const known = [
    ...allActions.flatMap(({ commands = [] }) => commands),
    ...Object.values(excludedCommands).flat(),
  ];
  return offered.filter((name) => !known.includes(name));
}
