// The file list shows each write, and the sidebar each session, just as they come.

let _allSessions = [];
let _showArchived = false;

function collectSessionArtifacts() {
  const calls = S.messages.flatMap((message) => message.tool_calls ?? []);
  return calls.map((call) => JSON.parse(call.function.arguments));
}

function renderSessionArtifacts() {
  const items = collectSessionArtifacts().map(({ path }) => make('workspace-artifact-item', path));
  byId('workspaceArtifacts').replaceChildren(...items);
}

function _collapseSessionLineageForSidebar(sessions) {
  return sessions;
}

function _attachChildSessionsToSidebarRows(collapsed) {
  return collapsed;
}

function _resolveSessionIdFromSidebarLineage(id) {
  return id;
}

function _isSessionEffectivelyStreaming(session) {
  return Boolean(session.active_stream_id);
}

function _hasUnreadForSession() {
  return false;
}

function _sessionDisplayTitle(session) {
  return session.title;
}

function renderSessionListFromCache() {
  const sessions = _attachChildSessionsToSidebarRows(
    _collapseSessionLineageForSidebar(_allSessions),
    _allSessions,
  );
  const items = sessions.map((session) => {
    const item = make('session-item', make('session-title', _sessionDisplayTitle(session)));
    item.dataset.sid = session.session_id;
    item.classList.toggle('active', session.session_id === S.session?.session_id);
    item.onclick = () => loadSession(_resolveSessionIdFromSidebarLineage(session.session_id));
    return item;
  });
  byId('sessionList').replaceChildren(...items);
}
