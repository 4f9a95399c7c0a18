// These functions are serialized and run in the page, so none may refer to another.
import type { Point } from './driver.ts';
import type { Target } from './selectors.ts';

export function getVisibleTexts(selector: string): string[] {
  return [...document.querySelectorAll(selector)]
    .filter((element) => element.checkVisibility({ visibilityProperty: true }))
    .map((element) => (element.textContent ?? '').replace(/[\s\u200b]+/g, ' ').trim());
}

/** Scrolls `target` into view, and returns its centre and whether a click there would reach it. */
export function locateTarget({ selector, name }: Target): (Point & { isClickable: boolean }) | null {
  const element = [...document.querySelectorAll<HTMLElement>(selector)].findLast(
    (candidate) =>
      candidate.checkVisibility() &&
      (!name || [candidate.textContent?.trim(), candidate.title].includes(name)),
  );
  if (!element) return null;
  element.scrollIntoView({ block: 'nearest', behavior: 'instant' });
  const { left, top, width, height } = element.getBoundingClientRect();
  const [x, y] = [Math.round(left + width / 2), Math.round(top + height / 2)];
  return {
    x,
    y,
    isClickable: element.contains(document.elementFromPoint(x, y)) && !element.matches(':disabled'),
  };
}

/** Appends uncaught errors to sessionStorage, where they outlive a reload. */
export function recordUncaughtErrors(): void {
  const recordError = (error: unknown): void =>
    sessionStorage.setItem('uncaughtErrors', `${sessionStorage.getItem('uncaughtErrors') ?? ''}${error}\n`);
  addEventListener('error', (event) => recordError(`${event.message} at ${event.filename}:${event.lineno}`));
  addEventListener('unhandledrejection', (event) => recordError(`${event.reason} ${event.reason?.stack}`));
}

export function getUncaughtErrors(): string {
  return sessionStorage.getItem('uncaughtErrors') ?? '';
}

/** Counts the DOM mutations after which the document contains `text`. `getMutationCount` reads the count. */
export function watchForText(text: string): void {
  const { dataset } = document.documentElement;
  dataset.mutationCount = '0';
  new MutationObserver(() => {
    if (document.body.textContent?.includes(text))
      dataset.mutationCount = `${Number(dataset.mutationCount) + 1}`;
  }).observe(document.body, { subtree: true, childList: true, characterData: true });
}

export function getMutationCount(): number {
  return Number(document.documentElement.dataset.mutationCount);
}

/** Resolves after one round trip to the server and the next paint. */
export async function waitForRoundTrip(): Promise<void> {
  await (await fetch('/api/auth/status')).text();
  await new Promise((resolve) => requestAnimationFrame(() => requestAnimationFrame(resolve)));
}
