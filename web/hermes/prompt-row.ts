// Shows a prompt without a render of the whole transcript, as a copy of the previous prompt's row.
import type { Message } from 'turnkeep';
import { callPage, hasPageFunction } from './page.ts';

/** Returns the prompt that `messages` adds to `renderedMessages`, if that is the only change and it is plain text. */
export function findAddedPrompt(renderedMessages: Message[], messages: Message[]): Message | undefined {
  const last = messages[renderedMessages.length];
  const isAdded =
    messages.length === renderedMessages.length + 1 &&
    renderedMessages.every((message, position) => message === messages[position]);
  const isPlain =
    last?.role === 'user' && typeof last.content === 'string' && !Object(last.attachments).length;
  return isAdded && isPlain && last._pending && !last._source ? last : undefined;
}

/** Appends a row that takes no input, for the next render to replace. Returns false if there is none to copy. */
export function appendPromptRow({ content }: Message): boolean {
  const transcript = document.getElementById('msgInner');
  const previousRow = [...(transcript?.querySelectorAll(':scope > .msg-row[data-role="user"]') ?? [])].at(-1);
  const [body, footer] = ['.msg-body', '.msg-foot'].map((selector) => previousRow?.querySelector(selector));
  if (!previousRow || !body || !footer || !hasPageFunction('_getCachedRender')) return false;
  const row = Object.assign(document.createElement('div'), { className: 'msg-row', inert: true });
  row.dataset.role = 'user';
  const newBody = Object.assign(body.cloneNode(), { innerHTML: callPage('_getCachedRender', content, true) });
  // The footer only gives the row its height. Its time and buttons are those of another prompt.
  const newFooter = footer.cloneNode(true) as HTMLElement;
  newFooter.style.visibility = 'hidden';
  row.append(newBody, newFooter);
  transcript?.append(row);
  return true;
}
