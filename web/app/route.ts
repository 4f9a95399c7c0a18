// The URL holds the open conversation's id, so a reload opens the same one in each tab.
import { useLayoutEffect, useState } from 'preact/hooks';
import type { Chat, Core } from 'turnkeep';
import { showNotice } from '../ui/notice.ts';
import { useView } from './hooks.ts';

export const getSessionUrl = (id: string): string => (id ? `/session/${encodeURIComponent(id)}` : '/');

function getIdFromUrl(): string {
  try {
    return decodeURIComponent(location.pathname.split('/')[2] ?? '');
  } catch {
    history.replaceState(null, '', getSessionUrl(''));
    showNotice('This address is not a valid link to a conversation, so a new chat is open.');
    return '';
  }
}

/** Opens a conversation. Without an id it is a new one. */
export function navigateTo(id = ''): void {
  if (id !== getIdFromUrl()) history.pushState(null, '', getSessionUrl(id));
  dispatchEvent(new PopStateEvent('popstate'));
}

export function useOpenChat(core: Core): Chat {
  const [chat, setChat] = useState(() => core.open(getIdFromUrl()));
  useLayoutEffect(() => {
    const openFromUrl = (): void => setChat(core.open(getIdFromUrl()));
    addEventListener('popstate', openFromUrl);
    return () => removeEventListener('popstate', openFromUrl);
  }, [core]);

  // A conversation gets an id with its first message, and another when it is compressed.
  const id = useView(chat, () => chat.id);
  useLayoutEffect(() => history.replaceState(null, '', getSessionUrl(id)), [id]);
  return chat;
}
