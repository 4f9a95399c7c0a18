let _sendInProgress = false;
const queues = {};

function _saveComposerDraftNow(id, text) {
  return post('session/draft', { session_id: id, text });
}

function _saveComposerDraft(id, text) {
  _saveComposerDraftNow(id, text);
}

function _clearComposerDraft(id) {
  return _saveComposerDraftNow(id, '');
}

function _restoreComposerDraft(draft) {
  byId('msg').value = draft?.text ?? '';
}

function renderTray() {
  byId('attachTray').replaceChildren(...S.pendingFiles.map((file) => make('attach-chip', file.name)));
}

function _getSessionQueue(id) {
  queues[id] ??= [];
  return queues[id];
}

function queueSessionMessage(id, entry) {
  return _getSessionQueue(id).push(entry);
}

function shiftQueuedSessionMessage(id) {
  return _getSessionQueue(id).shift();
}

function updateQueueBadge(id) {
  byId('queueCard').replaceChildren(..._getSessionQueue(id).map(({ text }) => make('queue-card-text', text)));
}

async function uploadPendingFiles() {
  const uploads = S.pendingFiles.splice(0).map((file) => {
    const body = new FormData();
    body.append('session_id', S.session.session_id);
    body.append('file', file);
    return fetch('api/upload', { method: 'POST', body }).then((response) => response.json());
  });
  return Promise.all(uploads);
}

async function startTurn(id, text) {
  _sendInProgress = true;
  try {
    const paths = (await uploadPendingFiles()).map(({ path }) => path);
    const message = paths.length ? `${text}\n\n[Attached files: ${paths.join(', ')}]` : text;
    renderTray();
    addRow('user', text, { _pending: true });
    setBusy(true);
    attachLiveStream(id, (await post('chat/start', { session_id: id, message })).stream_id);
  } catch (error) {
    addRow('assistant', `Failed: ${error.message}`);
    setBusy(false);
  }
  _sendInProgress = false;
}

async function send() {
  if (!S.session) await newSession();
  const id = S.session.session_id;
  const text = byId('msg').value;
  const [first, ...rest] = text.split(' ');
  const command = COMMANDS.find(({ name }) => first === `/${name}`);
  byId('msg').value = '';
  _clearComposerDraft(id);
  if (command) {
    addRow('user', text);
    command.fn(rest.join(' ')).then(() => showToast(`Ran ${first}`));
  } else if (S.busy) {
    queueSessionMessage(id, { text });
    updateQueueBadge(id);
  } else await startTurn(id, text);
}
