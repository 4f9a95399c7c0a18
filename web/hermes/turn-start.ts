// Takes a message from the page's `send` through upload and `chat/start`, with the core in custody of it.
import { translate } from '../ui/translations.ts';
import type { WebuiBackend } from '../wire/backend.ts';
import { createHttpError, HttpError } from '../wire/http.ts';
import type { Upload } from '../wire/prompt.ts';
import { type StartReply, startedOf } from '../wire/start.ts';
import type { Adapter } from './adapter.ts';
import { getPatcher, showErrorToast } from './page.ts';
import { type PageRequest, redirectToLogin } from './page-request.ts';
import type { Pane } from './pane.ts';
import { getQueueOptions } from './queue-options.ts';
import type { Scope, SendCall } from './scope.ts';

/** Gives the core a failed send, and rethrows `error` so that the page's `send` ends. */
function failSend(scope: Scope, error: unknown): never {
  const sendCall = scope.sendCall as SendCall;
  const { status, body, message } = Object(error);
  if (sendCall.isRestoredByPage) sendCall.send?.discard();
  else {
    const disposition = sendCall.send?.failed(
      typeof body === 'string' && !(error instanceof HttpError) ? createHttpError(status, body) : error,
    );
    scope.isVoid = true;
    sendCall.isRetrying = disposition === 'retrying';
    if (disposition === 'returned') showErrorToast(translate('notSent', message));
  }
  sendCall.send = undefined;
  throw error;
}

export async function startTurn(
  backend: WebuiBackend,
  request: PageRequest,
  pane: Pane,
  scope: Scope,
): Promise<StartReply> {
  if (scope.isVoid) throw new Error('The message was not sent');
  const text = `${request.body.message}`;
  scope.sendCall ??= { text, isRestoredByPage: true };
  const { sendCall } = scope;
  sendCall.send ??= pane.chat.hold({ text });
  const { send } = sendCall;
  try {
    // A page that restores its own draft after a failure would send the message a second time.
    const key = sendCall.isRestoredByPage ? undefined : backend.createKey?.();
    const { attachments, message: _text, ...options } = request.body;
    const message = key ? { key, text, uploads: (attachments ?? []) as Upload[], options } : undefined;
    const { id } = pane.chat;
    await send.post(text, message);
    const reply = await (message
      ? backend.requestStart(id, message).catch(redirectToLogin)
      : request.send<StartReply | undefined>({ retries: 0 }));
    // With an expired login the page is navigating to the login form.
    if (!reply) throw Object.assign(new Error('Sign in again'), { status: 401 });
    send.accepted(startedOf(reply));
    sendCall.send = undefined;
    return reply;
  } catch (error) {
    return failSend(scope, error);
  }
}

/** The page uploads once it knows that the text is a prompt and not a command, even if there is no file. */
export function gateUploads(adapter: Adapter, upload: (id: string, file: File) => Promise<Upload>): void {
  getPatcher('transcript').wrap('uploadPendingFiles', (original) => (options?: { files?: File[] }) => {
    const { scope, scopes } = adapter;
    if (!scope) return original(options);
    const { sendCall, pane } = scope;
    if (!sendCall || sendCall.isSteer) return scopes.settleInScope(original(options), scope);
    const { chat } = pane;
    sendCall.send ??= chat.hold({ text: sendCall.text, files: options?.files ?? S.pendingFiles });
    if (!options?.files) S.pendingFiles = [];
    sendCall.isPromptShown = true;
    if (chat.view.waitReason && !sendCall.isRestoredByPage) {
      sendCall.send.submit(getQueueOptions(adapter, pane));
      sendCall.send = undefined;
      scope.isVoid = true;
      return scopes.settleInScope([], scope);
    }
    const uploading = sendCall.send
      .upload((file) => upload(chat.id, file))
      // Without a status the core would suspect that the prompt had left.
      .catch((error) => failSend(scope, Object.assign(error, { status: error.status ?? 503 })));
    return scopes.settleInScope(uploading, scope);
  });
}
