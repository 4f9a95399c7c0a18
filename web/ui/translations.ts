// Picks Turnkeep's texts in the language of the page.
import { en, type Translations } from './locales/en.ts';
import { LOCALES } from './locales/index.ts';

export type TextKey = keyof Translations;

export function translate(key: TextKey, ...args: string[]): string {
  const tag = document.documentElement.lang.toLowerCase();
  const translations = LOCALES[tag] ?? LOCALES[tag.split('-')[0]] ?? en;
  return translations[key].replace(/\{(\d)\}/g, (_placeholder, index) => args[index]);
}

/** Sets the text of a long-lived element, now and whenever the page changes its language. */
export function bindText<Target extends HTMLElement>(target: Target, key: TextKey): Target {
  const updateText = (): void => {
    target.textContent = translate(key);
  };
  new MutationObserver(updateText).observe(document.documentElement, { attributeFilter: ['lang'] });
  updateText();
  return target;
}
