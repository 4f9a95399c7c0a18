// Lists a conversation's workspace on Hermes WebUI, which serves one directory for each request.
import type { WorkspaceListing } from 'turnkeep';
import { call, query, type Server } from './http.ts';
import type { Session } from './session.ts';

interface Entry {
  name: string;
  path: string;
  type: string;
  mtime_ns?: number | string | null;
}

/** Bounds the requests after one turn. */
const MAX_DIRECTORY_COUNT = 32;
/** The server cuts a directory's listing at this length. */
const MAX_ENTRY_COUNT = 200;
/** The core ignores files in these, or they are large and hold no work of the user's. */
const SKIPPED_DIRECTORY = /^(\.|(node_modules|venv|__pycache__|dist|build)$)/;

/** Returns the directories in which git reports a change. A workspace that is no repository has none. */
async function listDirtyDirectories(id: string, server: Server): Promise<string[] | undefined> {
  type Reply = { git?: { is_git?: boolean; files?: { path: string; ignored?: boolean }[] } };
  const path = `api/git/status${query({ session_id: id })}`;
  const { git } = await call<Reply>(path, undefined, server).catch((): Reply => ({}));
  const files = git?.is_git ? git.files?.filter(({ ignored }) => !ignored) : undefined;
  return files?.map((file) => file.path.slice(0, Math.max(file.path.lastIndexOf('/'), 0)));
}

async function listNeighbours(id: string, server: Server): Promise<WorkspaceListing['neighbours']> {
  const path = `api/sessions${query({ all_profiles: 1, include_archived: 1 })}`;
  const { sessions } = await call<{ sessions: Session[] }>(path, undefined, server);
  return sessions
    .filter((session) => session.session_id !== id)
    .map((session) => ({
      workspace: session.workspace ?? '',
      isRunning: !!(session.is_streaming || session.active_stream_id),
      activeAt: Number(session.last_message_at) || 0,
    }));
}

/** Lists the directories that git reports first, and then the others, breadth first. */
async function listWorkspace(id: string, server: Server, signal: AbortSignal): Promise<WorkspaceListing> {
  const files: NonNullable<WorkspaceListing['files']>[number][] = [];
  const directories: string[] = [];
  const queue = new Set(['', ...((await listDirtyDirectories(id, server)) ?? [])]);
  let requestCount = 0;
  for (const directory of queue) {
    if (++requestCount > MAX_DIRECTORY_COUNT || signal.aborted) break;
    const path = `api/list${query({ session_id: id, path: directory || '.' })}`;
    // Git also reports a directory that has been deleted.
    const { entries } = await call<{ entries?: Entry[] }>(path, undefined, server).catch(() => ({
      entries: undefined,
    }));
    if (entries && entries.length < MAX_ENTRY_COUNT) directories.push(directory);
    for (const entry of entries ?? []) {
      if (entry.type !== 'dir')
        files.push({ path: entry.path, modifiedAt: Number(entry.mtime_ns) / 1e9 || 0 });
      else if (!SKIPPED_DIRECTORY.test(entry.name)) queue.add(entry.path);
    }
  }
  // This comes last, so that it shows every conversation that can have written one of these files.
  return { files, directories, neighbours: await listNeighbours(id, server) };
}

export class WorkspaceLister {
  readonly #server: Server;
  readonly #openListings = new Set<{ id: string; controller: AbortController; result: Promise<unknown> }>();

  constructor(server: Server) {
    this.#server = server;
  }

  listFiles(id: string): Promise<WorkspaceListing> {
    const controller = new AbortController();
    const listing = { id, controller, result: listWorkspace(id, this.#server, controller.signal) };
    this.#openListings.add(listing);
    return listing.result.finally(() => this.#openListings.delete(listing));
  }

  /** Ends a conversation's listings early, and waits for them. The server undoes a rewrite that one overlaps. */
  async endListings(id: string): Promise<void> {
    const listings = [...this.#openListings].filter((listing) => listing.id === id);
    for (const { controller } of listings) controller.abort();
    await Promise.allSettled(listings.map(({ result }) => result));
  }
}
