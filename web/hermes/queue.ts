// Puts the core's queue behind the page's queue functions and card.
import type { View, Waiting } from 'turnkeep';
import type { Adapter } from './adapter.ts';
import { callPage, doNothing, getPatcher } from './page.ts';
import type { Pane } from './pane.ts';
import { addQueueControls, blurQueueButton, findEditedMessageId, findQueueCard } from './queue-controls.ts';
import { getQueueOptions, type QueueOptions } from './queue-options.ts';

/** A queued message as the page lists it. The page identifies an entry by `_queued_at`. */
interface QueueEntry extends QueueOptions {
  text: string;
  files?: readonly File[];
  _queued_at?: unknown;
}

const createEntry = ({ id, text, files, options }: Waiting): QueueEntry => ({
  ...(options as QueueOptions),
  text,
  files,
  _queued_at: id,
});

export class Queue {
  readonly #adapter: Adapter;
  /** The array that the page reads as the queue on screen, and mutates. */
  #entries: QueueEntry[] = [];
  /** What `#entries` was derived from. */
  #source: (Pick<View, 'queue' | 'waitReason' | 'inputs'> & { pane: Pane }) | undefined;

  constructor(adapter: Adapter) {
    this.#adapter = adapter;
  }

  installPatches(): void {
    const adapter = this.#adapter;
    const patcher = getPatcher('drafts');
    patcher.replace('_getSessionQueue', (id) => {
      if (adapter.isIdOf(id, adapter.pane)) return this.#entries;
      return id ? adapter.getPane(id).chat.view.queue.map(createEntry) : [];
    });
    patcher.replace('shiftQueuedSessionMessage', () => null);
    patcher.replace('_persistSessionQueueStorage', doNothing);
    patcher.replace('queueSessionMessage', (id: string, entry: QueueEntry) => this.#enqueueEntry(id, entry));
    patcher.wrap('updateQueueBadge', (original) => (id) => {
      if (adapter.isShadowed) return;
      this.#syncEntryMutations();
      blurQueueButton();
      adapter.scopes.runInScope(undefined, () => original(id));
      addQueueControls(adapter.pane.chat);
    });
    for (const type of ['focusin', 'input']) {
      findQueueCard()?.addEventListener(type, ({ target }) => {
        const { chat } = adapter.pane;
        const id = findEditedMessageId(target);
        if (id && chat.view.queue.some((message) => message.id === id))
          chat.inputs.edit(id, (target as Element).textContent ?? '');
      });
    }
    findQueueCard()?.addEventListener('focusout', ({ target, relatedTarget }) => {
      // The page has saved the text by now.
      const id = findEditedMessageId(target);
      if (id) adapter.pane.chat.inputs.close(id);
      // The queue may have changed while an entry was being edited.
      const hasLeftCard = !findQueueCard()?.contains(relatedTarget as Node | null);
      if (hasLeftCard && !(target instanceof HTMLButtonElement)) setTimeout(() => this.#renderCard());
    });
    adapter.painters.push(({ queue, waitReason, inputs }, pane) => {
      const source = this.#source;
      if (
        source?.pane === pane &&
        source.queue === queue &&
        source.waitReason === waitReason &&
        source.inputs === inputs
      )
        return;
      if (source?.pane !== pane) {
        this.#entries = [];
        callPage('_clearQueueCardDisplay');
      }
      this.#deriveEntries(pane);
      this.#renderCard();
    });
  }

  #renderCard(): void {
    const { id } = this.#adapter.pane.chat;
    delete _queueRenderKeys[id];
    callPage('updateQueueBadge', id);
  }

  #enqueueEntry(id: string, entry: QueueEntry): number {
    const adapter = this.#adapter;
    const { scope } = adapter;
    // After a 409 the core already has the message, with its files.
    if (scope?.isVoid) return 0;
    const pane = adapter.getPane(id);
    adapter.core.batch(() => {
      pane.chat
        .hold({ text: entry.text, files: entry.files ?? [] })
        .submit(getQueueOptions(adapter, pane, entry));
      scope?.sendCall?.send?.discard();
    });
    if (scope?.sendCall) Object.assign(scope.sendCall, { send: undefined, isQueued: true });
    return pane.chat.view.queue.length;
  }

  #deriveEntries(pane: Pane): void {
    const { queue, waitReason, inputs } = pane.chat.view;
    this.#source = { pane, queue, waitReason, inputs };
    this.#entries.splice(0, this.#entries.length, ...queue.map(createEntry));
  }

  /** Turns the page's mutations of its array into events. */
  #syncEntryMutations(): void {
    if (!this.#source) return;
    const { pane, queue } = this.#source;
    const { outbox } = pane.chat;
    const entries = this.#entries;
    const isQueued = (id: string): boolean => pane.chat.view.queue.some((message) => message.id === id);
    const findMessage = (entry: QueueEntry): Waiting | undefined =>
      queue.find(({ id }) => id === entry._queued_at);
    const removedIds = queue
      .map(({ id }) => id)
      .filter((id) => isQueued(id) && !entries.some((entry) => entry._queued_at === id));
    // Only Combine adds an entry, which replaces all the others.
    const combined = entries.find((entry) => !findMessage(entry));
    this.#source = undefined;
    this.#adapter.core.batch(() => {
      if (combined) return outbox.combine(removedIds, combined.text);
      entries.forEach((entry, index) => {
        const message = findMessage(entry) as Waiting;
        if (!isQueued(message.id)) return;
        if (message.text !== entry.text) outbox.edit(message.id, entry.text);
        else if (!removedIds.length && message !== queue[index]) outbox.move(message.id, index);
      });
      for (const id of removedIds) outbox.discard(id);
    });
    this.#deriveEntries(pane);
  }
}
