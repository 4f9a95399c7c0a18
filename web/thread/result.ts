// Maps a thread's record to the result of a read.
import type { Result } from 'turnkeep';
import type { Protocol, ThreadMessage } from './protocol.ts';
import type { ThreadRecord } from './record.ts';

function describeRun<M extends ThreadMessage, State>(
  { run, transcript }: ThreadRecord<M, State>,
  protocol: Protocol<M, State>,
): Result['running'] {
  if (!run || run.proposed) return null;
  const prompt = transcript.messages.findLast(({ role }) => role === 'user');
  if (run.kind === 'continue' || !prompt) return { streamId: run.id, continues: true };
  const { text, files } = protocol.readPrompt(prompt);
  const attachments = files.map(({ filename }) => filename ?? 'file');
  return { streamId: run.id, promptId: prompt.id, prompt: text, attachments };
}

function selectRows<M extends ThreadMessage, State>(
  { transcript: { messages }, server }: ThreadRecord<M, State>,
  startIndex: number,
  endIndex: number | undefined,
): Omit<Result, 'rows'> & { rows: M[] } {
  if (server?.olderCursor === undefined) {
    return { rows: messages.slice(startIndex, endIndex), offset: startIndex, total: messages.length };
  }
  const { newestPage, olderCursor } = server;
  const index = messages.findLastIndex(({ id }) => id === newestPage?.firstId);
  return index < 0
    ? { rows: messages, olderCursor }
    : { rows: messages.slice(index), olderCursor: newestPage?.olderCursor };
}

/** The rows are those from `startIndex` to before `endIndex`, or of a paged history those from its newest page on. */
export function createResult<M extends ThreadMessage, State>(
  record: ThreadRecord<M, State>,
  protocol: Protocol<M, State>,
  startIndex: number,
  endIndex?: number,
): Result {
  const { transcript, endings } = record;
  const page = selectRows(record, startIndex, endIndex);
  const running = describeRun(record, protocol);
  // A turn that did not complete waits for nothing. The next prompt closes its calls.
  const isWaiting = !running && !Object.hasOwn(endings, transcript.messages.at(-1)?.id ?? '');
  return {
    ...page,
    endings: page.rows.map(({ id }) => {
      const ending = Object.hasOwn(endings, id) ? endings[id] : undefined;
      return ending && { ending: ending.type, error: ending.text };
    }),
    running,
    revision: record.revision,
    ...(isWaiting ? protocol.listInteractions(transcript) : { approvals: [], questions: [] }),
  };
}
