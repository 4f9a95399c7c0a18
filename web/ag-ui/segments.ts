// Maps the messages of a running turn to the core's segments.
import type { Segment, StreamEvent } from 'turnkeep';
import { type AgUiMessage, getContentText } from 'turnkeep/formats/ag-ui';

export const createActivityEvent = (message: AgUiMessage): StreamEvent => ({
  type: 'part',
  name: 'activity',
  id: message.id,
  args: JSON.stringify(message),
});

/** `openCallIds` are the calls whose arguments may still grow. */
export function listSegments(messages: AgUiMessage[], openCallIds: Set<string>): Partial<Segment>[] {
  const results = new Map(messages.map((message) => [message.toolCallId, message]));
  return messages.flatMap((message): Partial<Segment>[] => {
    const { id, role, content, toolCalls } = message;
    const text = getContentText(content);
    if (role === 'activity') return [{ kind: 'part', name: role, id, args: JSON.stringify(message) }];
    if (role === 'reasoning') return [{ kind: role, id, text }];
    if (role !== 'assistant') return [];
    const calls = (toolCalls ?? []).map(
      ({ id: callId, function: { name, arguments: args } }): Partial<Segment> => {
        const result = results.get(callId);
        const call = { kind: 'tool', id: callId, name } as const;
        if (openCallIds.has(callId)) return { ...call, text: args, partial: true };
        return {
          ...call,
          args,
          text: getContentText(result?.content),
          done: !!result,
          failed: !!result?.error,
        };
      },
    );
    return text ? [{ kind: 'text', id, text }, ...calls] : calls;
  });
}
