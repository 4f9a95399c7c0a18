// The entry `turnkeep/backend`: performs the requests that the core asks for.
import type { WorkspaceListing } from './api/actions.js';
import type { Backend } from './api/backend.js';
import type { Chat } from './api/chat.js';
import type { Core } from './api/core.js';
import { defineChatMembers } from './driver/chat-members.js';
import { stepResult } from './driver/results.js';
import { RewriteDriver } from './driver/rewrites.js';
import { resendMessage, sendMessage } from './driver/sends.js';
import type { Effect } from './engine/dispatcher.js';
import { type CoreInternals, getInternals } from './handles/internals.js';
import { getErrorMessage, marshalFailure } from './marshal/failure.js';

export { sharedRead } from './handles/shared-read.js';

/** The controller of each open stream, by stream id. */
type OpenStreams = Map<string, AbortController>;
type OpenWork = { openStreams: OpenStreams; rewrites: RewriteDriver };
type Context = CoreInternals & OpenWork & { backend: Backend };

/** Work that one backend began can still be ended after another backend has replaced it. */
const openWorkByCore = new WeakMap<Core, OpenWork>();

/** From now on the core reads, sends, follows streams and saves drafts through this backend. */
export function connect<Receipt, HostMessage>(
  hostCore: Core<HostMessage>,
  backend: Backend<Receipt, NoInfer<HostMessage>>,
): void {
  const core = hostCore as unknown as Core;
  const internals = getInternals(core);
  const { engine, validateInput } = internals;
  for (const name of ['read', 'start', 'follow', 'cancel'] as const) {
    validateInput(typeof backend?.[name] === 'function', `A backend needs a ${name} function`);
  }
  validateInput(
    !backend.format || engine.format.name !== 'default',
    `This backend needs the format '${backend.format?.name}'. Set the option format of createCore.`,
  );
  const openWork = openWorkByCore.get(core) ?? {
    openStreams: new Map(),
    rewrites: new RewriteDriver(internals),
  };
  openWorkByCore.set(core, openWork);
  const { openStreams, rewrites } = openWork;
  const context: Context = { ...internals, ...openWork, backend: backend as unknown as Backend };
  defineChatMembers(context);
  engine.driver = {
    abilities: { connected: true, savesDrafts: !!backend.saveDraft, listsWorkspace: !!backend.listWorkspace },
    step: (event, payload) => stepResult(internals, event, payload),
    performEffect(effect) {
      if (effect.type === 'read') readHistory(context, effect);
      else if (effect.type === 'saveDraft') saveDraft(context, core.chat(effect.conversation), effect);
      else if (effect.type === 'dispatch') sendMessage(context, core.chat(effect.conversation), effect);
      else if (effect.type === 'resend') resendMessage(context, core.chat(effect.conversation), effect);
      else if (effect.type === 'cancel') cancelTurn(context, effect);
      else if (effect.type === 'follow') followStream(context, core.chat(effect.conversation), effect);
      else if (effect.type === 'unfollow') closeStream(context, effect.stream);
      else if (effect.type === 'requestRewrite') rewrites.requestRewrite(context.backend, effect);
      else if (effect.type === 'rewriteEnded') rewrites.endRewrite(effect);
      else if (effect.type === 'listWorkspace')
        listWorkspace(context, core.chat(effect.conversation), effect);
    },
    onReset: (reason) => backend.onReset?.(reason),
    onDelete: (id) => backend.onDelete?.(id),
    close: () => backend.onCoreClose?.(),
    stopWork() {
      rewrites.abandonCalls();
      for (const streamId of openStreams.keys()) closeStream(context, streamId);
    },
  };
  engine.configureMachine();
}

/**
 * Says that another client has changed a conversation. One that is on screen, or whose queue waits, begins a read
 * now. Any other is read at its next visit, and an unknown `id` is ignored.
 */
export function reportChange(core: Core<unknown>, id: string): void {
  getInternals(core).engine.step({ type: 'changeReported', conversation: id });
}

async function readHistory(
  { engine, createTicket, backend }: Context,
  effect: Effect<'read'>,
): Promise<void> {
  const ticket = createTicket(engine, effect.ticket);
  try {
    const { conversation: id, cursor } = effect;
    const result = await backend.read(id, effect);
    ticket.commit(cursor ? { olderCursor: null, ...result, cursor } : result);
  } catch (error) {
    ticket.fail(error);
  }
}

async function saveDraft(
  { engine, backend }: Context,
  chat: Chat,
  effect: Effect<'saveDraft'>,
): Promise<void> {
  const { conversation: id, text } = effect;
  const reportSaved = engine.bindToMachine((saved: boolean) => ({
    type: 'draftSaved',
    conversation: chat.id,
    saved,
  }));
  const files = effect.files.map(({ id: _id, receipt: _receipt, ...info }) => info);
  try {
    await backend.saveDraft?.(id, { text, files });
    reportSaved(chat.id === id);
  } catch {
    reportSaved(false);
  }
}

async function listWorkspace(
  { engine, backend }: Context,
  chat: Chat,
  { turn }: Effect<'listWorkspace'>,
): Promise<void> {
  const reportListing = engine.bindToMachine((listing?: WorkspaceListing) => ({
    type: 'workspaceListed',
    conversation: chat.id,
    turn,
    listing,
  }));
  // Without a listing, the artifact list still has all that the tool calls show.
  reportListing(await backend.listWorkspace?.(chat.id).catch(() => undefined));
}

async function cancelTurn({ engine, backend }: Context, effect: Effect<'cancel'>): Promise<void> {
  try {
    await backend.cancel(effect.conversation, effect.stream);
  } catch (error) {
    engine.reportProblem({ code: 'stop', error, conversationId: effect.conversation });
  }
}

function closeStream({ openStreams }: Context, streamId: string): void {
  openStreams.get(streamId)?.abort();
  openStreams.delete(streamId);
}

async function followStream(context: Context, chat: Chat, effect: Effect<'follow'>): Promise<void> {
  const { engine, backend, openStreams } = context;
  const { conversation: id, stream: streamId, after } = effect;
  const controller = new AbortController();
  const { signal } = controller;
  const { push } = chat.stream(streamId);
  closeStream(context, streamId);
  openStreams.set(streamId, controller);
  let failure: { error: unknown } | undefined;
  try {
    await backend.follow(id, {
      streamId,
      after,
      signal,
      push: (event) => (signal.aborted ? 'stale' : push(event)),
    });
  } catch (error) {
    failure = { error };
  }
  if (signal.aborted) return;
  openStreams.delete(streamId);
  engine.step({
    type: 'streamClosed',
    conversation: chat.id,
    stream: streamId,
    ...(failure && { failure: marshalFailure(failure.error), error: getErrorMessage(failure.error) }),
  });
  if (failure) engine.reportProblem({ code: 'stream', ...failure, conversationId: chat.id });
}
