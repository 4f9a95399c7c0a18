import { cs } from './cs.ts';
import { de } from './de.ts';
import { en, type Translations } from './en.ts';
import { es } from './es.ts';
import { fr } from './fr.ts';
import { it } from './it.ts';
import { ja } from './ja.ts';
import { ko } from './ko.ts';
import { pl } from './pl.ts';
import { pt } from './pt.ts';
import { ru } from './ru.ts';
import { tr } from './tr.ts';
import { vi } from './vi.ts';
import { zh } from './zh.ts';
import { zhHant } from './zh-hant.ts';

/** The languages of Hermes WebUI, by lower-case language tag or primary subtag. */
export const LOCALES: Record<string, Translations | undefined> = {
  cs,
  de,
  en,
  es,
  fr,
  it,
  ja,
  ko,
  pl,
  pt,
  ru,
  tr,
  vi,
  zh,
  'zh-tw': zhHant,
};
