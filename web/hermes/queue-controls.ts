// Adds Send now, Resume and the reason for waiting to the page's queue card.
import type { Chat } from 'turnkeep';
import { createButton, createElement } from '../ui/dom.ts';
import { translate } from '../ui/translations.ts';

export const findQueueCard = (): HTMLElement | null => document.getElementById('queueChips');

const createCardButton = (label: string, onClick: () => void): HTMLElement =>
  createButton(label, onClick, { class: 'queue-card-btn' });

/** The page does not render the card again while it contains the focus, which only an edit in progress needs. */
export function blurQueueButton(): void {
  const { activeElement } = document;
  if (activeElement instanceof HTMLButtonElement && findQueueCard()?.contains(activeElement))
    activeElement.blur();
}

/** Returns the id of the message whose text is `target`, which the user edits in place. */
export const findEditedMessageId = (target: EventTarget | null): string | undefined =>
  (target as Element).closest('.queue-card-text')?.closest<HTMLElement>('.queue-card-row')?.dataset.messageId;

/** Call it directly after the page has had a chance to render the card from `chat.view.queue`. */
export function addQueueControls(chat: Chat): void {
  const { queue, waitReason, inputs } = chat.view;
  const card = findQueueCard();
  for (const control of card?.querySelectorAll('.turnkeep-queue') ?? []) control.remove();
  card?.querySelectorAll<HTMLElement>('.queue-card-row').forEach((row, position) => {
    // A row's position matches the queue only when the row is new. It can outlive a change of the queue.
    row.dataset.messageId ??= queue[position]?.id;
    const index = queue.findIndex(({ id }) => id === row.dataset.messageId);
    const message = queue[index];
    if (!message) return;
    const controls = createElement('span', { class: 'turnkeep-queue' });
    // The edit began before a reload, or in another tab.
    const input = inputs.find(({ target }) => target === message.id);
    const textElement = row.querySelector('.queue-card-text');
    if (input && textElement && textElement !== document.activeElement) {
      textElement.textContent = input.text;
      controls.append(createElement('small', {}, translate('editWait')));
    }
    if (waitReason && index === 0)
      controls.append(createElement('small', {}, translate(`${waitReason}Wait`)));
    if (message.paused && !queue[index - 1]?.paused)
      controls.append(createCardButton(translate('resume'), chat.outbox.resume));
    controls.append(createCardButton(translate('sendNow'), () => chat.outbox.sendNow(message.id)));
    row.lastElementChild?.before(controls);
  });
}
