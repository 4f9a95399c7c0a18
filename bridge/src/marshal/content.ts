// Reads the parts that messages of several formats have in common. A value of the wrong type reads as empty.
import type { ToolCall } from '../api/format.js';

export type Fields = Record<string, unknown>;

export const collectObjects = (list: unknown): Fields[] => (Array.isArray(list) ? list.filter(isObject) : []);

export const convertToText = (value: unknown): string =>
  typeof value === 'string' ? value : value == null ? '' : JSON.stringify(value);

/** The text of a message's content: a string, or its text parts joined. */
export const textOf = (content: unknown): string =>
  Array.isArray(content)
    ? collectObjects(content)
        .map((part) => (part.type === 'tool_result' ? textOf(part.content) : convertToText(part.text)))
        .join('')
    : convertToText(content);

/** Reads a call in OpenAI's, Anthropic's, LangChain's or Hermes's shape. */
export function readToolCall(call: Fields): ToolCall {
  const definition = (call.function ?? call.custom ?? call) as Fields;
  return {
    id: convertToText(call.id ?? call.tid),
    name: convertToText(definition.name),
    args: definition.arguments ?? call.args ?? definition.input,
    result: call.result ?? call.output ?? call.snippet,
    done: call.done as boolean | undefined,
    failed: !!call.is_error,
  };
}

export const isObject = (value: unknown): value is Fields => !!value && typeof value === 'object';
