// AG-UI's `Message`. The types are structural, so that they need no package.
import type { Format } from '../api/format.js';

export interface AgUiToolCall {
  id: string;
  type: 'function';
  function: { name: string; arguments: string };
  [field: string]: unknown;
}

export interface AgUiMessage {
  id: string;
  role: 'developer' | 'system' | 'user' | 'assistant' | 'tool' | 'activity' | 'reasoning';
  content?: unknown;
  toolCalls?: AgUiToolCall[];
  toolCallId?: string;
  error?: string;
  [field: string]: unknown;
}

const OTHER_ROLES = ['developer', 'system', 'activity', 'reasoning'];

export function getContentText(content: unknown): string {
  if (!Array.isArray(content)) return typeof content === 'string' ? content : '';
  return content.reduce((text, part) => (part?.type === 'text' ? text + (part.text ?? '') : text), '');
}

export const agUiFormat: Format<AgUiMessage> = {
  name: 'agUiFormat',

  readMessage(message) {
    const { id, role, content, toolCalls, toolCallId, error } = message;
    // These fields mark a `UIMessage` or an OpenAI message, whose text or calls would be missed.
    if (typeof id !== 'string' || message.parts || message.tool_calls) return undefined;
    const text = getContentText(content);
    if (role === 'user') return { role, id, text };
    if (role === 'tool')
      return toolCallId ? { role, id, text, resultOf: toolCallId, failed: !!error } : undefined;
    if (role !== 'assistant') return OTHER_ROLES.includes(role) ? { role: 'other', id } : undefined;
    const calls = toolCalls?.map((call) => ({
      id: call.id,
      name: call.function.name,
      args: call.function.arguments,
    }));
    return { role, id, text, calls };
  },

  // A file's type and bytes are known only once the prompt is stored.
  createPrompt({ id, text, attachments }) {
    const source = { type: 'data', value: '', mimeType: 'application/octet-stream' };
    const files = attachments.map((filename) => ({ type: 'document', source, metadata: { filename } }));
    return {
      id,
      role: 'user',
      content: files.length ? [...(text ? [{ type: 'text', text }] : []), ...files] : text,
    };
  },

  // A live turn is one row. Its reasoning, results and activities are in the row's `segments`.
  createAnswer({ id, text, segments }) {
    const toolCalls = segments.flatMap((segment): AgUiToolCall[] => {
      if (segment.kind !== 'tool') return [];
      const call = { name: segment.name, arguments: segment.partial ? segment.text : segment.args };
      return [{ id: segment.id, type: 'function', function: call }];
    });
    return { id, role: 'assistant', content: text, ...(toolCalls.length && { toolCalls }) };
  },
};
