import { type Message, type Row, type Segment, textOf } from 'turnkeep';

interface ToolCall {
  id?: string;
  name?: string;
  args?: unknown;
  function?: { name?: string; arguments?: unknown };
}

const toCallList = (list: unknown): ToolCall[] =>
  Array.isArray(list) ? list.map((call) => Object(call)) : [];

const createSegment = (kind: Segment['kind'], fields: Partial<Segment>): Segment => ({
  ...{ kind, text: '', id: '', name: '', args: '', done: true, failed: false, partial: false, meta: '' },
  ...fields,
});

function createToolSegment(call: ToolCall, result: Message | undefined): Segment {
  const text = textOf(result?.content);
  return createSegment('tool', {
    name: textOf(call.function?.name ?? call.name),
    args: textOf(call.function?.arguments ?? call.args),
    text: result?._content_truncated ? `${text}…` : text,
    failed: text.startsWith('{"error":'),
  });
}

/** An answer as reasoning, text and tool calls. The core supplies these for an answer that is not stored yet. */
export function getSegments({ status, message }: Row, results: Row[]): readonly Segment[] {
  if (status !== 'stored' && message.segments) return message.segments as Segment[];
  if (message.role === 'tool')
    return [createToolSegment({ name: textOf(message.name) || 'result' }, message)];
  const findResult = (call: ToolCall): Message | undefined =>
    results.find((result) => result.message.tool_call_id === call.id)?.message;
  return [
    createSegment('reasoning', { text: textOf(message.reasoning) }),
    createSegment('text', { text: textOf(message.content) }),
    ...[...toCallList(message.tool_calls), ...toCallList(message._partial_tool_calls)].map((call) =>
      createToolSegment(call, findResult(call)),
    ),
  ];
}

/** Numbers the segments of each kind, so that the text keeps its element when the answer's stored copy arrives. */
export function getSegmentKeys(segments: readonly Segment[]): string[] {
  const countByKind = new Map<string, number>();
  return segments.map(({ kind }) => {
    const count = countByKind.get(kind) ?? 0;
    countByKind.set(kind, count + 1);
    return `${kind} ${count}`;
  });
}
