import type { Format, MessageFields, ToolCall } from '../api/format.js';
import { collectObjects, convertToText, type Fields, textOf } from '../marshal/content.js';

/** An input or output item of OpenAI's Responses API. Its `type` says which fields it has. */
export interface OpenAiResponsesItem {
  /** A message may leave it out. */
  type?: string;
  id?: string;
  role?: 'system' | 'developer' | 'user' | 'assistant';
  status?: string;
  content?: string | readonly { type: string; text?: string; refusal?: string; annotations?: unknown[] }[];
  call_id?: string;
  name?: string;
  arguments?: string;
  output?: unknown;
}

/** Item types that are neither a message, a call nor its output. */
const OTHER_TYPE = /^(reasoning|item_reference|compaction\w*|mcp_\w+|\w+_output)$/;

function readMessageItem({ role, content }: Fields): MessageFields | undefined {
  if (typeof content !== 'string' && !Array.isArray(content)) return;
  const text =
    typeof content === 'string'
      ? content
      : collectObjects(content)
          .map((part) => convertToText(part.text ?? part.refusal))
          .join('');
  if (role === 'user' || role === 'assistant') return { role, text };
  return role === 'system' || role === 'developer' ? { role: 'other', text } : undefined;
}

/** The hosted `apply_patch` tool changes one file with each call. */
function readPatchOperation(operation: unknown): ToolCall {
  const { type, path } = Object(operation);
  return { name: type === 'delete_file' ? 'delete_file' : 'apply_patch', args: { path } };
}

function readCall(item: Fields, type: string): ToolCall {
  const failed = item.status === 'failed' || !!item.error;
  return {
    id: convertToText(item.call_id ?? item.id),
    name: convertToText(item.name) || type.slice(0, -'_call'.length),
    args: item.arguments ?? item.input ?? item.action,
    result: item.output,
    // A call without a `call_id` is run by the API, and has no output item.
    done: !item.call_id && (failed || item.status === 'completed' || item.output != null),
    failed,
    ...(type === 'apply_patch_call' && readPatchOperation(item.operation)),
  };
}

function readItem(item: Fields): MessageFields | undefined {
  const type = convertToText(item.type ?? 'message');
  if (type === 'message') return item.tool_calls || item.toolCalls ? undefined : readMessageItem(item);
  if (type.endsWith('_call')) return { role: 'assistant', calls: [readCall(item, type)] };
  if (type.endsWith('_call_output')) {
    const resultOf = convertToText(item.call_id ?? item.id);
    return { role: 'tool', text: textOf(item.output), resultOf, failed: item.status === 'failed' };
  }
  return OTHER_TYPE.test(type) ? { role: 'other' } : undefined;
}

export const openAiResponsesFormat: Format<OpenAiResponsesItem> = {
  name: 'openai-responses',
  readMessage(item) {
    const fields = readItem(item as Fields);
    if (fields) fields.id = convertToText(item.id);
    return fields;
  },
  createPrompt: ({ id, text }) => ({
    id,
    type: 'message',
    role: 'user',
    content: [{ type: 'input_text', text }],
  }),
  createAnswer: ({ id, text, isLive }) => ({
    id,
    type: 'message',
    role: 'assistant',
    status: isLive ? 'in_progress' : 'completed',
    content: [{ type: 'output_text', text, annotations: [] }],
  }),
};
