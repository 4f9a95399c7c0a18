import type { Format, ToolCall } from '../api/format.js';
import type { Message, Segment } from '../api/view.js';
import { collectObjects, convertToText, readToolCall, textOf } from '../marshal/content.js';
import { isForeignMessage, readChatMessage } from './default.js';
import { parseArguments } from './segments.js';

/** A content block of Anthropic's Messages API. Its `type` says which fields it has. */
export interface AnthropicBlock {
  type: string;
  text?: string;
  thinking?: string;
  signature?: string;
  id?: string;
  name?: string;
  input?: unknown;
  tool_use_id?: string;
  content?: unknown;
  is_error?: boolean;
}

export interface AnthropicMessage {
  id?: string;
  role: 'user' | 'assistant';
  content: string | readonly AnthropicBlock[];
}

function createBlocks(segment: Segment): AnthropicBlock[] {
  const { kind, text, id, name } = segment;
  if (kind === 'text') return [{ type: 'text', text }];
  if (kind === 'reasoning') return [{ type: 'thinking', thinking: text, signature: '' }];
  return kind === 'tool' ? [{ type: 'tool_use', id, name, input: parseArguments(segment) }] : [];
}

/** The API calls an MCP server itself, and puts the call and its result in one message. */
function readMcpCalls(content: unknown): ToolCall[] {
  const callsById = new Map<string, ToolCall>();
  for (const block of collectObjects(content)) {
    if (block.type === 'mcp_tool_use') callsById.set(convertToText(block.id), readToolCall(block));
    const call = block.type === 'mcp_tool_result' && callsById.get(convertToText(block.tool_use_id));
    if (call) Object.assign(call, { result: textOf(block.content), done: true, failed: !!block.is_error });
  }
  return [...callsById.values()];
}

export const anthropicFormat: Format<AnthropicMessage> = {
  name: 'anthropic',
  readMessage(hostMessage) {
    const message = hostMessage as unknown as Message;
    const { role, content } = message;
    const hasContent = typeof content === 'string' || Array.isArray(content);
    if ((role !== 'user' && role !== 'assistant') || !hasContent || isForeignMessage(message)) return;
    const fields = readChatMessage(message);
    fields.calls = fields.calls?.concat(readMcpCalls(content));
    return fields;
  },
  createPrompt: ({ text }) => ({ role: 'user', content: [{ type: 'text', text }] }),
  createAnswer: ({ segments }) => ({ role: 'assistant', content: segments.flatMap(createBlocks) }),
};
