// Renders an answer's Markdown into an element. A growing answer is parsed only from its last blocks on.
import DOMPurify from 'dompurify';
import { Marked, type Token } from 'marked';
import { createElement } from '../ui/dom.ts';
import { patchChildren } from './patch-dom.ts';

/** A longer answer is shown as plain text, since parsing it would block the page. */
const MAX_MARKDOWN_LENGTH = 200_000;

const marked = new Marked({
  breaks: true,
  // HTML in an answer is shown as text.
  tokenizer: { html: () => undefined, tag: () => undefined },
  renderer: {
    // Loading an image would send its URL, which the model chose, to another server. It becomes a link.
    image({ raw, href, title, text }) {
      const label = `Image: ${text || href}`;
      return this.link({
        type: 'link',
        raw,
        href,
        title,
        text: label,
        tokens: [{ type: 'text', raw, text: label }],
      });
    },
    checkbox: ({ checked }) => (checked ? '☑ ' : '☐ '),
    br: () => '<br>\n',
  },
});

DOMPurify.setConfig({
  ALLOWED_TAGS:
    'p br hr h1 h2 h3 h4 h5 h6 blockquote ul ol li pre code em strong del a table thead tbody tr th td'.split(
      ' ',
    ),
  ALLOWED_ATTR: ['href', 'title', 'start', 'align'],
  RETURN_DOM_FRAGMENT: true,
});
DOMPurify.addHook('afterSanitizeAttributes', (element) => {
  if (element.tagName !== 'A') return;
  element.setAttribute('target', '_blank');
  element.setAttribute('rel', 'noopener noreferrer');
});

const sanitizeHtml = (html: string): Node[] =>
  html ? [...(DOMPurify.sanitize(html) as unknown as DocumentFragment).childNodes] : [];

/** Returns how many blocks at the start of `source` no further text can change, and their length in characters. */
function findClosedBlocks(source: string, blocks: Token[]): { count: number; length: number } {
  // A block is closed once the next has a whole first line: until then "2" may yet become the item "2." of a list.
  let length = source.length;
  for (let count = blocks.length - 1; count > 0; count--) {
    const { raw, type } = blocks[count] as Token;
    length -= raw.length;
    // The lexer drops some text, such as a repeated link definition. The offset is then unknown.
    if (!source.startsWith(raw, length)) break;
    const followsBlankLine = source.endsWith('\n\n', length);
    if (type !== 'space' && followsBlankLine && source.includes('\n', length)) return { count, length };
  }
  return { count: 0, length: 0 };
}

/** Returns a function that updates `element` to show `text`. `isGrowing` means that more text may follow. */
export function createMarkdownRenderer(element: HTMLElement): (text: string, isGrowing: boolean) => void {
  let closedText = '';
  let closedNodeCount = 0;

  function renderMarkdown(wholeSource: string, isGrowing: boolean): void {
    // A finished answer is parsed whole, once, since a link's definition can be in any block.
    if (!isGrowing || !wholeSource.startsWith(closedText)) [closedText, closedNodeCount] = ['', 0];
    const source = wholeSource.slice(closedText.length);
    const blocks = marked.lexer(source);
    const closed = isGrowing ? findClosedBlocks(source, blocks) : { count: 0, length: 0 };
    const closedNodes = sanitizeHtml(marked.parser(blocks.slice(0, closed.count)));
    const openNodes = sanitizeHtml(marked.parser(blocks.slice(closed.count)).trimEnd());
    patchChildren(element, [...closedNodes, ...openNodes], closedNodeCount);
    closedText = wholeSource.slice(0, closedText.length + closed.length);
    closedNodeCount += closedNodes.length;
  }

  function renderPlainText(text: string): void {
    [closedText, closedNodeCount] = ['', 0];
    patchChildren(element, [createElement('p', { class: 'plain' }, text)]);
  }

  return (text, isGrowing) => {
    if (text.length > MAX_MARKDOWN_LENGTH) return renderPlainText(text);
    try {
      renderMarkdown(text.replace(/\r\n?/g, '\n'), isGrowing);
    } catch {
      // Thousands of nested quotes or lists overflow the parser's stack.
      renderPlainText(text);
    }
  };
}
