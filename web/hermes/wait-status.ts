// Says above the composer what the conversation on screen waits for.
import type { View } from 'turnkeep';
import { type TextKey, translate } from '../ui/translations.ts';
import type { Adapter } from './adapter.ts';
import { callPage } from './page.ts';

function getStatusKey({ rewrite, waitReason, live }: View): TextKey | undefined {
  if (rewrite) return 'rewriteWait';
  if (waitReason === 'retrying') return 'retryingWait';
  return live?.reconnecting ? 'reconnecting' : undefined;
}

export function paintWaitStatus(adapter: Adapter): void {
  let paintedKey: TextKey | undefined;
  adapter.painters.push((view) => {
    const key = getStatusKey(view);
    if (key === paintedKey) return;
    paintedKey = key;
    document.getElementById('msgInner')?.setAttribute('aria-busy', `${!!view.rewrite}`);
    callPage('setComposerStatus', key ? translate(key) : '');
  });
}
