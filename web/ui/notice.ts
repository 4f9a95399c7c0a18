import type { Problem } from 'turnkeep';
import { createButton, createElement } from './dom.ts';
import { translate } from './translations.ts';

let notices: HTMLElement | undefined;

/** Shows a message at the top of the page until the user dismisses it. */
export function showNotice(text: string): void {
  notices ??= createElement('div', { class: 'turnkeep-notices' });
  // A script in the head may have something to say before there is a body.
  if (!notices.isConnected) (document.body ?? document.documentElement).append(notices);
  if ([...notices.children].some((shown) => shown.textContent === text)) return;
  const dismiss = createButton('', () => notice.remove(), { 'aria-label': translate('dismiss') });
  const notice = createElement('div', { role: 'status', class: 'turnkeep-notice' }, text, dismiss);
  notices.prepend(notice);
}

export const reasonOf = (error: unknown): string =>
  error instanceof Error ? error.message || error.name : `${error}`;

function describeProblem(
  { error, scope, fileName = '' }: Problem,
  code: Exclude<Problem['code'], 'stream'>,
): string {
  const reason = Object(error).name === 'QuotaExceededError' ? translate('storageFull') : reasonOf(error);
  const subject = scope === 'file' || scope === 'record' ? scope : code;
  return translate(`${subject}Problem`, reason, fileName);
}

/** For `createCore({ onProblem })`. A failed stream shows on its answer instead, as reconnecting. */
export function reportProblem(problem: Problem): void {
  if (problem.code !== 'stream') showNotice(describeProblem(problem, problem.code));
}
