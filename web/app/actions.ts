// Requests that the page makes itself. Each uses the `chat` that it started on, so its result
// applies to that conversation even if another one is open by then.
import type { Chat, Core, RewriteResult } from 'turnkeep';
import { reasonOf, showNotice } from '../ui/notice.ts';
import { describeRewriteOutcome, getEditWarning } from '../ui/rewrite-outcome.ts';
import { call } from '../wire/index.ts';
import { navigateTo } from './route.ts';
import { refreshSessions } from './sessions.ts';

export const post = <Reply>(chat: Chat, path: string, fields?: object): Promise<Reply> =>
  call<Reply>(`api/${path}`, { session_id: chat.id, ...fields });

/** Shows a notice if `action` rejects. */
export const reportFailure = (name: string, action: Promise<unknown>): Promise<unknown> =>
  action.catch((error) => showNotice(`${name} failed: ${reasonOf(error)}`));

/** Shows a notice unless `rewrite` ends as done. */
export function reportRewrite(name: string, rewrite: Promise<RewriteResult>): Promise<unknown> {
  const showOutcome = (result: RewriteResult): void => {
    if (result.outcome !== 'done') showNotice(describeRewriteOutcome(result, `${name} failed: `));
    refreshSessions();
  };
  return reportFailure(name, rewrite.then(showOutcome));
}

/** Replaces a prompt and all that follows it. Returns false if the user would rather keep the later turns. */
export function editPrompt(chat: Chat, key: number, text: string): boolean {
  const warning = getEditWarning(chat, key);
  if (warning && !confirm(warning)) return false;
  reportRewrite('Edit', chat.editPrompt(key, text));
  return true;
}

export async function forkConversation(chat: Chat, key: number): Promise<RewriteResult> {
  // The ticket only tells whether the user has moved meanwhile.
  const ticket = chat.ticket('background');
  const result = await chat.fork(key).catch((error) => {
    ticket.fail(error);
    throw error;
  });
  if (ticket.commit().current && result.id) navigateTo(result.id);
  return result;
}

export async function rename(chat: Chat, title: string): Promise<void> {
  await post(chat, 'session/rename', { title });
  refreshSessions();
}

export async function deleteConversation(chat: Chat): Promise<void> {
  const ticket = chat.ticket('background');
  await post(chat, 'session/delete').catch((error) => {
    ticket.fail(error);
    throw error;
  });
  if (ticket.commit().visible) navigateTo();
  chat.delete();
  refreshSessions();
}

export async function signOut(core: Core): Promise<void> {
  await call('api/auth/logout', {});
  await core.signOut();
  location.assign('/');
}
