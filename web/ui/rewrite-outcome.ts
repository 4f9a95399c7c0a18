import type { Chat, RewriteResult, Row } from 'turnkeep';
import { translate } from './translations.ts';

/** Returns what to tell the user of a rewrite that is not done. `failurePrefix` precedes only a failure's reason. */
export function describeRewriteOutcome({ outcome, error }: RewriteResult, failurePrefix: string): string {
  if (outcome === 'failed') return `${failurePrefix}${error}`;
  return translate(outcome === 'changed' ? 'conversationChanged' : 'rewriteUnknown');
}

export const isPromptRow = (row: Row): boolean =>
  row.message.role === 'user' && (row.status !== 'local' || !row.id);

/** Returns the question to ask before an edit of the prompt with `key`, if it would remove more than one turn. */
export function getEditWarning(chat: Chat, key: number): string | undefined {
  const prompts = chat.view.rows.filter(isPromptRow);
  const laterCount = prompts.length - 1 - prompts.findIndex((row) => row.key === key);
  return laterCount > 0 ? translate('removesLaterTurns', laterCount.toLocaleString()) : undefined;
}
