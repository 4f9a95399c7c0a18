// The page replaces the Send button's icon at every key press, which costs two layouts of the page.
import { getPatcher } from './page.ts';

export function patchSendButton(): void {
  let painted: { action: string; icon: Node | null } | undefined;
  getPatcher('transcript').wrap(
    '_setComposerPrimaryButtonIcon',
    (original) => (button: Element, action: string) => {
      if (action === painted?.action && button.firstChild === painted.icon) return;
      original(button, action);
      painted = { action, icon: button.firstChild };
    },
  );
}
