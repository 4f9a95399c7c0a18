// Browsers have no async context, so this implements one: each continuation runs in the scope of the
// operation that it belongs to, and the page's state answers for that scope's conversation.
import type { Send } from 'turnkeep';
import { getPatcher } from './page.ts';
import type { Pane } from './pane.ts';

/** One call of the page's `send`. */
export interface SendCall {
  text: string;
  /** The message, while it is in custody. */
  send?: Send | undefined;
  /** The page keeps its own drafts, and so restores a failed send by itself. */
  isRestoredByPage?: boolean;
  /** The uploads are for a steer, which starts no turn. */
  isSteer?: boolean;
  /** The core shows the prompt. */
  isPromptShown?: boolean;
  /** The message comes from the queue, so the turn that makes the conversation busy is its own. */
  isDequeued?: boolean;
  /** The core repeats the request that the page made. */
  isRetrying?: boolean;
  /** The page has put the message in the queue. */
  isQueued?: boolean;
  hasReturned?: boolean;
}

export interface Scope {
  pane: Pane;
  visit: object;
  /** The operation concerns the conversation. Any other only has its rows and typing filed under it. */
  isOwned: boolean;
  /** The core already has the outcome, so the page's own handling of it must have no effect. */
  isVoid?: boolean;
  /** The page is handling a turn's ending. A row that it adds stands in for a stored one, or is a status. */
  isTurnEnding?: boolean;
  sendCall?: SendCall | undefined;
  /** Substitutes for the composer. `base` is the draft that `text` was derived from. */
  composer?: { text: string; base: string; files?: File[] } | undefined;
  /** The draft's text as the operation last read it. */
  lastReadDraft: string;
  /** The note id of the command that the operation answers. */
  commandId?: string | undefined;
  /** The key of the last row that a fork copies. */
  forkKey?: number | undefined;
}

/** Longer timers are the page's polls and clean-ups, not a step of one operation. */
const MAX_INHERITED_TIMER_MS = 3000;

export const setUnscopedTimeout: (callback: () => void, delayMs: number) => number =
  window.setTimeout.bind(window);

export class ScopeRunner {
  current: Scope | undefined;
  /** Called when the outermost scope is entered. */
  readonly enterListeners: ((scope: Scope) => void)[] = [];
  /** Called when the outermost scope is left, while it is still current. */
  readonly leaveListeners: ((scope: Scope) => void)[] = [];
  /** Called after that, with no scope open. */
  readonly idleListeners: (() => void)[] = [];
  #nestingDepth = 0;
  readonly #pendingCallbacks: [Scope, () => void][] = [];
  readonly #channel = new MessageChannel();

  // The browser drains every microtask between two listeners of one event. So the first listener enters a
  // scope and resumes a continuation, everything that follows from it runs, and the second leaves.
  constructor() {
    const { port1 } = this.#channel;
    port1.addEventListener('message', () => {
      const [scope, callback] = this.#pendingCallbacks.shift() as [Scope, () => void];
      this.#enterScope(scope);
      callback();
    });
    port1.addEventListener('message', () => this.#leaveScope());
    port1.start();
  }

  /** Whether any scope is open, including one that `runInScope` has suspended. */
  get isOpen(): boolean {
    return !!this.current || this.#nestingDepth > 0;
  }

  /** Runs synchronous code in `scope`, or in none if that is undefined. */
  runInScope<Value>(scope: Scope | undefined, callback: () => Value): Value {
    const outerScope = this.current;
    const isOutermost = scope && !this.isOpen;
    if (isOutermost) this.#enterScope(scope);
    else this.current = scope;
    this.#nestingDepth++;
    try {
      return callback();
    } finally {
      this.#nestingDepth--;
      if (isOutermost) this.#leaveScope();
      else this.current = outerScope;
    }
  }

  /** Settles as `result` does, and everything that awaits it runs in `scope`. */
  settleInScope<Value>(result: Value | Promise<Value>, scope: Scope): Promise<Value> {
    return new Promise((resolve, reject) => {
      const resumeCaller = (settle: () => void): void => {
        if (this.current === scope) settle();
        else this.#postCallback(scope, settle);
      };
      Promise.resolve(result).then(
        (value) => resumeCaller(() => resolve(value)),
        (error) => resumeCaller(() => reject(error)),
      );
    });
  }

  /** Makes each short timer inherit the scope that set it. */
  patchTimers(): void {
    const patcher = getPatcher('transcript');
    // A timer that has fired waits for its scope, and can be cleared meanwhile.
    const firedIds = new Set<number>();
    patcher.wrap('setTimeout', (original) => (callback, delayMs, ...args) => {
      const scope = this.current;
      if (!scope || typeof callback !== 'function' || delayMs > MAX_INHERITED_TIMER_MS)
        return original(callback, delayMs, ...args);
      const id: number = original(() => {
        firedIds.add(id);
        this.#postCallback(scope, () => firedIds.delete(id) && callback(...args));
      }, delayMs);
      return id;
    });
    patcher.wrap('clearTimeout', (original) => (id) => {
      firedIds.delete(id);
      original(id);
    });
  }

  #postCallback(scope: Scope, callback: () => void): void {
    this.#channel.port2.postMessage(this.#pendingCallbacks.push([scope, callback]));
  }

  #enterScope(scope: Scope): void {
    this.current = scope;
    for (const listener of this.enterListeners) listener(scope);
  }

  #leaveScope(): void {
    const scope = this.current as Scope;
    try {
      for (const listener of this.leaveListeners) listener(scope);
    } finally {
      this.current = undefined;
      for (const listener of this.idleListeners) listener();
    }
  }
}
