import type { Format, MessageFields } from '../api/format.js';
import { collectObjects, convertToText, type Fields, readToolCall } from '../marshal/content.js';
import { listToolSegments, parseArguments } from './segments.js';

/** The fields of a LangChain message. */
export interface LangChainFields {
  id?: string | null | undefined;
  content: string | readonly (string | { type?: string; text?: string })[];
  tool_calls?:
    | readonly { id?: string | undefined; name: string; args: Record<string, unknown> }[]
    | undefined;
  tool_call_id?: string | undefined;
  status?: string | undefined;
}

/** A message as LangGraph's API gives it, or an instance of a message class. */
export interface LangChainMessage extends LangChainFields {
  type: string;
}

/** By message type, or by class name in lower case and without its suffix. */
const ROLES = new Map<string, MessageFields['role']>([
  ['human', 'user'],
  ['user', 'user'],
  ['ai', 'assistant'],
  ['assistant', 'assistant'],
  ['tool', 'tool'],
  ['function', 'tool'],
  ['system', 'other'],
  ['developer', 'other'],
  ['remove', 'other'],
]);

/** Returns the message's type and the object that has its fields. Before LangChain 1, an instance had no `type`. */
function unwrapMessage(message: Fields): [type: unknown, fields: Fields] {
  const { type, id, kwargs, data, _getType } = message;
  if (type === 'constructor' && Array.isArray(id)) return [id.at(-1), Object(kwargs)];
  return [typeof _getType === 'function' ? _getType.call(message) : type, data ? Object(data) : message];
}

function readText(content: unknown): string {
  if (!Array.isArray(content)) return convertToText(content);
  const readBlock = (block: Fields | string | null): string =>
    typeof block === 'string' ? block : (block?.type ?? 'text') === 'text' ? convertToText(block?.text) : '';
  return content.map(readBlock).join('');
}

function readLangChainMessage(message: object): MessageFields | undefined {
  const [type, fields] = unwrapMessage(message as Fields);
  const name = convertToText(type)
    .replace(/Message(Chunk)?$/, '')
    .toLowerCase();
  const isGeneric = name === 'chat' || name === 'generic';
  const role = isGeneric ? (ROLES.get(fields.role as string) ?? 'other') : ROLES.get(name);
  if (!role || (role !== 'other' && fields.content === undefined)) return;
  const calls = collectObjects(fields.tool_calls);
  return {
    role,
    text: readText(fields.content),
    id: convertToText(fields.id),
    calls: (calls.length ? calls : collectObjects(Object(fields.additional_kwargs).tool_calls)).map(
      readToolCall,
    ),
    resultOf: convertToText(fields.tool_call_id),
    failed: fields.status === 'error',
  };
}

/** Reads every form of a LangChain message. Local rows are plain `LangChainMessage` objects. */
export const langChainFormat: Format<LangChainMessage> = {
  name: 'langchain',
  readMessage: readLangChainMessage,
  createPrompt: ({ id, text }) => ({ id, type: 'human', content: text }),
  createAnswer: ({ id, text, segments }) => ({
    id,
    type: 'ai',
    content: text,
    tool_calls: listToolSegments(segments).map((segment) => ({
      id: segment.id,
      name: segment.name,
      args: parseArguments(segment),
    })),
  }),
};

/** Returns `langChainFormat` for a host that keeps another form. `convertMessage` makes that form of a local row. */
export const createLangChainFormat = <HostMessage extends object>(
  convertMessage: (message: LangChainMessage) => HostMessage,
): Format<HostMessage> => ({
  name: langChainFormat.name,
  readMessage: readLangChainMessage,
  createPrompt: (prompt) => convertMessage(langChainFormat.createPrompt(prompt)),
  createAnswer: (answer) => convertMessage(langChainFormat.createAnswer(answer)),
});
