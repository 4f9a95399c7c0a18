// Folds the chunks of a UI message stream into a `UIMessage`, as the AI SDK's own client does.
import type { StreamEvent } from 'turnkeep';
import {
  addPartialInput,
  getToolName,
  isToolPart,
  readToolPart,
  type UiMessage,
  type UiPart,
} from 'turnkeep/formats/ui-message';
import type { Decoder, Ending, ProtocolEvent, Transcript } from '../thread/protocol.ts';
import { createMetadataPart, createPartEvent, createSnapshotEvent, createToolEvent } from './segments.ts';
import { TOOL_FIELDS } from './tool-fields.ts';

type Chunk = ProtocolEvent;
type TextKind = 'text' | 'reasoning';

/** The chunks that are appended to the message as they are. */
const PART_TYPES = ['file', 'reasoning-file', 'source-url', 'source-document', 'custom', 'steering-message'];

const isRecord = (value: unknown): value is Record<string, unknown> =>
  !!value && typeof value === 'object' && !Array.isArray(value);

function mergeMetadata(base: unknown, update: unknown): unknown {
  if (!isRecord(base) || !isRecord(update)) return update;
  const merged = Object.entries(update).map(([key, value]) => [key, mergeMetadata(base[key], value)]);
  return { ...base, ...Object.fromEntries(merged) };
}

/** Assigns `fields` to `part`. An undefined value removes its field. */
function assignFields(part: UiPart, fields: Record<string, unknown>): void {
  for (const [name, value] of Object.entries(fields)) {
    if (value === undefined) delete part[name];
    else part[name] = value;
  }
}

function requireString(chunk: Chunk, field: string): string {
  if (typeof chunk[field] === 'string') return chunk[field];
  throw new Error(`The stream's "${chunk.type}" chunk needs a string in "${field}"`);
}

export class UiMessageDecoder implements Decoder<UiMessage, undefined> {
  ending: Ending | undefined;
  isClosed = false;
  readonly #earlierMessages: UiMessage[];
  readonly #message: UiMessage;
  readonly #isContinuation: boolean;
  readonly #emit: (event: StreamEvent) => void;
  readonly #openParts = { text: new Map<string, UiPart>(), reasoning: new Map<string, UiPart>() };
  /** The latest part of each tool call. */
  readonly #toolParts = new Map<string, UiPart>();
  #hasStarted = false;

  constructor(
    { messages }: Transcript<UiMessage, undefined>,
    runId: string,
    emit: (event: StreamEvent) => void,
  ) {
    const last = messages.at(-1);
    this.#emit = emit;
    this.#isContinuation = last?.role === 'assistant';
    this.#earlierMessages = this.#isContinuation ? messages.slice(0, -1) : messages;
    this.#message =
      last && this.#isContinuation
        ? { ...last, parts: last.parts.map((part) => ({ ...part })) }
        : { id: runId, role: 'assistant', parts: [] };
    if (this.#isContinuation) this.#emitSnapshot();
  }

  /** A server that sends no `start` chunk need not send `finish`. */
  get canEndWithoutEvent(): boolean {
    return !this.#hasStarted && !this.#openParts.text.size && !this.#openParts.reasoning.size;
  }

  getTranscript(): Transcript<UiMessage, undefined> {
    const { parts, metadata } = this.#message;
    if (metadata === undefined && parts.every(({ type }) => type === 'step-start'))
      return { messages: this.#earlierMessages };
    const finalParts = parts.map((part) =>
      part.state === 'input-streaming' && part.rawInput ? addPartialInput(part, part.rawInput) : part,
    );
    return { messages: [...this.#earlierMessages, { ...this.#message, parts: finalParts }] };
  }

  applyEvent(chunk: Chunk): void {
    const { type } = chunk;
    if (type === 'text-delta') this.#appendText('text', chunk);
    else if (type === 'reasoning-delta') this.#appendText('reasoning', chunk);
    else if (type === 'text-start') this.#startText('text', chunk);
    else if (type === 'reasoning-start') this.#startText('reasoning', chunk);
    else if (type === 'text-end') this.#endText('text', chunk);
    else if (type === 'reasoning-end') this.#endText('reasoning', chunk);
    else if (type.startsWith('tool-')) this.#applyToolChunk(chunk);
    else if (type.startsWith('data-')) this.#applyData(chunk);
    else if (PART_TYPES.includes(type)) this.#appendPart({ ...chunk });
    else this.#applyControlChunk(chunk);
  }

  /** A chunk of an unknown type is ignored. */
  #applyControlChunk(chunk: Chunk): void {
    const message = this.#message;
    switch (chunk.type) {
      case 'start':
        // A continued message keeps its id, and an id that a server repeats would replace an earlier answer.
        if (
          chunk.messageId &&
          !this.#isContinuation &&
          !this.#earlierMessages.some(({ id }) => id === chunk.messageId)
        ) {
          message.id = requireString(chunk, 'messageId');
        }
        this.#emit({ type: 'other', messageId: message.id });
        this.#hasStarted = true;
        this.ending = undefined;
        break;
      case 'finish':
        this.ending = { type: 'done' };
        break;
      case 'abort':
      case 'error':
        this.ending =
          chunk.type === 'abort' ? { type: 'stopped' } : { type: 'failed', text: `${chunk.errorText}` };
        this.isClosed = true;
        break;
      case 'start-step':
        this.#appendPart({ type: 'step-start' });
        break;
      case 'finish-step':
        this.#finishStep(chunk);
        break;
      case 'reset-step':
        message.parts.length = this.#findStepIndex() + 1;
        this.#openParts.text.clear();
        this.#openParts.reasoning.clear();
        this.#emitSnapshot();
        break;
    }
    if (chunk.messageMetadata != null) {
      message.metadata = mergeMetadata(message.metadata, chunk.messageMetadata);
      this.#emit(createPartEvent(createMetadataPart(message.metadata)));
    }
  }

  #findStepIndex(endIndex = Infinity): number {
    return this.#message.parts.findLastIndex(({ type }, index) => type === 'step-start' && index < endIndex);
  }

  /** The server needs these fields back to rebuild the model's messages. */
  #finishStep({ runningToolResults = [], lateToolCallIds }: Chunk): void {
    const { parts } = this.#message;
    const appendValues = (step: UiPart | undefined, field: string, values: unknown[]): void => {
      if (step) step[field] = [...(step[field] ?? []), ...values];
    };
    for (const result of runningToolResults) {
      const index = parts.findLastIndex(({ toolCallId }) => toolCallId === result.toolCallId);
      appendValues(parts[this.#findStepIndex(index)], 'runningToolResults', [result]);
    }
    if (lateToolCallIds) appendValues(parts[this.#findStepIndex()], 'lateToolCallIds', lateToolCallIds);
  }

  #emitSnapshot(): void {
    const { text, reasoning } = this.#openParts;
    this.#toolParts.clear();
    for (const part of this.#message.parts.filter(isToolPart)) this.#toolParts.set(part.toolCallId, part);
    this.#emit(
      createSnapshotEvent(this.#message, new Map([...text, ...reasoning].map(([id, part]) => [part, id]))),
    );
  }

  #appendPart(part: UiPart): void {
    this.#message.parts.push(part);
    this.#emit(createPartEvent(part));
  }

  #applyData(chunk: Chunk): void {
    if (chunk.transient) return;
    const { type, id, data } = chunk;
    const part =
      id == null ? undefined : this.#message.parts.find((other) => other.type === type && other.id === id);
    if (part) this.#emit(createPartEvent(Object.assign(part, { data })));
    else this.#appendPart({ ...chunk });
  }

  #startText(kind: TextKind, chunk: Chunk): void {
    const id = requireString(chunk, 'id');
    const part: UiPart = { type: kind, ...(kind === 'reasoning' && { id }), text: '', state: 'streaming' };
    const isIdReused = this.#openParts[kind].has(id);
    if (chunk.providerMetadata) part.providerMetadata = chunk.providerMetadata;
    this.#openParts[kind].set(id, part);
    this.#message.parts.push(part);
    if (isIdReused) this.#emitSnapshot();
    else this.#emit({ type: kind === 'text' ? 'token' : kind, seq: 0, id, text: '' });
  }

  #getOpenPart(kind: TextKind, chunk: Chunk): UiPart {
    const part = this.#openParts[kind].get(chunk.id);
    if (!part) throw new Error(`The stream has "${chunk.type}" for id "${chunk.id}" without "${kind}-start"`);
    if (chunk.providerMetadata) part.providerMetadata = chunk.providerMetadata;
    return part;
  }

  #appendText(kind: TextKind, chunk: Chunk): void {
    const text = requireString(chunk, 'delta');
    this.#getOpenPart(kind, chunk).text += text;
    this.#emit({ type: kind === 'text' ? 'token' : kind, seq: 0, id: chunk.id, text });
  }

  #endText(kind: TextKind, chunk: Chunk): void {
    const part = this.#getOpenPart(kind, chunk);
    assignFields(part, { state: 'done', citations: chunk.citations });
    this.#openParts[kind].delete(chunk.id);
    const { text: _text, ...meta } = part;
    // `interim` names a segment by its id alone, which a part of the other kind may share.
    if (this.#openParts[kind === 'text' ? 'reasoning' : 'text'].has(chunk.id)) this.#emitSnapshot();
    else this.#emit({ type: 'interim', id: chunk.id, meta });
  }

  #getToolPart(chunk: Chunk): UiPart {
    const { type, toolCallId, approvalId } = chunk;
    const part =
      type === 'tool-approval-response'
        ? this.#message.parts.findLast(({ approval }) => approval?.id === approvalId)
        : this.#toolParts.get(toolCallId);
    if (!part)
      throw new Error(`The stream has "${type}" for the unknown tool call "${toolCallId ?? approvalId}"`);
    return part;
  }

  /** A call's id is unique only within its step. */
  #getOrCreateToolPart(chunk: Chunk): UiPart {
    const { parts } = this.#message;
    const [toolCallId, toolName] = [requireString(chunk, 'toolCallId'), requireString(chunk, 'toolName')];
    const latest = this.#toolParts.get(toolCallId);
    if (latest && parts.lastIndexOf(latest) > this.#findStepIndex()) return latest;
    const part = chunk.dynamic
      ? { type: 'dynamic-tool', toolName, toolCallId }
      : { type: `tool-${toolName}`, toolCallId };
    parts.push(part);
    this.#toolParts.set(toolCallId, part);
    return part;
  }

  #applyToolChunk(chunk: Chunk): void {
    const { type } = chunk;
    if (type === 'tool-input-delta') {
      const [part, text] = [this.#getToolPart(chunk), requireString(chunk, 'inputTextDelta')];
      part.rawInput = (part.rawInput ?? '') + text;
      this.#emit({ type: 'toolInput', seq: 0, id: chunk.toolCallId, text });
      return;
    }
    const getFields = TOOL_FIELDS[type];
    if (!getFields) return;
    const earlier = this.#toolParts.get(chunk.toolCallId);
    const part = type.startsWith('tool-input-') ? this.#getOrCreateToolPart(chunk) : this.#getToolPart(chunk);
    // The core finds a call by its id among those that are not done, and cannot clear a field.
    const needsSnapshot =
      earlier && earlier !== part ? !readToolPart(earlier).done : readToolPart(part).done || part.preliminary;
    assignFields(part, getFields(chunk, part));
    if (chunk.toolName && chunk.toolName !== getToolName(part)) {
      assignFields(
        part,
        part.type === 'dynamic-tool' ? { toolName: chunk.toolName } : { type: `tool-${chunk.toolName}` },
      );
    }
    if (needsSnapshot) this.#emitSnapshot();
    else this.#emit(createToolEvent(part));
  }
}
