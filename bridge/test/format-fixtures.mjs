// For each format, how its host writes a prompt, an answer, and tool calls with their results.
import {
  agUiFormat,
  anthropicFormat,
  hermesFormat,
  langChainFormat,
  openAiChatFormat,
  openAiResponsesFormat,
  uiMessageFormat,
} from 'turnkeep/formats';

const openAiChat = {
  createPrompt: (content) => ({ role: 'user', content }),
  createAnswer: (content) => ({ role: 'assistant', content }),
  createExchange: (calls) => [
    {
      role: 'assistant',
      content: null,
      tool_calls: calls.map(({ id, name, args }) => ({
        id,
        type: 'function',
        function: { name, arguments: JSON.stringify(args) },
      })),
    },
    ...calls.map(({ id, result }) => ({ role: 'tool', tool_call_id: id, content: result })),
  ],
  readText: (message) => message.content,
};

const anthropic = {
  createPrompt: (text) => ({ role: 'user', content: [{ type: 'text', text }] }),
  createAnswer: (text) => ({
    role: 'assistant',
    content: [
      { type: 'thinking', thinking: 'Hm', signature: 's' },
      { type: 'text', text },
    ],
  }),
  createExchange: (calls) => [
    {
      role: 'assistant',
      content: calls.map(({ id, name, args }) => ({ type: 'tool_use', id, name, input: args })),
    },
    {
      role: 'user',
      content: calls.map(({ id, result }) => ({ type: 'tool_result', tool_use_id: id, content: result })),
    },
  ],
  readText: (message) => message.content.at(-1).text,
};

const openAiResponses = {
  createPrompt: (text) => ({ type: 'message', role: 'user', content: [{ type: 'input_text', text }] }),
  createAnswer: (text) => ({ type: 'message', role: 'assistant', content: [{ type: 'output_text', text }] }),
  createExchange: (calls) => [
    { type: 'reasoning', summary: [] },
    ...calls.map(({ id, name, args }) => ({
      type: 'function_call',
      call_id: id,
      name,
      arguments: JSON.stringify(args),
    })),
    ...calls.map(({ id, result }) => ({ type: 'function_call_output', call_id: id, output: result })),
  ],
  readText: (item) => item.content[0].text,
};

const CLASS_NAMES = { human: 'HumanMessage', ai: 'AIMessage', tool: 'ToolMessage' };

/** An instance as LangChain 0.3 makes it, with no `type` field. */
class BaseMessage {
  #type;

  constructor(type, fields) {
    this.#type = type;
    Object.assign(this, fields);
  }

  _getType() {
    return this.#type;
  }
}

const createLangChainFixture = (createMessage) => ({
  format: langChainFormat,
  createPrompt: (content) => createMessage('human', { content }),
  createAnswer: (text) => createMessage('ai', { content: [{ type: 'text', text }] }),
  createExchange: (calls) => [
    createMessage('ai', { content: '', tool_calls: calls.map(({ id, name, args }) => ({ id, name, args })) }),
    ...calls.map(({ id, result }) => createMessage('tool', { content: result, tool_call_id: id })),
  ],
  readText: (message) => message.content,
});

let messageCount = 0;
const createMessage = (role, fields) => ({ id: `message ${++messageCount}`, role, ...fields });

const uiMessage = {
  createPrompt: (text) => createMessage('user', { parts: [{ type: 'text', text }] }),
  createAnswer: (text) =>
    createMessage('assistant', { parts: [{ type: 'step-start' }, { type: 'text', text }] }),
  createExchange: (calls) => [
    createMessage('assistant', {
      parts: calls.map(({ id, name, args, result }) => ({
        type: `tool-${name}`,
        toolCallId: id,
        state: 'output-available',
        input: args,
        output: result,
      })),
    }),
  ],
  readText: (message) => message.parts.at(-1).text,
};

const agUi = {
  createPrompt: (content) => createMessage('user', { content }),
  createAnswer: (content) => createMessage('assistant', { content }),
  createExchange: (calls) => [
    createMessage('assistant', { toolCalls: openAiChat.createExchange(calls)[0].tool_calls }),
    ...calls.map(({ id, result }) => createMessage('tool', { toolCallId: id, content: result })),
  ],
  readText: (message) => message.content,
};

export const FIXTURES = {
  default: openAiChat,
  'default, with Anthropic messages': { ...anthropic, readText: openAiChat.readText },
  Hermes: { ...openAiChat, format: hermesFormat },
  'OpenAI chat': { ...openAiChat, format: openAiChatFormat },
  'OpenAI Responses': { ...openAiResponses, format: openAiResponsesFormat },
  Anthropic: { ...anthropic, format: anthropicFormat },
  UIMessage: { ...uiMessage, format: uiMessageFormat },
  'AG-UI': { ...agUi, format: agUiFormat },
  'LangChain, plain': createLangChainFixture((type, fields) => ({ type, ...fields })),
  'LangChain, instances': createLangChainFixture((type, fields) => new BaseMessage(type, fields)),
  'LangChain, stored': createLangChainFixture((type, data) => ({ type, data })),
  'LangChain, serialized': createLangChainFixture((type, kwargs) => ({
    lc: 1,
    type: 'constructor',
    id: ['langchain_core', 'messages', CLASS_NAMES[type]],
    kwargs,
  })),
};
