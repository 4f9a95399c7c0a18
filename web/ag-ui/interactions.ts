// The interrupts and client tool calls that an AG-UI thread waits for.
import type { AgUiMessage } from 'turnkeep/formats/ag-ui';
import type { ClientToolCall } from '../thread/client-tools.ts';
import type { Interactions } from '../thread/protocol.ts';
import { createId } from '../thread/record.ts';
import type { AgUiTranscript, Interrupt, ResumeEntry } from './state.ts';

const INTERRUPTED_TEXT = 'The tool call was interrupted before it had a result.';

function parseArguments(text: string): unknown {
  try {
    return JSON.parse(text || '{}');
  } catch {
    return text;
  }
}

export function listClientCalls({ messages, state }: AgUiTranscript): ClientToolCall[] {
  return (state?.openCallIds ?? []).flatMap((toolCallId) => {
    const findCall = ({ toolCalls }: AgUiMessage) => toolCalls?.find(({ id }) => id === toolCallId);
    const issuer = messages.findLast(findCall);
    const call = issuer && findCall(issuer)?.function;
    return call ? { toolCallId, toolName: call.name, input: parseArguments(call.arguments) } : [];
  });
}

const listOpenInterrupts = ({ state }: AgUiTranscript): Interrupt[] =>
  state?.interrupts?.filter(({ id }) => !state.resume?.some(({ interruptId }) => interruptId === id)) ?? [];

const isApproval = ({ reason, toolCallId }: Interrupt): boolean => !!toolCallId || reason === 'confirmation';

export function listInteractions(transcript: AgUiTranscript): Interactions {
  const interrupts = listOpenInterrupts(transcript);
  const describeInterrupt = (data: Interrupt) => ({ id: data.id, text: data.message ?? data.reason, data });
  return {
    approvals: interrupts.filter(isApproval).map(describeInterrupt),
    questions: [
      ...interrupts.filter((interrupt) => !isApproval(interrupt)).map(describeInterrupt),
      ...listClientCalls(transcript).map((data) => ({ id: data.toolCallId, text: data.toolName, data })),
    ],
  };
}

function createResumeEntry({ id, expiresAt }: Interrupt, answer: unknown): ResumeEntry {
  if (answer === null) return { interruptId: id, status: 'cancelled' };
  if (expiresAt && Date.parse(expiresAt) <= Date.now()) {
    throw new Error(`respond: interrupt "${id}" expired at ${expiresAt}. Answer null to cancel it.`);
  }
  return {
    interruptId: id,
    status: 'resolved',
    ...(answer !== undefined && { payload: JSON.parse(JSON.stringify(answer)) }),
  };
}

/** Null cancels an interrupt. An `Error` is a tool's failure. */
export function applyAnswer(transcript: AgUiTranscript, id: string, answer: unknown): AgUiTranscript {
  const { messages, state = {} } = transcript;
  const interrupt = listOpenInterrupts(transcript).find((each) => each.id === id);
  if (interrupt)
    return {
      messages,
      state: { ...state, resume: [...(state.resume ?? []), createResumeEntry(interrupt, answer)] },
    };
  const error = answer instanceof Error ? answer.message : undefined;
  const content = error ?? (typeof answer === 'string' ? answer : (JSON.stringify(answer) ?? ''));
  return {
    messages: [
      ...messages,
      { id: createId(), role: 'tool', toolCallId: id, content, ...(error !== undefined && { error }) },
    ],
    state: { ...state, openCallIds: state.openCallIds?.filter((callId) => callId !== id) },
  };
}

/** Cancels what the thread waits for. A server refuses a run that leaves an interrupt or a call without an answer. */
export function abandonInteractions(transcript: AgUiTranscript): AgUiTranscript {
  let next = transcript;
  for (const { id } of listOpenInterrupts(transcript)) next = applyAnswer(next, id, null);
  for (const { toolCallId } of listClientCalls(transcript))
    next = applyAnswer(next, toolCallId, new Error(INTERRUPTED_TEXT));
  return next;
}
