// Makes the page's Markdown download wait for the whole transcript.
import { formatMessageBody } from '../commands/export.ts';
import { reasonOf } from '../ui/notice.ts';
import { translate } from '../ui/translations.ts';
import type { Adapter } from './adapter.ts';
import { showErrorToast } from './page.ts';
import { runWithMessages } from './projection.ts';

async function downloadTranscript(adapter: Adapter, button: HTMLElement, click: MouseEvent): Promise<void> {
  const { chat } = adapter.pane;
  if (!chat.id || button.ariaBusy === 'true' || click.detail > 1) return;
  button.ariaBusy = 'true';
  try {
    // The page leaves out every row whose role is `tool`, and all of a row but its text.
    const messages = (await chat.export()).map((message) => ({
      ...message,
      role: message.role === 'tool' ? 'tool result' : `${message.role}`,
      content: formatMessageBody(message),
    }));
    runWithMessages(adapter.pane, messages, () => button.onclick?.(click as PointerEvent));
  } catch (error) {
    showErrorToast(translate('notDownloaded', reasonOf(error)));
  } finally {
    button.ariaBusy = null;
  }
}

export function patchDownload(adapter: Adapter): void {
  const button = document.getElementById('btnDownload');
  button?.addEventListener(
    'click',
    (click) => {
      click.stopImmediatePropagation();
      downloadTranscript(adapter, button, click);
    },
    true,
  );
}
