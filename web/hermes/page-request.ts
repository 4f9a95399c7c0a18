// One call of the page's `api` function.
import type { Session } from '../wire/session.ts';
import { callPage } from './page.ts';

export interface Reply {
  session?: Session;
  error?: string;
  status?: string;
}

export interface PageRequest {
  path: string;
  query: URLSearchParams;
  body: Record<string, unknown>;
  /** The conversation that the body or the query names, or empty. */
  sessionId: string;
  /** Sends the request with the page's options, overridden by `options`. */
  send<Answer = Reply>(options?: object): Promise<Answer>;
}

export function parseRequest(
  path: string,
  options: RequestInit | undefined,
  send: PageRequest['send'],
): PageRequest {
  const url = new URL(path.replace(/^\//, ''), 'http://page/');
  let body: PageRequest['body'] = {};
  try {
    body = Object(JSON.parse(options?.body as string));
  } catch {
    // Many requests have no JSON body.
  }
  const sessionId = `${body.session_id ?? url.searchParams.get('session_id') ?? ''}`;
  return { path: url.pathname.slice(1), query: url.searchParams, body, sessionId, send };
}

/** Handles the failure of a request that bypassed `api` as that does: a 401 leads to the login form, with no reply. */
export function redirectToLogin(error: unknown): undefined {
  if (Object(error).status !== 401) throw error;
  callPage('_redirectIfUnauth', error);
  return undefined;
}
