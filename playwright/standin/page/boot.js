byId('btnSend').onclick = ({ target }) => (target.dataset.action === 'stop' ? cancelStream() : send());
byId('jumpToSessionStartBtn').onclick = () => _ensureAllMessagesLoaded();

byId('msg').oninput = ({ target }) => {
  if (S.session) _saveComposerDraft(S.session.session_id, target.value);
  updateSendBtn();
};

byId('fileInput').onchange = ({ target }) => {
  S.pendingFiles.push(...target.files);
  renderTray();
};

api('api/sessions').then(async ({ sessions }) => {
  _allSessions = sessions;
  await loadSession(location.pathname.split('/').at(-1));
  byId('composerWorkspaceLabel').textContent = 'Ready';
});
