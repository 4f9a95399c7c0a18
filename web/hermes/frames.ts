// Waits for the browser to paint.
import { setUnscopedTimeout } from './scope.ts';

/** A tab that is hidden meanwhile, or covered, paints no frames. */
const FRAME_TIMEOUT_MS = 250;

/** Resolves in a task that follows the next frame. */
export const waitForPaint = (): Promise<void> =>
  new Promise((resolve) => {
    requestAnimationFrame(() => setUnscopedTimeout(resolve, 0));
    setUnscopedTimeout(resolve, document.hidden ? 0 : FRAME_TIMEOUT_MS);
  });
