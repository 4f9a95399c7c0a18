import { ignoreRepeatedClick } from './clicks.ts';
import { adoptStyles } from './styles.ts';

type Tags = HTMLElementTagNameMap;

/** Creates an element. A string child is always text. */
export function createElement<Tag extends keyof Tags>(
  tag: Tag,
  attributes: Record<string, string> = {},
  ...children: (Node | string)[]
): Tags[Tag] {
  adoptStyles();
  const element = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  element.append(...children);
  return element;
}

export function createButton(
  text: string,
  onClick: () => void,
  attributes: Record<string, string> = {},
): HTMLButtonElement {
  const element = createElement('button', { type: 'button', class: 'turnkeep-button', ...attributes }, text);
  element.addEventListener('click', ignoreRepeatedClick(onClick));
  return element;
}

/** Downloads a file. */
export function saveFile(name: string, content: Blob): void {
  const href = URL.createObjectURL(content);
  createElement('a', { href, download: name }).click();
  // The browser reads the URL some time after the click.
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}
