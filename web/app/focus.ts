import type { RefObject } from 'preact';
import { useLayoutEffect } from 'preact/hooks';

export const COMPOSER_ID = 'composer';

export const focusComposer = (): void => document.getElementById(COMPOSER_ID)?.focus();

/**
 * Keeps the focus when a render moves, disables or removes the focused control inside `container`. It goes to that
 * control, its list item, the item now at its index, or the composer. It never goes to another item's button, which
 * a key press meant for the first item would reach.
 */
export function useFocusRetention(container: RefObject<HTMLElement | null>): void {
  const control =
    container.current?.contains(document.activeElement) && (document.activeElement as HTMLElement);
  const item = control ? control.closest('li') : null;
  const list = item?.parentElement;
  const index = list ? [...list.children].indexOf(item) : 0;
  useLayoutEffect(() => {
    if (!control) return;
    const isUsable = control.isConnected && !control.matches(':disabled');
    if (isUsable) return control.focus({ preventScroll: true });
    // Another component may have moved the focus in the same render.
    if (document.activeElement !== control && document.activeElement !== document.body) return;
    const nextItem = item?.isConnected ? item : (list?.children[index] ?? list?.lastElementChild);
    if (!(nextItem instanceof HTMLElement && nextItem.isConnected)) return focusComposer();
    nextItem.tabIndex = -1;
    nextItem.focus();
  });
}
