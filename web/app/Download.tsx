import type { JSX } from 'preact';
import { useState } from 'preact/hooks';
import type { Chat, Message } from 'turnkeep';
import { formatMessageBody } from '../commands/export.ts';
import { saveFile } from '../ui/dom.ts';
import { reportFailure } from './actions.ts';

async function downloadMarkdown(chat: Chat, title: string): Promise<void> {
  const formatSection = (message: Message): string => {
    const body = formatMessageBody(message);
    return body && `\n## ${message.role}\n\n${body}\n`;
  };
  const markdown = `# ${title}\n${(await chat.export()).map(formatSection).join('')}`;
  saveFile(`${title}.md`, new Blob([markdown], { type: 'text/markdown' }));
}

export function Download({ chat, title }: { chat: Chat; title: string }): JSX.Element {
  const [pendingChats, setPendingChats] = useState<Chat[]>([]);
  const isBusy = pendingChats.includes(chat);
  const handleClick = async (click: MouseEvent): Promise<void> => {
    // With the whole history loaded, a download completes before the second click of a double click.
    if (isBusy || click.detail > 1) return;
    setPendingChats([...pendingChats, chat]);
    await reportFailure(`Download of “${title}”`, downloadMarkdown(chat, title));
    setPendingChats((chats) => chats.filter((other) => other !== chat));
  };
  return (
    <button type="button" disabled={!chat.id} aria-busy={isBusy} onClick={handleClick}>
      {isBusy ? 'Downloading…' : 'Download'}
    </button>
  );
}
