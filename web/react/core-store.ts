// The state that a provider shares with its hooks. It has no dependency on React.
import type { Chat, Core } from 'turnkeep';

export interface CoreState {
  readonly core: Core<unknown> | undefined;
  readonly loadError: Error | undefined;
  /** Text typed before the core had loaded, by conversation id. */
  readonly earlyInputs: ReadonlyMap<string, string>;
  /** Why the last send failed, by conversation. */
  readonly sendErrors: ReadonlyMap<Chat<unknown>, Error>;
}

export const INITIAL_STATE: CoreState = {
  core: undefined,
  loadError: undefined,
  earlyInputs: new Map(),
  sendErrors: new Map(),
};

export const toError = (cause: unknown): Error =>
  cause instanceof Error ? cause : new Error(String(cause), { cause });

function withEntry<Key, Value>(map: ReadonlyMap<Key, Value>, key: Key, value?: Value): Map<Key, Value> {
  const copy = new Map(map);
  if (value) copy.set(key, value);
  else copy.delete(key);
  return copy;
}

export class CoreStore {
  #state = INITIAL_STATE;
  #listeners = new Set<() => void>();
  #retainCount = 0;
  /** Identifies the current load, so that a core which arrives after its provider has unmounted is closed. */
  #loading: Promise<Core<unknown>> | undefined;
  /** One entry for each mounted `useChat`, in mount order. */
  #openChats: Chat<unknown>[] = [];

  getState = (): CoreState => this.#state;

  subscribe = (listener: () => void): (() => void) => {
    this.#listeners.add(listener);
    return () => void this.#listeners.delete(listener);
  };

  /**
   * Loads the core, and returns the function that closes it. StrictMode releases and retains again within one task,
   * and keeps the same core.
   */
  retainCore(loadCore: () => Promise<Core<unknown>>): () => void {
    this.#retainCount++;
    if (!this.#loading) this.#startLoad(loadCore());
    return () => {
      this.#retainCount--;
      queueMicrotask(() => this.#retainCount || this.#closeCore());
    };
  }

  /** Resolves with the core once it has loaded. Rejects if it could not. */
  waitForCore(): Promise<Core<unknown>> {
    return new Promise((resolve, reject) => {
      const checkState = (): void => {
        const { core, loadError } = this.#state;
        if (!core && !loadError) return;
        unsubscribe();
        if (core) resolve(core);
        else reject(loadError);
      };
      const unsubscribe = this.subscribe(checkState);
      checkState();
    });
  }

  /** Puts `chat` on screen, and returns the function that gives the screen back to the previous one. */
  openChat(core: Core<unknown>, chat: Chat<unknown>): () => void {
    const openChats = this.#openChats;
    if (openChats.at(-1) !== chat) core.open(chat.id);
    openChats.push(chat);
    return () => {
      const shownChat = openChats.at(-1);
      openChats.splice(openChats.lastIndexOf(chat), 1);
      const previousChat = openChats.at(-1);
      // The other components may be unmounting in the same commit.
      if (previousChat && previousChat !== shownChat) {
        queueMicrotask(() => openChats.at(-1) === previousChat && core.open(previousChat.id));
      }
    };
  }

  setEarlyInput(id: string, text: string): void {
    this.#setState({ earlyInputs: withEntry(this.#state.earlyInputs, id, text) });
  }

  setSendError(chat: Chat<unknown>, error: Error | undefined): void {
    const { sendErrors } = this.#state;
    if (sendErrors.get(chat) !== error) this.#setState({ sendErrors: withEntry(sendErrors, chat, error) });
  }

  #startLoad(loading: Promise<Core<unknown>>): void {
    this.#loading = loading;
    loading
      .then((core) => {
        if (this.#loading !== loading) return core.close();
        // With an empty base, a stored draft is kept too.
        for (const [id, text] of this.#state.earlyInputs) core.chat(id).draft.edit(text, '');
        return this.#setState({ ...INITIAL_STATE, core });
      })
      .catch((error) => this.#loading === loading && this.#setState({ loadError: toError(error) }));
  }

  #closeCore(): void {
    const { core, earlyInputs } = this.#state;
    this.#loading = undefined;
    this.#setState({ ...INITIAL_STATE, earlyInputs });
    core?.close();
  }

  #setState(fields: Partial<CoreState>): void {
    this.#state = { ...this.#state, ...fields };
    for (const listener of this.#listeners) listener();
  }
}
