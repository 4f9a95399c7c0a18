import type { Client } from '../client.ts';
import type { Screen } from '../screen.ts';
import { getDifferingFields, type Snapshot } from '../snapshot.ts';

/** The snapshots after an action. `actionName` is `''` for the start of a seed. */
export interface Step {
  actionName: string;
  stock: Snapshot;
  turnkeep: Snapshot;
}

export interface Comparison extends Step {
  turnkeepScreen: Screen;
  /** The seed's earlier steps, as observed. */
  history: Step[];
  /** Fields that are not compared, because an improvement accounts for them. */
  acceptedFields: string[];
}

/** An intended difference from stock. */
export interface Improvement {
  name: string;
  /** Removes exactly this difference from the snapshots, if it is present. */
  removeDifference(comparison: Comparison): void;
  /** Returns the pages to the same state, after which they are compared again. */
  converge?(stock: Client, turnkeep: Client): Promise<void>;
  /** Whether `converge` changes only the server, so that the comparison need not be repeated. */
  isServerOnly?: boolean;
  /** Actions that would have different targets in the two pages while the difference lasts. */
  disabledActions?: string[];
  /** Whether the pages are in different states from here on, which ends the seed. */
  endsSeed?: boolean;
}

/** The fields that differ while a turn runs on one side only. */
export const turnFields = /^(stored .*|model .*|title|rows|runStatus|composer|footer|queue|sidebar|notices)$/;

/** The name of the conversation on screen. */
export function getOpenName(snapshot: Snapshot): string {
  return snapshot.address?.[0]?.slice(1, -1) ?? '';
}

export function hasLine(lines: string[] | undefined, text: string): boolean {
  return lines?.some((line) => line.includes(text)) ?? false;
}

/** The prompts that the model has received in the conversation named `name`. */
export function listPrompts(snapshot: Snapshot, name = getOpenName(snapshot)): string[] {
  return snapshot[`model ${name}`]?.filter((line) => line.startsWith('prompt: ')) ?? [];
}

/** Leaves each differing field that matches `fieldPattern` out of this comparison. */
export function acceptFields({ stock, turnkeep, acceptedFields }: Comparison, fieldPattern: RegExp): void {
  for (const field of getDifferingFields(stock, turnkeep)) {
    if (fieldPattern.test(field) && !acceptedFields.includes(field)) acceptedFields.push(field);
  }
}

/** Gives stock Turnkeep's value of `key` in each stored conversation where `isImproved` holds. */
export function acceptStoredValue(
  { stock, turnkeep }: Comparison,
  key: string,
  isImproved: (stockValue: string, turnkeepValue: string, conversationName: string) => boolean,
): void {
  const prefix = `${key}: `;
  for (const [field, lines] of Object.entries(stock)) {
    const index = field.startsWith('stored ') ? lines.findIndex((line) => line.startsWith(prefix)) : -1;
    const stockLine = lines[index];
    const turnkeepLine = turnkeep[field]?.[index];
    if (!stockLine || !turnkeepLine?.startsWith(prefix)) continue;
    const name = field.slice('stored '.length);
    if (isImproved(stockLine.slice(prefix.length), turnkeepLine.slice(prefix.length), name))
      lines[index] = turnkeepLine;
  }
}

/** Removes the context indicator's text from `snapshot.footer`. */
export function removeContextIndicator(snapshot: Snapshot): void {
  snapshot.footer = (snapshot.footer ?? []).map((line) => line.replace(/^\[\d+\] Context window[^[]*/, ''));
}
