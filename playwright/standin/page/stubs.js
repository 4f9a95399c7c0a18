// The adapter requires these names, and the stand-in has no use for them.

const _ARCHIVE_EXTS = /\.zip$/;
const _previewCurrentPath = '';
const _previewDirty = false;
const _queueRenderKeys = {};
let _forcedSkillDirectivePending = null;

for (const name of `
  _anchorSceneRowsForRendering _applyModelToDropdown _assistantToolAnchorIdxForMessage _clearQueueCardDisplay
  _clearRememberedNewChatDraftSession _dropCurrentTurnAssistantMessages _fetchYoloState
  _flushSelectionBlocksToComposer _hydrateTodosFromSession _isOpenPreviewPathMutated
  _persistSessionQueueStorage _prepareRunningLiveTail _readActivityDisclosureState
  _reconcileActiveSessionIdleStateFromList _redirectIfUnauth _renderMessagesWithScrollSnapshot
  _renderSidebarRowsFromRawSessions _sessionIdFromLocation _setActiveSessionUrl _showSteerIndicator
  _syncCtxIndicator _syncToolCallsForLoadedMessages _trySteer appendLiveToolCard appendThinking
  attachBtwStream autoResize clearCompressionUi clearLiveToolCards clearVisibleMessageRowCache cmdClear
  cmdSteer ensureLiveWorklogShell forkFromMessage getAgentCommandMetadata getBundleCommandMetadata
  getComposerPrimaryAction hideApprovalCard hideBackgroundBadge hideClarifyCard hideCmdDropdown
  hideLiveRunStatus jumpToSessionStart jumpToTurnQuestion li loadDir markInflight openFile refreshSessionList
  regenerateResponse removeThinking renderMd renderSessionList restoreLiveTurnHtmlForSession scrollToBottom
  setComposerStatus setCompressionUi setStatus showConfirmDialog showLiveRunStatus showOfflineBanner
  showPromptDialog snapshotLiveTurnHtmlForSession startApprovalPolling startBackgroundPolling
  startClarifyPolling startSessionStream stopApprovalPolling stopClarifyPolling stopSessionStream
  syncModelChip t trackBackgroundError _stashClarifyDraft cancelEdit cmdRetry editMessage showClarifyCard
  isCompressionUiRunning playAttentionSound sendBrowserNotification showApprovalForSession showClarifyForSession
`.match(/\S+/g)) {
  window[name] = () => {};
}
