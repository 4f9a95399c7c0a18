// Maps the parts of a `UIMessage` to the core's segments. `uiMessageFormat.createAnswer` is the inverse.
import type { Segment, StreamEvent } from 'turnkeep';
import {
  isToolPart,
  METADATA_SEGMENT_NAME,
  readToolPart,
  type UiMessage,
  type UiPart,
} from 'turnkeep/formats/ui-message';

const convertToText = (value: unknown): string =>
  typeof value === 'string' ? value : (JSON.stringify(value) ?? '');

export const isTextPart = ({ type }: UiPart): boolean => type === 'text' || type === 'reasoning';

/** Only a data part is replaced by a later one with its id. */
const getPartId = (part: UiPart): string => (part.type.startsWith('data-') ? (part.id ?? '') : '');

export const createMetadataPart = (metadata: unknown): UiPart => ({ type: METADATA_SEGMENT_NAME, metadata });

export function createPartEvent(part: UiPart): StreamEvent {
  const id = part.type === METADATA_SEGMENT_NAME ? part.type : getPartId(part);
  return { type: 'part', name: part.type, id, args: JSON.stringify(part) };
}

export function createToolEvent(part: UiPart): StreamEvent {
  const { id, name, args, result, done, failed } = readToolPart(part);
  return {
    type: done ? 'toolDone' : 'tool',
    id,
    name,
    // Arguments end the partial input, so a call that has none still needs some.
    args: part.state === 'input-streaming' ? '' : JSON.stringify(args ?? null),
    text: convertToText(result),
    failed,
    meta: { ...part },
  };
}

/** `openIds` has the stream's id of each text or reasoning part that may still grow. */
export function createSnapshotEvent(
  { id, parts, metadata }: UiMessage,
  openIds: Map<UiPart, string>,
): StreamEvent {
  const allParts = metadata === undefined ? parts : [...parts, createMetadataPart(metadata)];
  const segments = allParts.map((part): Partial<Segment> => {
    if (isTextPart(part)) {
      const { text, ...fields } = part;
      const openId = openIds.get(part);
      const kind = part.type as 'text' | 'reasoning';
      return { kind, id: openId ?? '', text, done: openId === undefined, meta: JSON.stringify(fields) };
    }
    if (!isToolPart(part)) {
      const { name, id: partId, args } = createPartEvent(part);
      return { kind: 'part', name, id: partId, args: args as string };
    }
    const { type, id: callId, name, args, text, failed } = createToolEvent(part);
    const partial = part.state === 'input-streaming' && !!part.rawInput;
    const segment = { id: callId, name, args: args as string, failed, partial, meta: JSON.stringify(part) };
    return { ...segment, kind: 'tool', text: partial ? part.rawInput : text, done: type === 'toolDone' };
  });
  return { type: 'snapshot', messageId: id, segments };
}
