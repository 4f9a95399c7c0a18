// Makes the requests of a message that the core dispatches or repeats.
import type { Backend } from '../api/backend.js';
import type { Chat, Send } from '../api/chat.js';
import type { StartMessage } from '../api/result.js';
import type { Effect } from '../engine/dispatcher.js';
import type { CoreInternals } from '../handles/internals.js';

type Context = CoreInternals & { backend: Backend };

export async function sendMessage(context: Context, chat: Chat, effect: Effect<'dispatch'>): Promise<void> {
  const { engine, backend, createSend } = context;
  const { conversation: id, message } = effect;
  const send = createSend(engine, () => chat, message);
  try {
    if (backend.intercept?.(id, send)) return;
    const assignId = engine.bindToMachine((to?: string) => ({ type: 'rename', conversation: chat.id, to }));
    if (!id) assignId(await backend.create?.());
    const uploads = await send.upload(
      (file) => backend.upload?.(chat.id, file) ?? Promise.reject(new Error('This backend takes no files')),
    );
    const text = backend.wireText?.(send.text, uploads) ?? send.text;
    const promptId = message.promptId || backend.createMessageId?.();
    await postMessage(backend, chat, send, text, {
      text,
      uploads,
      options: send.options,
      ...(promptId && { promptId }),
    });
  } catch (error) {
    failSend(context, chat, send, error);
  }
}

export async function resendMessage(context: Context, chat: Chat, effect: Effect<'resend'>): Promise<void> {
  const { engine, backend, createSend } = context;
  const { message, needsKey } = effect;
  const send = createSend(engine, () => chat, message);
  try {
    const [id, startMessage] = parseRequest(message.request);
    const { key: _key, ...unkeyed } = startMessage;
    if (needsKey) await postMessage(backend, chat, send, message.wire, unkeyed);
    else send.accepted(await backend.start(id, startMessage));
  } catch (error) {
    failSend(context, chat, send, error);
  }
}

/** The error of a damaged record is no `SyntaxError`, which the core would take for a reply that was cut off. */
function parseRequest(request: string): [id: string, message: StartMessage] {
  try {
    return JSON.parse(request);
  } catch (cause) {
    throw new Error('The stored request of the message is not JSON', { cause });
  }
}

/** Makes the first attempt under a new key, if the backend gives one. */
async function postMessage(
  backend: Backend,
  chat: Chat,
  send: Send,
  wireText: string,
  unkeyed: StartMessage,
): Promise<void> {
  const key = backend.createKey?.();
  const message = key ? { ...unkeyed, key } : unkeyed;
  const { id } = chat;
  await send.post(wireText, message);
  // A key is bound to the id that was stored with it.
  send.accepted(await backend.start(key ? id : chat.id, message));
}

function failSend({ engine }: Context, chat: Chat, send: Send, error: unknown): void {
  const disposition = send.failed(error);
  if (disposition !== 'queued' && disposition !== 'retrying')
    engine.reportProblem({ code: 'send', error, conversationId: chat.id });
}
