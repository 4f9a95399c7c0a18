// The page's start awaits its first reads one after another. This begins them all at once, and gives each reply
// to the page's first request for it.
import { callPage, getPatcher, hasPageFunction } from './page.ts';

const PROFILE_PATH = '/api/profile/active';
/** The one write of an ordinary start. Any other, such as a change of profile, may outdate the replies. */
const UPDATE_CHECK_PATH = 'api/updates/check';

const removeQuery = (path: string): string => path.replace(/\?.*/, '');

/** Returns the name of the active profile. */
export async function startBootReads(): Promise<string> {
  const paths = [PROFILE_PATH, '/api/workspaces', '/api/projects'];
  if (hasPageFunction('_sessionListQueryString'))
    paths.push(`/api/sessions${callPage('_sessionListQueryString')}`);
  const reads = new Map<string, { path: string; reply: Promise<{ name?: string } | undefined> }>();
  for (const path of paths) {
    // After a failure the page makes its own request, and handles that one's result.
    const options = { redirect401: false, retries: 0, timeoutToast: false };
    reads.set(removeQuery(path), { path, reply: callPage('api', path, options).catch(() => undefined) });
  }
  getPatcher('transcript').wrap('api', (original) => (path: string, options?: RequestInit) => {
    if ((options?.method ?? 'GET') !== 'GET' && path !== UPDATE_CHECK_PATH) reads.clear();
    const read = reads.get(removeQuery(path));
    reads.delete(removeQuery(path));
    if (read?.path !== path) return original(path, options);
    return read.reply.then((reply) => reply ?? original(path, options));
  });
  return (await reads.get(PROFILE_PATH)?.reply)?.name ?? 'default';
}
