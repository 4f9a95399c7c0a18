// A chat page with the names that the adapter looks for, and on purpose no guard at all: whatever
// comes back from the server is written to whatever is on screen. The scripts share their top level.

const S = { session: null, messages: [], busy: false, activeStreamId: null, pendingFiles: [] };
const INFLIGHT = {};
const LIVE_STREAMS = {};
let _loadingSessionId = null;
let _oldestIdx = 0;
let _messagesTruncated = false;

const byId = (id) => document.getElementById(id);

function make(className, ...children) {
  const element = Object.assign(document.createElement('div'), { className });
  element.append(...children);
  return element;
}

async function api(path, { retries = 1, ...options } = {}) {
  let response;
  try {
    response = await fetch(path, { headers: { 'Content-Type': 'application/json' }, ...options });
  } catch (error) {
    if (retries > 0) return api(path, { ...options, retries: retries - 1 });
    throw error;
  }
  const reply = await response.json();
  if (response.ok) return reply;
  throw Object.assign(new Error(reply.error), { status: response.status });
}

const post = (path, fields) => api(`api/${path}`, { method: 'POST', body: JSON.stringify(fields) });

const readSession = async (id, query = '') => (await api(`api/session?session_id=${id}${query}`)).session;

function showToast(text) {
  byId('toast').textContent = text;
}

function syncTopbar() {
  byId('appTitlebarTitle').textContent = S.session?.title ?? '';
}

function updateSendBtn() {
  byId('btnSend').dataset.action = S.busy && !byId('msg').value ? 'stop' : 'send';
}

function setBusy(busy) {
  S.busy = busy;
  updateSendBtn();
}

function renderMessages() {
  const rows = S.messages.flatMap(({ role, content }, position) => {
    const row = make('row', make('msg-body', content));
    row.dataset.msgIdx = position;
    return role === 'tool' || !content ? [] : [row];
  });
  const live = INFLIGHT[S.session?.session_id];
  if (live?.text) rows.push(Object.assign(make('msg-body', live.text), { id: 'liveAssistantTurn' }));
  byId('msgInner').replaceChildren(...rows);
}

function addRow(role, content, fields) {
  S.messages.push({ role, content, ...fields });
  renderMessages();
}

function install(session) {
  S.messages = _mergeInflightTailMessages(session.messages);
  _oldestIdx = session._messages_offset ?? 0;
  _messagesTruncated = _oldestIdx > 0;
  renderMessages();
  renderSessionArtifacts();
}

function _mergeInflightTailMessages(messages) {
  return messages;
}

async function _ensureMessagesLoaded(id) {
  install(await readSession(id, '&msg_limit=30'));
}

async function _ensureAllMessagesLoaded() {
  install(await readSession(S.session.session_id));
}

async function loadSession(id) {
  if (S.session) _saveComposerDraftNow(S.session.session_id, byId('msg').value);
  _loadingSessionId = id;
  S.session = await readSession(id, '&messages=0');
  await _ensureMessagesLoaded(id);
  _loadingSessionId = null;
  history.replaceState(null, '', `session/${id}`);
  _restoreComposerDraft(S.session.composer_draft);
  setBusy(Boolean(S.session.active_stream_id));
  syncTopbar();
  renderSessionListFromCache();
  if (S.session.active_stream_id) attachLiveStream(id, S.session.active_stream_id);
}

async function newSession() {
  S.session = (await post('session/new', {})).session;
  install(S.session);
}

async function submitEdit(position, text) {
  // A first step that needs no request leaves the adapter nothing to follow.
  const keepCount = await (_oldestIdx + position);
  await post('session/truncate', { session_id: S.session.session_id, keep_count: keepCount });
  S.messages = S.messages.slice(0, position);
  byId('msg').value = text;
  await send();
}

function saveInflightState(id, state) {
  sessionStorage.setItem(id, JSON.stringify(state));
}

function loadInflightState(id) {
  return JSON.parse(sessionStorage.getItem(id));
}

function attachLiveStream(id, streamId) {
  const source = new EventSource(`api/chat/stream?stream_id=${streamId}&replay=1`);
  const live = { text: '' };
  LIVE_STREAMS[id] = source;
  INFLIGHT[id] = live;
  S.activeStreamId = streamId;
  source.addEventListener('token', ({ data }) => {
    live.text += JSON.parse(data).text;
    renderMessages();
  });
  for (const ending of ['done', 'cancel', 'apperror']) {
    source.addEventListener(ending, ({ data }) => {
      closeLiveStream(id);
      S.activeStreamId = null;
      install(JSON.parse(data).session);
      setBusy(false);
      const next = shiftQueuedSessionMessage(id);
      if (next) startTurn(id, next.text);
    });
  }
}

function closeLiveStream(id) {
  LIVE_STREAMS[id]?.close();
  delete LIVE_STREAMS[id];
  delete INFLIGHT[id];
}

function cancelStream() {
  return api(`api/chat/cancel?stream_id=${S.activeStreamId}`);
}
