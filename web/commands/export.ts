// Renders the messages of `chat.export()` as Markdown, with every tool call and result.
import { type Message, type Segment, textOf } from 'turnkeep';

/** The fence is longer than any run of backticks in `text`, so that the text cannot end it. */
function formatBlock(label: string, text: string): string {
  const longestRun = (text.match(/`+/g) ?? []).reduce((length, run) => Math.max(length, run.length), 2);
  const fence = '`'.repeat(longestRun + 1);
  return `${label}\n\n${fence}\n${text}\n${fence}`;
}

const formatCall = (name: unknown, args: unknown): string =>
  formatBlock(`Tool call: ${textOf(name)}`, textOf(args));

function formatSegment({ kind, text, name, args }: Segment): string[] {
  if (kind !== 'tool') return kind === 'text' ? [text.trim()] : [];
  return [formatCall(name, args), text && formatBlock('Tool result:', text)];
}

export function formatMessageBody(message: Message): string {
  const { role, content, segments, tool_calls: calls, _partial_tool_calls: partialCalls } = message;
  if (role === 'tool') return formatBlock('Tool result:', textOf(content));
  const contentCalls = Array.isArray(content) ? content.filter((part) => part?.type === 'tool_use') : [];
  const callParts = [calls, partialCalls, contentCalls]
    .flatMap((list) => (Array.isArray(list) ? list.map(Object) : []))
    .map((call) =>
      formatCall(call.function?.name ?? call.name, call.function?.arguments ?? call.args ?? call.input),
    );
  const parts =
    Array.isArray(segments) && !callParts.length
      ? segments.flatMap(formatSegment)
      : [textOf(content), ...callParts];
  return parts.filter(Boolean).join('\n\n');
}
