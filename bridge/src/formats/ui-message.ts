// The AI SDK's `UIMessage`. The types are structural, so that they need no package.
import untruncateJson from 'untruncate-json';
import type { Format, ToolCall } from '../api/format.js';
import type { Segment } from '../api/view.js';

// biome-ignore lint/suspicious/noExplicitAny: each part type has fields of its own.
export type UiPart = { type: string } & Record<string, any>;

export interface UiMessage {
  id: string;
  role: 'system' | 'user' | 'assistant';
  metadata?: unknown;
  parts: UiPart[];
}

/** The name of the `part` segment that holds a live answer's metadata. */
export const METADATA_SEGMENT_NAME = 'message-metadata';

const FAILED_STATES = ['output-error', 'output-denied'];

export const isToolPart = ({ type }: UiPart): boolean => type === 'dynamic-tool' || type.startsWith('tool-');

export const getToolName = (part: UiPart): string =>
  part.type === 'dynamic-tool' ? part.toolName : part.type.slice('tool-'.length);

export const getPartsText = (parts: UiPart[]): string =>
  parts.reduce((text, part) => (part.type === 'text' ? text + (part.text ?? '') : text), '');

export function readToolPart(part: UiPart): ToolCall {
  const failed = FAILED_STATES.includes(part.state);
  return {
    id: part.toolCallId,
    name: getToolName(part),
    args: part.input,
    result: part.output ?? part.errorText,
    done: failed || (part.state === 'output-available' && !part.preliminary),
    failed,
  };
}

/** Returns a tool part whose input is still streaming, with as much of `rawInput` as can be parsed. */
export function addPartialInput(part: UiPart, rawInput: string): UiPart {
  if (part.inputEncoding === 'text') return { ...part, rawInput, input: rawInput };
  try {
    return { ...part, rawInput, input: JSON.parse(untruncateJson(rawInput)) };
  } catch {
    return { ...part, rawInput, input: undefined };
  }
}

/** `turnkeep/ai-sdk` gives each segment its whole part as `meta`. Any other backend's segments lack it. */
function createPart(segment: Segment): UiPart {
  const { kind, id, name, text, args, done, failed } = segment;
  const fields = JSON.parse(segment.meta || '{}');
  if (kind === 'part') return { type: name, ...Object(JSON.parse(args || '{}')) };
  if (kind !== 'tool') {
    return {
      type: kind,
      ...(kind === 'reasoning' && id && { id }),
      state: done ? 'done' : 'streaming',
      ...fields,
      text,
    };
  }
  if (segment.meta) return segment.partial ? addPartialInput(fields, text) : fields;
  const { rawInput: _rawInput, ...part } = addPartialInput(
    { type: 'dynamic-tool', toolName: name, toolCallId: id },
    args,
  );
  if (!done) return { ...part, state: 'input-available' };
  return failed
    ? { ...part, state: 'output-error', errorText: text }
    : { ...part, state: 'output-available', output: text };
}

/** A token replaces one segment, so the other parts keep their identity. */
const partsBySegment = /* @__PURE__ */ new WeakMap<Segment, UiPart>();

export const uiMessageFormat: Format<UiMessage> = {
  name: 'uiMessageFormat',

  readMessage({ id, role, parts }) {
    if (!Array.isArray(parts) || (role !== 'user' && role !== 'assistant' && role !== 'system'))
      return undefined;
    return {
      role: role === 'system' ? 'other' : role,
      id,
      text: getPartsText(parts),
      calls: parts.filter(isToolPart).map(readToolPart),
    };
  },

  // A file's type and URL are known only once the prompt is stored.
  createPrompt: ({ id, text, attachments }) => ({
    id,
    role: 'user',
    parts: [
      ...attachments.map((filename) => ({
        type: 'file',
        mediaType: 'application/octet-stream',
        filename,
        url: 'data:,',
      })),
      ...(text ? [{ type: 'text', text }] : []),
    ],
  }),

  createAnswer({ id, segments }) {
    const message: UiMessage = { id, role: 'assistant', parts: [] };
    for (const segment of segments) {
      const part = partsBySegment.get(segment) ?? createPart(segment);
      partsBySegment.set(segment, part);
      if (part.type === METADATA_SEGMENT_NAME) message.metadata = part.metadata;
      else message.parts.push(part);
    }
    return message;
  },
};
