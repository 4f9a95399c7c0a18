// Expands chunk events, and the THINKING events of older servers, into start, content and end events.
import type { ProtocolEvent } from '../thread/protocol.ts';

interface ChunkKind {
  prefix: string;
  contentType: string;
  idField: string;
}

const CHUNK_KINDS: Record<string, ChunkKind> = {
  TEXT_MESSAGE_CHUNK: { prefix: 'TEXT_MESSAGE', contentType: 'TEXT_MESSAGE_CONTENT', idField: 'messageId' },
  REASONING_MESSAGE_CHUNK: {
    prefix: 'REASONING_MESSAGE',
    contentType: 'REASONING_MESSAGE_CONTENT',
    idField: 'messageId',
  },
  TOOL_CALL_CHUNK: { prefix: 'TOOL_CALL', contentType: 'TOOL_CALL_ARGS', idField: 'toolCallId' },
};
const THINKING_PREFIX = 'THINKING_TEXT_MESSAGE';
/** The events that end no open chunk stream, and those that end the streams of every subagent. */
const NEUTRAL_TYPE = /^(RAW|ACTIVITY_|REASONING_ENCRYPTED|SUBAGENT_STARTED)/;
const CLOSING_TYPE = /^(RUN_|MESSAGES_SNAPSHOT)/;

/** Returns a function that passes each event to `applyEvent`, expanded where it is a shorthand. */
export function createExpander(
  runId: string,
  applyEvent: (event: ProtocolEvent) => void,
): (event: ProtocolEvent) => void {
  /** The open chunk stream of each subagent. The parent agent's key is undefined. */
  const openStreams = new Map<string | undefined, { kind: ChunkKind; id: string }>();
  let thinkingCount = 0;

  function closeStream(owner: string | undefined): void {
    const stream = openStreams.get(owner);
    openStreams.delete(owner);
    if (stream) applyEvent({ type: `${stream.kind.prefix}_END`, [stream.kind.idField]: stream.id });
  }

  function expandChunk(kind: ChunkKind, chunk: ProtocolEvent): void {
    const chunkId: string | undefined = chunk[kind.idField] ?? undefined;
    const owner: string | undefined = chunk.subagentRunId ?? undefined;
    const candidates = [...openStreams].filter(([, stream]) => stream.kind === kind);
    const [, open] =
      (chunkId === undefined
        ? (candidates.find(([key]) => key === owner) ??
          (owner === undefined && candidates.length === 1 && candidates[0]))
        : candidates.find(([, stream]) => stream.id === chunkId)) || [];
    const id = open?.id ?? chunkId;
    if (id === undefined) throw new Error(`The first ${chunk.type} needs a "${kind.idField}"`);
    if (!open) {
      closeStream(owner);
      openStreams.set(owner, { kind, id });
      applyEvent({ ...chunk, type: `${kind.prefix}_START` });
    }
    applyEvent({
      type: kind.contentType,
      [kind.idField]: id,
      delta: chunk.delta ?? '',
      metadata: chunk.metadata,
    });
  }

  return (event) => {
    const { type } = event;
    if (type === 'TEXT_MESSAGE_CONTENT' && !openStreams.size) return applyEvent(event);
    if (type.endsWith('_CHUNK') && CHUNK_KINDS[type]) return expandChunk(CHUNK_KINDS[type], event);
    if (openStreams.size && !NEUTRAL_TYPE.test(type)) {
      for (const owner of CLOSING_TYPE.test(type)
        ? [...openStreams.keys()]
        : [event.subagentRunId ?? undefined])
        closeStream(owner);
    }
    if (!type.startsWith(THINKING_PREFIX)) return applyEvent(event);
    if (type.endsWith('_START')) thinkingCount++;
    applyEvent({
      ...event,
      type: type.replace(THINKING_PREFIX, 'REASONING_MESSAGE'),
      messageId: `${runId}-thinking-${thinkingCount}`,
    });
  };
}
