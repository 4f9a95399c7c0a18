// The page rebuilds its whole sidebar several times in a visit or a send, before the frame that the user waits for.
// This joins those renders into one, after that frame.
import { waitForPaint } from './frames.ts';
import { callPage, getPatcher } from './page.ts';

export class Sidebar {
  #deferralCount = 0;
  #isRenderDue = false;

  /** Defers the page's renders of the sidebar until the next frame is painted. */
  deferRenders(): void {
    this.#deferralCount++;
    waitForPaint().then(() => {
      if (!--this.#deferralCount && this.#isRenderDue) callPage('renderSessionListFromCache');
    });
  }

  /** Moves the highlight to a conversation, which takes no render. */
  selectRow(id: string): void {
    for (const row of document.querySelectorAll<HTMLElement>('#sessionList .session-item'))
      row.classList.toggle('active', row.dataset.sid === id);
  }

  installPatches(): void {
    getPatcher('transcript').wrap('renderSessionListFromCache', (original) => () => {
      this.#isRenderDue = this.#deferralCount > 0;
      if (!this.#isRenderDue) original();
    });
  }
}
