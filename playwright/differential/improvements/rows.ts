// Recognizes the kinds of row in a snapshot.
import type { Snapshot } from '../snapshot.ts';
import { getOpenName, hasLine, listPrompts, type Step } from './improvement.ts';

export const rewriteButtonPattern = / \[(Edit message|Regenerate response)\]/g;

export function removeRewriteButtons(...snapshots: Snapshot[]): void {
  for (const snapshot of snapshots)
    snapshot.rows = (snapshot.rows ?? []).map((row) => row.replace(rewriteButtonPattern, ''));
}

/** A row's text without its buttons and its time. */
export const getRowText = (row: string): string => row.replace(/ (\[[^\]]*\]|<time>)/g, '');

/** The row for the answer to a clarify card, which lasts as long as its turn. */
export const choicePattern = /^user: (\w+ choice|Choice step)/;

/** The result of a command that can arrive, or be run from the queue, as a turn ends. */
export const lateResultPattern = /^(\S+ Goal |Background result|Reloaded )/;

export const fileChipsPattern = /(?<=^user:)( step-\d+\.\w+| <image [^>]*>)+/;

export const worklogPattern = /^(\(open\) )?\[Processed/;

/** In the transparent display mode a worklog is a heading and a row for each event. */
export const eventPattern = /^(\(open\) )?(Trace\b|\[(Thinking|write_file|terminal|todo|clarify) )/;

export const worklogActions = [
  'toggle a worklog',
  'toggle a card',
  'toggle a group of tools',
  'copy reasoning',
];

export const isPrompt = (row: string): boolean => row.startsWith('user: ') && !choicePattern.test(row);

/** Matches the text of every stored row: the seeded turns, the scripted answers, and the server's own rows. */
export const storedRowPattern =
  /(question|answer) \d|Answer \d+ begins|It \w+ (with )?step \d|^(user: [^/]|Task cancelled: |Error: |(\(open\) )?\[Processed)/;

/** The texts of the rows that a command added, on stock, to the conversation on screen. */
export function listCommandRows(steps: Step[], snapshot: Snapshot): Set<string> {
  const prompts = listPrompts(snapshot).map((prompt) => prompt.replace('prompt: ', 'user: '));
  const texts = steps.flatMap(({ actionName, stock }, index) => {
    const previous = steps[index - 1]?.stock;
    if (!previous || getOpenName(stock) !== getOpenName(snapshot)) return [];
    const previousTexts = previous.rows?.map(getRowText) ?? [];
    const added = (stock.rows ?? []).filter((row) => !previousTexts.includes(getRowText(row)));
    const isCommand = /^(\/|command )/.test(actionName) || hasLine(added, 'user: /');
    return isCommand
      ? added
          .filter((row) => !storedRowPattern.test(row))
          .map(getRowText)
          .filter((text) => !prompts.includes(text))
      : [];
  });
  return new Set(texts);
}
