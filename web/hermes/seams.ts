// The registry of every name in Hermes WebUI that the adapter depends on. The start-up check, `turnkeep doctor`'s
// seams.json and the types in page.ts all derive from it, so a name that is not declared here does not compile.

export const REGISTRY = {
  transcript: {
    /** Top-level `const` and `let` names. */
    variables: [
      'S',
      'INFLIGHT',
      'LIVE_STREAMS',
      'COMMANDS',
      '_ARCHIVE_EXTS',
      '_loadingSessionId',
      '_messagesTruncated',
      '_oldestIdx',
      '_sendInProgress',
    ],
    /** Wrapped or replaced, each by its own code. */
    patched: [
      'api',
      'loadSession',
      'newSession',
      'send',
      'uploadPendingFiles',
      'attachLiveStream',
      'cancelStream',
      'getComposerPrimaryAction',
      'setBusy',
      'submitEdit',
      'cancelEdit',
      'cmdRetry',
      'showClarifyCard',
      '_stashClarifyDraft',
      'forkFromMessage',
      'regenerateResponse',
      'cmdClear',
      'cmdSteer',
      '_trySteer',
      'startBackgroundPolling',
      'attachBtwStream',
      'showApprovalForSession',
      'showClarifyForSession',
      'playAttentionSound',
      'sendBrowserNotification',
      '_ensureMessagesLoaded',
      '_reconcileActiveSessionIdleStateFromList',
      'saveInflightState',
      'loadInflightState',
      'markInflight',
      'snapshotLiveTurnHtmlForSession',
      'restoreLiveTurnHtmlForSession',
      '_prepareRunningLiveTail',
      '_mergePendingSessionMessage',
      '_mergeInflightTailMessages',
      '_dropCurrentTurnAssistantMessages',
      '_anchorSceneRowsForRendering',
      '_assistantToolAnchorIdxForMessage',
      'renderLiveAnchorActivityScene',
      '_collapseJustSettledWorklogInPlace',
      '_setComposerPrimaryButtonIcon',
    ],
    /** These paint the conversation that they assume is on screen, so a departed operation skips them. */
    muted: [
      'renderMessages',
      '_renderMessagesWithScrollSnapshot',
      'syncTopbar',
      'setStatus',
      'setComposerStatus',
      'appendThinking',
      'removeThinking',
      'ensureLiveWorklogShell',
      'clearLiveToolCards',
      'appendLiveToolCard',
      'showLiveRunStatus',
      'startApprovalPolling',
      'stopApprovalPolling',
      'hideApprovalCard',
      'startClarifyPolling',
      'stopClarifyPolling',
      'hideClarifyCard',
      '_fetchYoloState',
      '_setActiveSessionUrl',
      'startSessionStream',
      'stopSessionStream',
      'setCompressionUi',
      'clearCompressionUi',
      '_syncCtxIndicator',
      '_hydrateTodosFromSession',
      '_applyModelToDropdown',
      'syncModelChip',
      'loadDir',
      'scrollToBottom',
      '_showSteerIndicator',
      '_showSteerRecovery',
      '_announceNewSessionWorkspace',
      'hideCmdDropdown',
    ],
    /** These paint what is true of the whole page, so they run outside any scope. */
    unscoped: [
      'renderSessionList',
      'refreshSessionList',
      'renderSessionListFromCache',
      'updateSendBtn',
      'autoResize',
      'renderTray',
      'showToast',
    ],
    /** These settle without a request of their own, so the request gate cannot scope their callers. */
    awaited: [
      'showConfirmDialog',
      'showPromptDialog',
      'handlePetSlashCommand',
      'getAgentCommandMetadata',
      'getBundleCommandMetadata',
      'newSession',
    ],
    /** Called and not patched. */
    called: [
      't',
      'li',
      'renderMd',
      'editMessage',
      'startRegeneration',
      '_deliberateSessionModelPick',
      '_reArmRecoveryPick',
      'closeLiveStream',
      'hideLiveRunStatus',
      'hideBackgroundBadge',
      'showOfflineBanner',
      'trackBackgroundError',
      'clearVisibleMessageRowCache',
      'queueSessionMessage',
      '_ensureAllMessagesLoaded',
      '_readActivityDisclosureState',
      '_redirectIfUnauth',
      '_sessionIdFromLocation',
      '_syncToolCallsForLoadedMessages',
      '_uploadPendingFilesUpdateProgress',
      '_anchorSceneNodeForRow',
      '_getCachedRender',
      '_sessionListQueryString',
      'chatActivityMode',
    ],
  },
  drafts: {
    variables: ['_forcedSkillDirectivePending', '_queueRenderKeys'],
    patched: [
      'send',
      'renderTray',
      '_saveComposerDraft',
      '_saveComposerDraftNow',
      '_restoreComposerDraft',
      '_restoreComposerDraftAfterFailedSend',
      '_clearComposerDraft',
      '_flushSelectionBlocksToComposer',
      'isCompressionUiRunning',
      'queueSessionMessage',
      'shiftQueuedSessionMessage',
      'updateQueueBadge',
      '_getSessionQueue',
      '_persistSessionQueueStorage',
    ],
    called: ['_clearQueueCardDisplay', '_clearRememberedNewChatDraftSession'],
  },
  artifacts: {
    variables: ['_previewCurrentPath', '_previewDirty'],
    patched: ['collectSessionArtifacts', 'renderSessionArtifacts', '_isOpenPreviewPathMutated'],
    called: ['openFile', 'jumpToSessionStart', 'jumpToTurnQuestion'],
  },
  lineage: {
    variables: ['_allSessions', '_showArchived'],
    patched: [
      '_collapseSessionLineageForSidebar',
      '_attachChildSessionsToSidebarRows',
      '_renderSidebarRowsFromRawSessions',
      '_resolveSessionIdFromSidebarLineage',
    ],
    called: ['_isSessionEffectivelyStreaming', '_hasUnreadForSession', '_sessionDisplayTitle'],
  },
} as const;

/** The names that a supported version lacks, or that only make the page faster. The adapter works without these, and needs all others. */
const OPTIONAL_NAMES: readonly string[] = [
  '_anchorSceneNodeForRow',
  '_announceNewSessionWorkspace',
  '_collapseJustSettledWorklogInPlace',
  '_deliberateSessionModelPick',
  '_getCachedRender',
  '_mergePendingSessionMessage',
  '_reArmRecoveryPick',
  '_restoreComposerDraftAfterFailedSend',
  '_sessionListQueryString',
  '_setComposerPrimaryButtonIcon',
  '_showSteerRecovery',
  '_uploadPendingFilesUpdateProgress',
  'chatActivityMode',
  'handlePetSlashCommand',
  'renderLiveAnchorActivityScene',
  'startRegeneration',
] satisfies (FunctionName | VariableName)[];

type Registry = typeof REGISTRY;
type NamesOf<Roles, Role extends string> = Roles extends unknown
  ? Extract<Roles[keyof Roles & Role], readonly string[]>[number]
  : never;
type PatchRole = 'patched' | 'muted' | 'unscoped' | 'awaited';

export type Group = keyof Registry;
export type VariableName = NamesOf<Registry[Group], 'variables'>;
export type FunctionName = NamesOf<Registry[Group], PatchRole | 'called'>;
/** The browser's timer functions are patched too, and need no check. */
export type PatchName<Name extends Group> =
  NamesOf<Registry[Name], PatchRole> | 'setTimeout' | 'clearTimeout';

export const GROUPS = Object.keys(REGISTRY) as Group[];

export interface GroupSeams {
  required: string[];
  optional: string[];
}

function listGroupSeams(group: Group): GroupSeams {
  const names = [...new Set<string>(Object.values(REGISTRY[group]).flat())];
  return {
    required: names.filter((name) => !OPTIONAL_NAMES.includes(name)),
    optional: names.filter((name) => OPTIONAL_NAMES.includes(name)),
  };
}

/** Returns the content of seams.json. */
export const listSeams = (): Record<Group, GroupSeams> =>
  Object.fromEntries(GROUPS.map((group) => [group, listGroupSeams(group)])) as Record<Group, GroupSeams>;
