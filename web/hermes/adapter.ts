// The state that all seams share: the conversation on screen, the current scope, and the paint hooks.
import type { Chat, Core, View } from 'turnkeep';
import type { Connection } from '../wire/connection.ts';
import { Pane } from './pane.ts';
import { type Scope, ScopeRunner } from './scope.ts';
import { Sidebar } from './sidebar.ts';

export class Adapter {
  readonly scopes = new ScopeRunner();
  readonly sidebar = new Sidebar();
  /** The pane on screen. */
  pane: Pane;
  /** A new object each time that the user asks for a conversation. */
  visit: object = {};
  /** Called with the pane that is about to leave the screen. */
  readonly leavePaneListeners: ((pane: Pane) => void)[] = [];
  /** Each paints one part of the view. They run often, and must be cheap when nothing has changed. */
  readonly painters: ((view: View, pane: Pane) => void)[] = [];
  /** Called after the page has rendered the transcript. */
  readonly renderListeners: ((pane: Pane) => void)[] = [];
  readonly #panes = new WeakMap<Chat, Pane>();
  #isRepaintDue = false;

  constructor(
    readonly core: Core,
    readonly connection: Connection,
    public profile: string,
    /** False if the page keeps its own drafts, because a seam of that group is missing. */
    readonly keepsDrafts: boolean,
  ) {
    this.pane = this.getPaneOfChat(core.chat());
    this.scopes.idleListeners.push(() => this.#runPainters());
  }

  get scope(): Scope | undefined {
    return this.scopes.current;
  }

  /** The user has moved since the current operation began. */
  get hasDeparted(): boolean {
    const { scope } = this;
    return !!scope && (!!scope.isVoid || scope.visit !== this.visit);
  }

  /** The current operation reads its own conversation's state, and must not paint. */
  get isShadowed(): boolean {
    return !!this.scope?.isOwned && this.hasDeparted;
  }

  /** The pane that the page's state stands for. */
  get activePane(): Pane {
    return this.isShadowed ? (this.scope as Scope).pane : this.pane;
  }

  /** The pane that a write belongs to. */
  get writingPane(): Pane {
    return this.hasDeparted ? (this.scope as Scope).pane : this.pane;
  }

  createScope(pane: Pane, isOwned: boolean): Scope {
    return { pane, visit: this.visit, isOwned, lastReadDraft: pane.chat.view.draft.text };
  }

  getPaneOfChat(chat: Chat): Pane {
    const pane = this.#panes.get(chat) ?? new Pane(chat);
    this.#panes.set(chat, pane);
    return pane;
  }

  /** Returns the pane of a conversation id, preferring `likelyPane` if the id names it. */
  getPane(id: string, likelyPane = this.pane): Pane {
    return (
      [likelyPane, this.pane].find((pane) => this.isIdOf(id, pane)) ?? this.getPaneOfChat(this.core.chat(id))
    );
  }

  /** Whether `id` is the current or a former id of the pane's conversation. */
  isIdOf(id: unknown, pane: Pane): boolean {
    return typeof id === 'string' && !!id && (id === pane.chat.id || this.core.chat(id).id === pane.chat.id);
  }

  /** Runs the painters in a microtask, or when the open scope ends. */
  scheduleRepaint(): void {
    if (this.#isRepaintDue) return;
    this.#isRepaintDue = true;
    queueMicrotask(() => {
      if (!this.scopes.isOpen) this.#runPainters();
    });
  }

  #runPainters(): void {
    // The painters' own reads of the page's state must not schedule another run.
    this.#isRepaintDue = true;
    try {
      const { pane } = this;
      for (const paint of this.painters) paint(pane.chat.view, pane);
    } finally {
      this.#isRepaintDue = false;
    }
  }
}
