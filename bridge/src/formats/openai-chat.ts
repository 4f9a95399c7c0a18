import type { Format } from '../api/format.js';
import type { Message } from '../api/view.js';
import { defaultFormat } from './default.js';
import { listToolSegments } from './segments.js';

/** A message of OpenAI's Chat Completions API. */
export interface OpenAiChatMessage {
  role: 'system' | 'developer' | 'user' | 'assistant' | 'tool' | 'function';
  content?: string | readonly { type: string; text?: string }[] | null;
  tool_calls?: readonly {
    id: string;
    type: string;
    function?: { name: string; arguments: string };
    custom?: { name: string; input: string };
  }[];
  tool_call_id?: string;
}

const ROLE = /^(system|developer|user|assistant|tool|function)$/;

export const openAiChatFormat: Format<OpenAiChatMessage> = {
  name: 'openai-chat',
  readMessage: (message) =>
    ROLE.test(message.role) ? defaultFormat.readMessage(message as unknown as Message) : undefined,
  createPrompt: ({ text }) => ({ role: 'user', content: text }),
  createAnswer({ text, segments }) {
    const calls = listToolSegments(segments).map(({ id, name, args }) => ({
      id,
      type: 'function',
      function: { name, arguments: args },
    }));
    return { role: 'assistant', content: text, ...(calls.length && { tool_calls: calls }) };
  },
};
