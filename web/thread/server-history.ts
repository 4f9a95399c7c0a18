// Joins the transcript of a server that has a history endpoint with the turns that it has not stored.
import type { Format } from 'turnkeep';
import type { HistoryPage, Protocol, ThreadMessage, ThreadOptions } from './protocol.ts';
import type { ThreadRecord } from './record.ts';

interface HistorySource<M> {
  options: ThreadOptions<M>;
  protocol: { format: Format<M> };
}

/** The page's `cursor` is undefined only if the server does not page. */
export async function loadPage<M extends ThreadMessage>(
  { options, protocol }: HistorySource<M>,
  id: string,
  cursor?: string,
): Promise<HistoryPage<M>> {
  const reply = (await options.loadHistory?.(id, { cursor })) ?? [];
  const page = Array.isArray(reply) ? { messages: reply } : { ...reply, cursor: reply.cursor || null };
  if (!Array.isArray(page.messages)) {
    throw new Error('loadHistory must return an array of messages, or { messages, cursor }');
  }
  let previousId = cursor ?? '';
  const messages = page.messages.map((stored, index) => {
    // An AI SDK route without `generateMessageId` stores every answer with an empty id.
    const message = stored && !stored.id ? { ...stored, id: `${previousId}-next` } : stored;
    if (!message || !protocol.format.readMessage(message)) {
      throw new Error(`loadHistory: ${protocol.format.name} cannot read message ${index}`);
    }
    previousId = message.id;
    return message;
  });
  return { ...page, messages };
}

/** Returns the messages of the page at `cursor` and of all pages before it, oldest first. */
export async function loadOlderMessages<M extends ThreadMessage>(
  source: HistorySource<M>,
  id: string,
  cursor: string,
): Promise<M[]> {
  const pages: M[][] = [];
  const seenCursors = new Set<string>();
  for (let next: string | null | undefined = cursor; next; ) {
    if (seenCursors.has(next)) throw new Error(`loadHistory returned the cursor "${next}" twice`);
    seenCursors.add(next);
    const page: HistoryPage<M> = await loadPage(source, id, next);
    pages.push(page.messages);
    next = page.cursor;
  }
  return pages.reverse().flat();
}

export function prependMessages<M extends ThreadMessage, State>(
  record: ThreadRecord<M, State>,
  older: M[],
): ThreadRecord<M, State> {
  const { transcript, server } = record;
  // Pages may overlap.
  const seenIds = new Set(transcript.messages.map(({ id }) => id));
  const added = older.filter(({ id }) => !seenIds.has(id) && seenIds.add(id));
  return {
    ...record,
    transcript: { ...transcript, messages: [...added, ...transcript.messages] },
    server: server && { ...server, syncedCount: server.syncedCount + added.length, olderCursor: null },
  };
}

/** FNV-1a over the page's JSON. */
function computeDigest(page: HistoryPage<unknown>): number {
  const json = JSON.stringify(page.messages);
  let digest = 0x811c9dc5;
  for (let index = 0; index < json.length; index++)
    digest = Math.imul(digest ^ json.charCodeAt(index), 0x01000193);
  return digest;
}

/**
 * Returns `record` with the server's newest page, or undefined if the page is the one that it already has: then the
 * server has stored nothing since, and the local transcript is the newer one.
 */
export function mergeNewestPage<M extends ThreadMessage, State>(
  record: ThreadRecord<M, State>,
  page: HistoryPage<M>,
  protocol: Protocol<M, State>,
): ThreadRecord<M, State> | undefined {
  const digest = computeDigest(page);
  if (digest === record.server?.digest) return undefined;
  const local = record.transcript.messages;
  const getText = (message: M): string | undefined => protocol.format.readMessage(message)?.text;
  const isSameMessage = (a: M | undefined, b: M | undefined): boolean =>
    !!a && !!b && (a.id === b.id || (a.role === b.role && getText(a) === getText(b)));
  const isPrompt = ({ role }: M): boolean => role === 'user';
  const localPromptIndex = local.findLastIndex(isPrompt);
  const isSameTurn = isSameMessage(page.messages.findLast(isPrompt), local[localPromptIndex]);

  // A server that assigns its own ids, and has stored only the prompt, is matched by that prompt's text.
  const last = page.messages.at(-1);
  let endCount = local.findLastIndex(({ id }) => id === last?.id) + 1;
  if (!endCount && isSameTurn && last?.role === 'user') endCount = localPromptIndex + 1;
  // A message that once came from the server, and is now missing, was removed there.
  const isBehind = (endCount > 0 || !last) && endCount >= (record.server?.syncedCount ?? 0);
  // The older pages that were read before are kept if they join the newest one.
  const firstId = page.messages[0]?.id;
  const olderCount = page.cursor
    ? Math.max(
        local.findIndex(({ id }) => id === firstId),
        0,
      )
    : 0;
  const messages = [
    ...local.slice(0, olderCount),
    ...page.messages,
    ...(isBehind ? local.slice(endCount) : []),
  ];

  // An answer that the server went on to complete is no longer partial.
  const endings = Object.entries(record.endings).filter(([id]) => {
    const [before, after] = [local, messages].map((list) => list.findLast((message) => message.id === id));
    if (!before || !after) return false;
    if (isPrompt(after)) return messages[messages.indexOf(after) + 1]?.role !== 'assistant';
    return protocol.isPartial?.(after) || getText(before) === getText(after);
  });
  const { state } = record.transcript;
  const keepsState = !state || isBehind || isSameTurn;
  return {
    ...record,
    transcript: { messages, state: keepsState ? state : (protocol.discardTurnState?.(state) ?? state) },
    endings: Object.fromEntries(endings),
    lastRun: record.lastRun && { ...record.lastRun, unchangedCount: 0 },
    replacedId: undefined,
    server: {
      digest,
      syncedCount: olderCount + page.messages.length,
      olderCursor: olderCount ? record.server?.olderCursor : page.cursor,
      newestPage: page.cursor && firstId ? { firstId, olderCursor: page.cursor } : undefined,
    },
  };
}
