// The browser's Find sees only rendered rows. After its shortcut, every block renders, one in each task.
import { useLayoutEffect, useState } from 'preact/hooks';

/** The function that reveals each mounted block that Find has not revealed yet. */
const pendingReveals = new Set<() => void>();
let isFinding = false;
let timer: ReturnType<typeof setTimeout> | undefined;

function scheduleReveal(): void {
  if (!isFinding || !pendingReveals.size || timer !== undefined) return;
  timer = setTimeout(() => {
    timer = undefined;
    if (isFinding) [...pendingReveals].at(-1)?.();
    scheduleReveal();
  });
}

export function watchFindShortcut(): void {
  addEventListener('keydown', ({ key, ctrlKey, metaKey }) => {
    isFinding ||= key === 'F3' || ((ctrlKey || metaKey) && /^[fg]$/i.test(key));
    scheduleReveal();
  });
}

/** A page is not told when Find closes, so it lasts until the user leaves the conversation. */
export function endFind(): void {
  isFinding = false;
}

/** Returns whether a block must be rendered for Find. */
export function useRevealForFind(): boolean {
  const [isRevealed, setIsRevealed] = useState(false);
  useLayoutEffect(() => {
    const revealBlock = (): void => {
      pendingReveals.delete(revealBlock);
      setIsRevealed(true);
    };
    pendingReveals.add(revealBlock);
    scheduleReveal();
    return () => void pendingReveals.delete(revealBlock);
  }, []);
  return isRevealed;
}
