// The format of a core that is given none: OpenAI's chat messages, Anthropic's, and Hermes's additions to both.
import type { Format, MessageFields, ToolCall } from '../api/format.js';
import type { Message } from '../api/view.js';
import { collectObjects, convertToText, readToolCall, textOf } from '../marshal/content.js';

/** Fields that describe one copy's state, and so are not carried over to the next. */
const TRANSIENT_FIELD =
  /^(segments|_(pending|live|content_truncated|content_original_chars|active_turn_user))$/;
/** The fields that a malformed message may have. A text or a list in any other shows another format. */
const KNOWN_FIELD = /^(_|tool_|(id|role|content|timestamp)$)/;
const FOREIGN_ROLE = /^(human|ai|model|bot)$/i;

/** Whether the agent began this message's turn by itself, as it does when a background process ends. */
export const isAgentPrompt = (message: Message): boolean =>
  message._source === 'process_wakeup' && message.role === 'user';

/** Reads any object. One without a known role has the role `other`. */
export function readChatMessage(message: Message): MessageFields {
  const { role, content, id } = message;
  const calls: ToolCall[] = [];
  const results: ToolCall[] = [];
  for (const call of collectObjects(message.tool_calls)) calls.push(readToolCall(call));
  for (const call of collectObjects(message._partial_tool_calls)) calls.push(readToolCall(call));
  for (const part of collectObjects(content)) {
    if (part.type === 'tool_use') calls.push(readToolCall(part));
    else if (part.type === 'tool_result')
      results.push({
        id: convertToText(part.tool_use_id),
        result: textOf(part.content),
        failed: !!part.is_error,
      });
  }
  const result = results[0];
  return {
    role: result ? 'tool' : role === 'user' || role === 'assistant' || role === 'tool' ? role : 'other',
    text: textOf(content),
    id: typeof id === 'string' ? id : '',
    rowId: Number.isSafeInteger(id) ? (id as number) : 0,
    timestamp: Number(message.timestamp) || 0,
    turnId: convertToText(message.turn_id ?? message.stream_id),
    calls,
    resultOf: result?.id ?? convertToText(message.tool_call_id ?? message.tool_use_id),
    results: results.length > 1 ? results : undefined,
    failed: result?.failed ?? !!(message.is_error ?? message._error),
    clipped: !!message._content_truncated,
    active: !!message._active_turn_user,
    byAgent: isAgentPrompt(message),
  };
}

/** Whether `readChatMessage` would miss the message's author, text or tool calls. */
export function isForeignMessage(message: Message): boolean {
  const { role, content, parts, text, toolCalls, toolCallId } = message;
  if (typeof role !== 'string')
    return Object.keys(message).some((field) => !KNOWN_FIELD.test(field) && Object(message[field]).length);
  return FOREIGN_ROLE.test(role) || !!(toolCalls ?? toolCallId ?? (content === undefined && (parts ?? text)));
}

export const defaultFormat: Format<Message> = {
  name: 'default',
  readMessage: (message) => (isForeignMessage(message) ? undefined : readChatMessage(message)),
  createPrompt: ({ text, attachments }) => ({
    role: 'user',
    content: text,
    ...(attachments.length && { attachments }),
  }),
  createAnswer: ({ text, segments }, previous) =>
    previous?.segments === segments ? previous : { ...previous, role: 'assistant', content: text, segments },
  createGap: () => ({}),
  /** Returns `newer`, with the fields that the page added to `older`. */
  mergeMessages(older, newer) {
    let merged = newer;
    for (const field in older) {
      if (!(field in newer) && !TRANSIENT_FIELD.test(field)) merged = { ...merged, [field]: older[field] };
    }
    return merged;
  },
};
