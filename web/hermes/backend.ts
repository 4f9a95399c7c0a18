// Connects the core to the server, and tells the page what the core's own requests have found.
import type { Backend } from 'turnkeep';
import { connect } from 'turnkeep/backend';
import { discardSteers } from '../commands/steer.ts';
import { translate } from '../ui/translations.ts';
import { type WebuiBackend, webuiBackend } from '../wire/backend.ts';
import type { Upload } from '../wire/prompt.ts';
import type { Session } from '../wire/session.ts';
import type { Adapter } from './adapter.ts';
import type { LiveStream } from './live-stream.ts';
import { callPage, showErrorToast } from './page.ts';
import type { PageSender } from './page-send.ts';
import { setUnscopedTimeout } from './scope.ts';
import { storeToolRecords } from './session-payload.ts';
import { createTailFollower } from './stream-tail.ts';
import { gateUploads } from './turn-start.ts';
import { createPageUpload } from './upload.ts';

/** Takes the metadata of a session that the core has read. */
function handleSessionRead(adapter: Adapter, session: Session, beganAtMs: number): void {
  const pane = adapter.getPane(session.session_id);
  const { messages: _rows, tool_calls: _records, model, model_provider, ...fields } = session;
  storeToolRecords(pane, session);
  // The page resolves the model by itself, and may hold a choice that is not saved yet.
  if (!pane.session || beganAtMs > pane.changedAtMs)
    pane.session = Object.assign(pane.session ?? { model, model_provider }, fields) as Session;
  // The core commits the rows after this call, and the page must not see the metadata without them.
  setUnscopedTimeout(() => {
    for (const listener of pane.readListeners) listener();
    if (pane !== adapter.pane || !pane.isShown) return;
    callPage('_hydrateTodosFromSession', pane.session);
    callPage('syncTopbar');
  }, 0);
}

function handleReadError(adapter: Adapter, id: string, error: unknown): void {
  const pane = adapter.getPane(id);
  pane.readError = error;
  callPage('_redirectIfUnauth', error);
  if (pane.isShown && Object(error).status === 404) showErrorToast(translate('conversationDeleted'));
  setUnscopedTimeout(() => {
    for (const listener of pane.readListeners) listener();
  }, 0);
}

export function createBackend(adapter: Adapter, liveStream: LiveStream): WebuiBackend {
  const { core, connection } = adapter;
  return webuiBackend(core, {
    connection,
    onSession: (session, beganAtMs) => handleSessionRead(adapter, session, beganAtMs),
    onReadError: (id, error) => handleReadError(adapter, id, error),
    onFrame(frame, push, turn) {
      if (frame.name === 'pending_steer_leftover') discardSteers(core.chat(turn.id));
      liveStream.relayFrame(frame, push, turn);
    },
    onOnline(isOnline) {
      // The page's own probe removes the banner again.
      if (!isOnline) callPage('showOfflineBanner');
    },
  });
}

/** `sender` is undefined if the page keeps its own drafts and queue. */
export function connectBackend(adapter: Adapter, webui: WebuiBackend, sender: PageSender | undefined): void {
  const { core } = adapter;
  const upload = createPageUpload(webui);
  gateUploads(adapter, upload);
  const draftFunctions: Partial<Backend<Upload>> = {
    saveDraft(id, draft) {
      const saving = webui.saveDraft?.(id, draft) as Promise<unknown>;
      adapter.getPane(id).draftWrite = Promise.allSettled([saving]);
      return saving;
    },
    intercept(id, send) {
      sender?.sendQueuedMessage(id, send);
      return true;
    },
  };
  connect(core, {
    ...webui,
    upload,
    respond: (_id, _interaction, sendAnswer) => (sendAnswer as () => Promise<void>)(),
    follow: createTailFollower(core, webui),
    ...(sender ? draftFunctions : { saveDraft: undefined }),
  });
}
