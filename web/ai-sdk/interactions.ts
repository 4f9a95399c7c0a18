// The tool calls of the last message that wait for an approval, or for a result from the client.
import { getToolName, isToolPart, type UiMessage, type UiPart } from 'turnkeep/formats/ui-message';
import type { ClientToolCall } from '../thread/client-tools.ts';
import type { Interactions } from '../thread/protocol.ts';

const INTERRUPTED_TEXT = 'The tool call was interrupted before it had a result.';

const needsApproval = ({ state }: UiPart): boolean => state === 'approval-requested';
const needsOutput = (part: UiPart): boolean => part.state === 'input-available' && !part.providerExecuted;

export const describeCall = (part: UiPart): ClientToolCall => ({
  toolCallId: part.toolCallId,
  toolName: getToolName(part),
  input: part.input,
});

function listWaitingParts(messages: UiMessage[]): UiPart[] {
  const last = messages.at(-1);
  const toolParts = last?.role === 'assistant' ? last.parts.filter(isToolPart) : [];
  return toolParts.filter((part) => needsApproval(part) || needsOutput(part));
}

export const listClientCalls = (messages: UiMessage[]): UiPart[] =>
  listWaitingParts(messages).filter(needsOutput);

export function listInteractions(messages: UiMessage[]): Interactions {
  const parts = listWaitingParts(messages);
  const describePart = (id: string, part: UiPart) => ({
    id,
    text: getToolName(part),
    data: describeCall(part),
  });
  return {
    approvals: parts.filter(needsApproval).map((part) => describePart(part.approval.id, part)),
    questions: parts.filter(needsOutput).map((part) => describePart(part.toolCallId, part)),
  };
}

function createApprovalFields(part: UiPart, answer: unknown): Partial<UiPart> {
  const { approved, reason } =
    typeof answer === 'boolean' ? { approved: answer, reason: undefined } : Object(answer);
  if (typeof approved !== 'boolean') {
    throw new Error('respond: the answer to an approval must be true, false or { approved, reason }');
  }
  return { state: 'approval-responded', approval: { ...part.approval, approved, ...(reason && { reason }) } };
}

/** An `Error` is the tool's failure. */
const createOutputFields = (answer: unknown): Partial<UiPart> =>
  answer instanceof Error
    ? { state: 'output-error', errorText: answer.message }
    : { state: 'output-available', output: JSON.parse(JSON.stringify(answer) ?? 'null') };

export function applyAnswer(messages: UiMessage[], id: string, answer: unknown): UiMessage[] {
  const last = messages.at(-1) as UiMessage;
  const parts = last.parts.map((part) => {
    if (needsApproval(part) && part.approval.id === id)
      return { ...part, ...createApprovalFields(part, answer) };
    return needsOutput(part) && part.toolCallId === id ? { ...part, ...createOutputFields(answer) } : part;
  });
  return [...messages.slice(0, -1), { ...last, parts }];
}

function closeCall(part: UiPart): UiPart {
  if (!isToolPart(part)) return part;
  if (needsApproval(part) || (part.state === 'approval-responded' && !part.approval.approved)) {
    return { ...part, state: 'output-denied', approval: { ...part.approval, approved: false } };
  }
  const isOpen = needsOutput(part) || part.state === 'approval-responded';
  return isOpen ? { ...part, state: 'output-error', errorText: INTERRUPTED_TEXT } : part;
}

/**
 * Gives a result to each call that a later prompt has left without one. `streamText` refuses a history with such a
 * call, and a stored history would be refused for good.
 */
export const closeAbandonedCalls = (messages: UiMessage[]): UiMessage[] =>
  messages.map((message, index) =>
    index < messages.length - 1 && message.parts.some((part) => closeCall(part) !== part)
      ? { ...message, parts: message.parts.map(closeCall) }
      : message,
  );
