import { useEffect, useMemo, useSyncExternalStore } from 'react';
import type { Chat, Message, Row, View } from 'turnkeep';
import { type ChatActions, createActions } from './actions.js';
import { useCore, useCoreState, useCoreStore } from './provider.js';
import { EMPTY_VIEW } from './view.js';

export type { SendContent } from './actions.js';

export type ChatStatus = 'ready' | 'submitted' | 'streaming' | 'error';

export interface ChatHelpers<M = Message> extends View<M>, ChatActions {
  /** Empty until a new conversation has its id. */
  readonly id: string;
  /** The conversation's handle, or undefined until the core has loaded. */
  readonly chat: Chat<M> | undefined;
  /** Each row's message, without the gaps. */
  readonly messages: M[];
  /** The draft's text. */
  readonly input: string;
  readonly status: ChatStatus;
  /** Why the core did not load, or why the last send, read or answer failed. */
  readonly error: Error | undefined;
}

type ViewReader = (view: View<unknown>) => unknown;

const messagesByRows = new WeakMap<readonly Row<unknown>[], unknown[]>();

function getMessages({ rows }: View<unknown>): unknown[] {
  const messages =
    messagesByRows.get(rows) ?? rows.filter((row) => row.status !== 'gap').map((row) => row.message);
  messagesByRows.set(rows, messages);
  return messages;
}

const getErrorText = (view: View<unknown>): string =>
  view.history.error || (!view.busy && view.rows.at(-1)?.error) || '';

function getStatus(view: View<unknown>): ChatStatus {
  if (view.busy) return view.live?.segments.length ? 'streaming' : 'submitted';
  return getErrorText(view) ? 'error' : 'ready';
}

const getDraftText = (view: View<unknown>): string => view.draft.text;

const FIELD_READERS = Object.keys(EMPTY_VIEW).map((name): [string, ViewReader] => [
  name,
  (view) => view[name as keyof View],
]);

/** Subscribes to a conversation, and notifies only of a change in its id or in what `readers` return. */
function createSubscription(chat: Chat<unknown> | undefined, readers: Set<ViewReader>) {
  return (listener: () => void): (() => void) => {
    if (!chat) return () => {};
    let { view: previousView, id: previousId } = chat;
    return chat.subscribe((view) => {
      const isChanged =
        chat.id !== previousId || [...readers].some((read) => read(view) !== read(previousView));
      [previousView, previousId] = [view, chat.id];
      if (isChanged) listener();
    });
  };
}

/**
 * Puts a conversation on screen, and returns its view and actions. Without an id it is a new one.
 * The component renders again only for a change in a field that it has read.
 */
export function useChat<M = Message>({ id = '' }: { id?: string | undefined } = {}): ChatHelpers<M> {
  const store = useCoreStore();
  const core = useCore<unknown>();
  const { chat, readers, subscribe, actions } = useMemo(() => {
    const chat = core?.chat(id);
    const readers = new Set<ViewReader>();
    return {
      chat,
      readers,
      subscribe: createSubscription(chat, readers),
      actions: createActions(store, id, chat),
    };
  }, [store, core, id]);
  useEffect(() => core && chat && store.openChat(core, chat), [store, core, chat]);

  const view = useSyncExternalStore<View<unknown>>(
    subscribe,
    () => chat?.view ?? EMPTY_VIEW,
    () => EMPTY_VIEW,
  );
  const currentId = useSyncExternalStore(
    subscribe,
    () => chat?.id ?? id,
    () => id,
  );
  const earlyInput = useCoreState(store, (state) => state.earlyInputs.get(id));
  const callError = useCoreState(store, (state) => state.loadError ?? (chat && state.sendErrors.get(chat)));
  const errorText = getErrorText(view);
  const error = useMemo(
    () => callError ?? (errorText ? new Error(errorText) : undefined),
    [callError, errorText],
  );

  function readField<Value>(read: (view: View<unknown>) => Value): Value {
    readers.add(read);
    return read(view);
  }
  const helpers = {
    ...actions,
    id: currentId,
    chat,
    get messages() {
      return readField(getMessages);
    },
    get input() {
      const text = readField(getDraftText);
      return earlyInput ?? text;
    },
    get status() {
      const status = readField(getStatus);
      return status === 'ready' && callError ? 'error' : status;
    },
    get error() {
      readField(getErrorText);
      return error;
    },
  };
  for (const [name, read] of FIELD_READERS) {
    Object.defineProperty(helpers, name, { enumerable: true, get: () => readField(read) });
  }
  return helpers as ChatHelpers<M>;
}
