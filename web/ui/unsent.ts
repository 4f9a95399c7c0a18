import type { Chat, Waiting } from 'turnkeep';
import { createButton, createElement } from './dom.ts';
import { bindText, translate } from './translations.ts';

const HEADING_ID = 'turnkeep-unsent-heading';

function createItem(chat: Chat, { id, text, files, missing }: Waiting): HTMLElement {
  const fileNames = [...files.map((file) => file.name), ...missing].join(', ');
  return createElement(
    'li',
    {},
    createElement('div', {}, createElement('p', {}, text), createElement('small', {}, fileNames)),
    createButton(translate('restore'), () => chat.outbox.restore(id)),
    createButton(translate('discard'), () => chat.outbox.discard(id)),
  );
}

/** Creates the list of a conversation's unsent items. Call `show` whenever the view or the conversation changes. */
export function createUnsent(): { element: HTMLElement; show(chat: Chat): void } {
  const list = createElement('ul');
  const region = createElement(
    'section',
    { class: 'turnkeep-unsent', 'aria-labelledby': HEADING_ID, hidden: '' },
    bindText(createElement('strong', { id: HEADING_ID }), 'unsentMessages'),
    list,
  );
  let shown: { items: readonly Waiting[]; language: string } | undefined;
  return {
    element: region,
    show(chat) {
      const [items, language] = [chat.view.unsent, document.documentElement.lang];
      if (shown?.items === items && shown.language === language) return;
      shown = { items, language };
      region.hidden = !items.length;
      list.replaceChildren(...items.map((item) => createItem(chat, item)));
    },
  };
}
