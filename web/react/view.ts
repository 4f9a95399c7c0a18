import { useRef, useSyncExternalStore } from 'react';
import type { Chat, View } from 'turnkeep';

/** What a server renders, and a browser until the core has loaded. */
export const EMPTY_VIEW: View<never> = {
  rows: [],
  live: null,
  draft: { text: '', files: [], missing: [] },
  artifacts: { items: [], complete: false },
  queue: [],
  unsent: [],
  interactions: [],
  inputs: [],
  todos: [],
  rewrite: null,
  busy: false,
  waitReason: '',
  history: { offset: 0, total: 0, loaded: false, loading: false, complete: false, error: '', workspace: '' },
};

export const subscribeToNothing = (): (() => void) => () => {};

/** Returns one part of a conversation's view. The component renders again only when `isEqual` says that it differs. */
export function useChatView<M, Part>(
  chat: Chat<M> | undefined,
  selectPart: (view: View<M>) => Part,
  isEqual: (previous: Part, next: Part) => boolean = Object.is,
): Part {
  // React requires the same value for the same view, and a selector may build a new object at each call.
  const cache = useRef<{ view: View<M>; selectPart: unknown; part: Part }>(undefined);
  const getPart = (view: View<M>): Part => {
    const previous = cache.current;
    if (previous?.view === view && previous.selectPart === selectPart) return previous.part;
    const nextPart = selectPart(view);
    const part = previous && isEqual(previous.part, nextPart) ? previous.part : nextPart;
    cache.current = { view, selectPart, part };
    return part;
  };
  return useSyncExternalStore(
    chat?.subscribe ?? subscribeToNothing,
    () => getPart(chat?.view ?? EMPTY_VIEW),
    () => getPart(EMPTY_VIEW),
  );
}
