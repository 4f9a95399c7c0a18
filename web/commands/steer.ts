// The agent reads a steer only when a tool call returns, and drops one that no tool call follows without reporting
// it. The core finds out which happened, and gives an unread steer's text back.
import type { Chat, Row } from 'turnkeep';
import { translate } from '../ui/translations.ts';

/** Call it once the server has accepted the steer. */
export const noteSteer = (chat: Chat, text: string): string =>
  chat.note({ role: 'command', content: text }, undefined, 'steer');

/** Removes the steers that still wait, for when the server has returned their text itself. */
export function discardSteers(chat: Chat): void {
  for (const { kind, outcome, id } of chat.view.rows) {
    if (kind === 'steer' && outcome === 'accepted') chat.removeNote(id);
  }
}

export const describeSteerOutcome = ({ outcome }: Row): string =>
  translate(outcome === 'failed' ? 'steerReturned' : outcome === 'accepted' ? 'accepted' : 'steerRead');
