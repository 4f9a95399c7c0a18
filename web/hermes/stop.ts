// Routes the page's Stop and Interrupt to the core.
import type { Adapter } from './adapter.ts';
import { getPatcher } from './page.ts';

export function patchStop(adapter: Adapter): void {
  const patcher = getPatcher('transcript');
  patcher.replace('cancelStream', async (reason?: string) => {
    const { chat } = adapter.writingPane;
    const newestQueued = chat.view.queue.at(-1);
    if (newestQueued && reason?.endsWith('interrupt')) chat.outbox.sendNow(newestQueued.id);
    else chat.stop();
    return true;
  });
  // The page offers Stop only once it has a stream id. The core can stop a send that has no reply yet.
  patcher.wrap('getComposerPrimaryAction', (original) => () => {
    const action: string = original();
    const isLocked = document.getElementById('msg')?.hasAttribute('disabled');
    return action === 'disabled' && !isLocked && adapter.activePane.chat.view.busy ? 'stop' : action;
  });
}
