// Folds AG-UI events into messages and state, as `@ag-ui/client` does.
import { applyPatch } from 'fast-json-patch';
import type { StreamEvent } from 'turnkeep';
import { type AgUiMessage, type AgUiToolCall, agUiFormat, getContentText } from 'turnkeep/formats/ag-ui';
import type { Decoder, Ending, ProtocolEvent } from '../thread/protocol.ts';
import { MessageList } from './message-list.ts';
import { createActivityEvent, listSegments } from './segments.ts';
import { createExpander } from './shorthand.ts';
import { findResultIndex, mergeSnapshot } from './snapshot.ts';
import type { AgUiTranscript, ThreadState } from './state.ts';

function requireString(event: ProtocolEvent, field: string): string {
  if (typeof event[field] === 'string') return event[field];
  throw new Error(`The stream's ${event.type} event needs a string in "${field}"`);
}

/** A message that the core refuses would make the stored transcript unreadable. */
function validateMessages(event: ProtocolEvent, messages: AgUiMessage[]): void {
  if (!Array.isArray(messages) || !messages.every((message) => message && agUiFormat.readMessage(message))) {
    throw new Error(`The stream's ${event.type} event has a message that is not an AG-UI message`);
  }
}

function mergeMetadata(target: AgUiMessage | AgUiToolCall | undefined, { metadata }: ProtocolEvent): void {
  if (target && metadata) target.metadata = { ...(target.metadata as object), ...metadata };
}

const pickFields = (event: ProtocolEvent, ...names: string[]): object =>
  Object.fromEntries(names.flatMap((name) => (event[name] == null ? [] : [[name, event[name]]])));

/** A patch that does not apply leaves `document` as it was. */
function patchDocument(document: unknown, patch: ProtocolEvent['patch']): unknown {
  try {
    return applyPatch(document, patch, true, false).newDocument;
  } catch (error) {
    console.warn('Turnkeep: an AG-UI patch does not apply:', error);
    return document;
  }
}

export class AgUiDecoder implements Decoder<AgUiMessage, ThreadState> {
  ending: Ending | undefined;
  isClosed = false;
  readonly state: ThreadState;
  readonly canEndWithoutEvent = false;
  readonly applyEvent: (event: ProtocolEvent) => void;
  readonly #base: AgUiTranscript;
  readonly #emit: (event: StreamEvent) => void;
  readonly #clientToolNames: Set<string>;
  #list: MessageList;
  readonly #startedMessageIds = new Set<string>();
  /** The calls of this response, those whose arguments may still grow, and those whose arguments start over. */
  readonly #callIds = new Set<string>();
  readonly #streamingCallIds = new Set<string>();
  readonly #restartedCallIds = new Set<string>();
  #serverPendingIds: string[] = [];

  constructor(
    base: AgUiTranscript,
    runId: string,
    emit: (event: StreamEvent) => void,
    clientToolNames: Set<string>,
  ) {
    this.#base = base;
    this.#emit = emit;
    this.#clientToolNames = clientToolNames;
    this.#list = new MessageList(base.messages);
    this.state = { agentState: base.state?.agentState };
    this.applyEvent = createExpander(runId, (event) => this.#applyExpandedEvent(event));
  }

  getTranscript(): AgUiTranscript {
    const messages = this.#list.items;
    const interruptedIds = this.state.interrupts?.map(({ toolCallId }) => toolCallId) ?? [];
    const openCallIds = [...new Set([...this.#callIds, ...this.#serverPendingIds])].filter((id) => {
      const issuerIndex = this.#list.findIssuerIndex(id);
      const name = this.#list.findCall(id)?.function.name;
      if (name === undefined || interruptedIds.includes(id)) return false;
      if (messages.slice(issuerIndex).some(({ toolCallId }) => toolCallId === id)) return false;
      // Some servers send no result for a tool that they have run themselves.
      return (
        this.ending?.type !== 'done' || this.#serverPendingIds.includes(id) || this.#clientToolNames.has(name)
      );
    });
    return { messages, state: { ...this.state, openCallIds } };
  }

  /** An event of an unknown type is ignored. */
  #applyExpandedEvent(event: ProtocolEvent): void {
    switch (event.type) {
      case 'TEXT_MESSAGE_CONTENT':
      case 'REASONING_MESSAGE_CONTENT':
        this.#appendText(event);
        break;
      case 'TEXT_MESSAGE_START':
        this.#startMessage(event, event.role ?? 'assistant');
        break;
      case 'REASONING_MESSAGE_START':
        this.#startMessage(event, 'reasoning');
        break;
      case 'TEXT_MESSAGE_END':
      case 'REASONING_MESSAGE_END':
        mergeMetadata(this.#requireMessage(event), event);
        break;
      case 'TOOL_CALL_START':
        this.#startCall(event);
        break;
      case 'TOOL_CALL_ARGS':
        this.#appendArguments(event);
        break;
      case 'TOOL_CALL_END':
        this.#endCall(event);
        break;
      case 'TOOL_CALL_RESULT':
        this.#putResult(event);
        break;
      case 'ACTIVITY_SNAPSHOT':
      case 'ACTIVITY_DELTA':
        this.#putActivity(event);
        break;
      case 'REASONING_ENCRYPTED_VALUE':
        this.#setEncryptedValue(event);
        break;
      case 'STATE_SNAPSHOT':
        this.#setAgentState(event.snapshot);
        break;
      case 'STATE_DELTA':
        this.#setAgentState(patchDocument(this.state.agentState ?? {}, event.delta));
        break;
      case 'MESSAGES_SNAPSHOT':
        this.#applySnapshot(event);
        break;
      case 'RUN_STARTED':
        this.#startRun(event);
        break;
      case 'RUN_FINISHED':
        this.#finishRun(event);
        break;
      case 'RUN_ERROR':
        this.#failRun(event);
        break;
    }
  }

  #startRun(event: ProtocolEvent): void {
    const { input } = event;
    validateMessages(event, input?.messages ?? []);
    this.ending = undefined;
    const knownIds = new Set(input?.messages ? this.#list.items.map(({ id }) => id) : []);
    for (const message of input?.messages ?? [])
      if (!knownIds.has(message.id)) this.#list.items.push(message);
  }

  #finishRun({ outcome }: ProtocolEvent): void {
    const interrupts = outcome?.type === 'interrupt' ? outcome.interrupts : [];
    if (!Array.isArray(interrupts) || interrupts.some((interrupt) => typeof interrupt?.id !== 'string')) {
      throw new Error(`The stream's RUN_FINISHED event has an interrupt without a string in "id"`);
    }
    this.ending = { type: outcome?.type === 'cancelled' ? 'stopped' : 'done' };
    this.state.interrupts = interrupts;
    this.#serverPendingIds = outcome?.pendingToolCallIds ?? [];
  }

  #failRun({ message }: ProtocolEvent): void {
    this.ending = { type: 'failed', text: `${message}` };
    this.isClosed = true;
    // The server may still wait for the interrupts that this run was to resolve, so the next run cancels them.
    const { interrupts, resume } = this.#base.state ?? {};
    this.state.interrupts = interrupts?.filter(({ id }) =>
      resume?.some(({ interruptId, status }) => interruptId === id && status === 'resolved'),
    );
  }

  #setAgentState(agentState: unknown): void {
    this.state.agentState = agentState;
  }

  /** Returns undefined if a snapshot has dropped the message. */
  #requireMessage(event: ProtocolEvent): AgUiMessage | undefined {
    const message = this.#list.editMessage(event.messageId);
    if (message || this.#startedMessageIds.has(event.messageId)) return message;
    throw new Error(`The stream has ${event.type} for message "${event.messageId}", which has not started`);
  }

  #startMessage(event: ProtocolEvent, role: AgUiMessage['role']): void {
    const id = requireString(event, 'messageId');
    validateMessages(event, [{ id, role }]);
    const fields = pickFields(event, 'name', 'subagentRunId');
    mergeMetadata(
      this.#list.editMessage(id) ?? this.#list.insertMessage({ id, role, content: '', ...fields }),
      event,
    );
    this.#startedMessageIds.add(id);
    if (role === 'assistant') this.#emit({ type: 'other', messageId: id });
  }

  #appendText(event: ProtocolEvent): void {
    const [message, text] = [this.#requireMessage(event), requireString(event, 'delta')];
    if (!message || message.role === 'activity') return;
    const { id, role, content } = message;
    message.content = typeof content === 'string' ? content + text : text;
    mergeMetadata(message, event);
    if (text && (role === 'assistant' || role === 'reasoning')) {
      this.#emit({ type: role === 'assistant' ? 'token' : role, seq: 0, id, text });
    }
  }

  #startCall(event: ProtocolEvent): void {
    const [id, name] = [requireString(event, 'toolCallId'), requireString(event, 'toolCallName')];
    let call = this.#list.editCall(id);
    if (call) {
      call.function.name = name;
      if (!this.#streamingCallIds.has(id)) this.#restartedCallIds.add(id);
    } else {
      const parent = event.parentMessageId ? this.#list.editMessage(event.parentMessageId) : undefined;
      const issuerId = (!parent && event.parentMessageId) || id;
      const issuer =
        parent?.role === 'assistant'
          ? parent
          : this.#list.insertMessage({
              id: issuerId,
              role: 'assistant',
              ...pickFields(event, 'subagentRunId'),
            });
      call = { id, type: 'function', function: { name, arguments: '' } };
      issuer.toolCalls = [...(issuer.toolCalls ?? []), call];
    }
    mergeMetadata(call, event);
    this.#callIds.add(id);
    this.#streamingCallIds.add(id);
    this.#emit({ type: 'tool', id, name });
  }

  #requireCall(event: ProtocolEvent): AgUiToolCall | undefined {
    const { type, toolCallId } = event;
    if (this.#streamingCallIds.has(toolCallId)) return this.#list.editCall(toolCallId);
    throw new Error(`The stream has ${type} for tool call "${toolCallId}", which has not started`);
  }

  #appendArguments(event: ProtocolEvent): void {
    const [call, text] = [this.#requireCall(event), requireString(event, 'delta')];
    if (!call) return;
    call.function.arguments = this.#restartedCallIds.delete(call.id) ? text : call.function.arguments + text;
    mergeMetadata(call, event);
    if (text) this.#emit({ type: 'toolInput', seq: 0, id: call.id, text });
  }

  #endCall(event: ProtocolEvent): void {
    const call = this.#requireCall(event);
    this.#streamingCallIds.delete(event.toolCallId);
    this.#restartedCallIds.delete(event.toolCallId);
    if (!call) return;
    mergeMetadata(call, event);
    this.#emit({ type: 'tool', id: call.id, name: call.function.name, args: call.function.arguments });
  }

  #putResult(event: ProtocolEvent): void {
    const [id, toolCallId] = [requireString(event, 'messageId'), requireString(event, 'toolCallId')];
    const fields = {
      id,
      role: 'tool' as const,
      toolCallId,
      content: event.content,
      ...pickFields(event, 'subagentRunId'),
    };
    const messages = this.#list.items;
    const issuerIndex = this.#list.findIssuerIndex(toolCallId);
    const call = this.#list.findCall(toolCallId)?.function;
    const earlier = this.#list.editMessageAt(
      messages.findLastIndex((each) => each.id === id && each.toolCallId === toolCallId),
    );
    const result: AgUiMessage = earlier ? Object.assign(earlier, fields) : fields;
    if (!earlier)
      this.#list.insertMessage(result, issuerIndex < 0 ? undefined : findResultIndex(messages, issuerIndex));
    mergeMetadata(result, event);
    if (earlier) return;
    this.#emit({
      type: 'toolDone',
      id: toolCallId,
      name: call?.name,
      args: call?.arguments,
      text: getContentText(event.content),
    });
  }

  #putActivity(event: ProtocolEvent): void {
    const { activityType, content, patch } = event;
    const id = requireString(event, 'messageId');
    let message = this.#list.editMessage(id);
    if (event.type === 'ACTIVITY_DELTA') {
      if (message?.role !== 'activity') return;
      Object.assign(message, { activityType, content: patchDocument(message.content ?? {}, patch) });
    } else if (!message || event.replace !== false) {
      const kept = message?.role === 'activity' ? pickFields({ ...message, type: '' }, 'metadata') : {};
      const index = message ? this.#list.items.indexOf(message) : this.#list.items.length;
      this.#list.items.splice(index, 1);
      message = this.#list.insertMessage(
        { ...kept, id, role: 'activity', activityType, content, ...pickFields(event, 'subagentRunId') },
        index,
      );
    }
    if (message.role !== 'activity') return;
    mergeMetadata(message, event);
    this.#emit(createActivityEvent(message));
  }

  #setEncryptedValue({ subtype, entityId, encryptedValue }: ProtocolEvent): void {
    const target = subtype === 'tool-call' ? this.#list.editCall(entityId) : this.#list.editMessage(entityId);
    if (target && target.role !== 'activity') target.encryptedValue = encryptedValue;
  }

  #applySnapshot(event: ProtocolEvent): void {
    validateMessages(event, event.messages);
    this.#list = new MessageList(mergeSnapshot(this.#list.items, event));
    // The rows that the core has stored stay until the run ends. The live row shows what follows them.
    const baseIds = new Set(this.#base.messages.map(({ id }) => id));
    const startIndex =
      this.#list.items.findLastIndex(
        ({ id, role }) => role === 'user' || (role === 'assistant' && baseIds.has(id)),
      ) + 1;
    const added = this.#list.items.slice(startIndex).filter(({ id }) => !baseIds.has(id));
    this.#emit({ type: 'snapshot', segments: listSegments(added, this.#streamingCallIds) });
  }
}
