// The server stores a turn and reports the session as idle before its stream ends: a goal's verdict, its next
// prompt and a title all come later. A read in that interval ends the turn, and the core closes its link.
import type { Backend, Core } from 'turnkeep';
import { setUnscopedTimeout } from './scope.ts';

/** Longer than the server waits for a model's verdict. */
const TAIL_TIMEOUT_MS = 300_000;

/** Returns a `follow` that keeps reading a stream whose turn a read has ended, until the server closes it. */
export const createTailFollower =
  (core: Core, backend: Pick<Backend, 'follow'>): Backend['follow'] =>
  (id, link) => {
    const connection = new AbortController();
    let isTail = false;
    link.signal.addEventListener('abort', () => {
      // The core resumes a turn that is still live from its cursor, on a new connection.
      isTail = core.chat(id).view.live?.streamId !== link.streamId;
      if (isTail) setUnscopedTimeout(() => connection.abort(), TAIL_TIMEOUT_MS);
      else connection.abort();
    });
    // Each event of the tail is new, since it arrives on the connection that delivered the turn.
    const push: typeof link.push = (event) => (isTail ? 'applied' : link.push(event));
    return backend.follow(id, { ...link, signal: connection.signal, push });
  };
