import { useSyncExternalStore } from 'preact/compat';
import { useMemo } from 'preact/hooks';
import type { Chat, InputTarget, Row, View } from 'turnkeep';

/** One part of a conversation's view. The component renders again only when that part changes. */
export const useView = <Part>(chat: Chat, selectPart: (view: View) => Part): Part =>
  useSyncExternalStore(chat.subscribe, () => selectPart(chat.view));

/** With the frame that follows, a token shows within 100 ms. */
const TOKEN_RENDER_INTERVAL_MS = 60;

function createPacedRows(chat: Chat): Pick<Store<readonly Row[]>, 'get' | 'subscribe'> {
  let shownView = chat.view;
  return {
    get: () => shownView.rows,
    subscribe(listener) {
      let timer: ReturnType<typeof setTimeout> | undefined;
      const showView = (): void => {
        clearTimeout(timer);
        timer = undefined;
        if (shownView.rows === chat.view.rows) return;
        shownView = chat.view;
        if (shownView.live) timer = setTimeout(showView, TOKEN_RENDER_INTERVAL_MS);
        listener();
      };
      const unsubscribe = chat.subscribe(({ history }) => {
        // `history` is replaced whenever a row is added, is removed or changes its status.
        if (timer === undefined || history !== shownView.history) showView();
      });
      showView();
      return () => {
        clearTimeout(timer);
        unsubscribe();
      };
    },
  };
}

/** A conversation's rows. The tokens of one interval are rendered together, and any other change at once. */
export function usePacedRows(chat: Chat): readonly Row[] {
  const { subscribe, get } = useMemo(() => createPacedRows(chat), [chat]);
  return useSyncExternalStore(subscribe, get);
}

interface Store<Value> {
  get(): Value;
  set(value: Value): void;
  subscribe(listener: () => void): () => void;
}

/** Holds page state that belongs to no conversation. */
export function createStore<Value>(value: Value): Store<Value> {
  const listeners = new Set<() => void>();
  return {
    get: () => value,
    set(nextValue) {
      value = nextValue;
      for (const listener of listeners) listener();
    },
    subscribe(listener) {
      listeners.add(listener);
      return () => void listeners.delete(listener);
    },
  };
}

export const useStore = <Value>(store: Store<Value>): Value =>
  useSyncExternalStore(store.subscribe, store.get);

/** The text of one text box, or undefined while it is closed. */
export const useInputText = (chat: Chat, target: InputTarget): string | undefined =>
  useView(chat, (view) => view.inputs.find((input) => input.target === target)?.text);
