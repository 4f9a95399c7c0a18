// The fields that each tool chunk sets on its part. An undefined value removes the field.
import type { UiPart } from 'turnkeep/formats/ui-message';
import type { ProtocolEvent } from '../thread/protocol.ts';

type Fields = Record<string, unknown>;

/** A change of state drops the fields of the previous state, and keeps the call's description unless it is replaced. */
function createStateFields(state: string, chunk: ProtocolEvent, part: UiPart): Fields {
  const metadataField = state.startsWith('output-') ? 'resultProviderMetadata' : 'callProviderMetadata';
  return {
    state,
    output: undefined,
    errorText: undefined,
    rawInput: undefined,
    inputEncoding: undefined,
    preliminary: undefined,
    title: (chunk.type === 'tool-input-error' ? undefined : chunk.title) ?? part.title,
    toolMetadata: chunk.toolMetadata ?? part.toolMetadata,
    providerExecuted: chunk.providerExecuted ?? part.providerExecuted,
    [metadataField]: chunk.providerMetadata ?? part[metadataField],
  };
}

const omitUndefined = (fields: Fields): Fields =>
  Object.fromEntries(Object.entries(fields).filter(([, value]) => value !== undefined));

export const TOOL_FIELDS: Record<string, (chunk: ProtocolEvent, part: UiPart) => Fields> = {
  'tool-input-start': (chunk, part) => ({
    ...createStateFields('input-streaming', chunk, part),
    input: undefined,
    inputEncoding: chunk.inputEncoding,
  }),
  'tool-input-available': (chunk, part) => ({
    ...createStateFields('input-available', chunk, part),
    input: chunk.input,
  }),
  // A static tool's `input` is typed by its schema, so input that failed validation goes elsewhere.
  'tool-input-error': (chunk, part) => ({
    ...createStateFields('output-error', chunk, part),
    input: undefined,
    [part.type === 'dynamic-tool' ? 'input' : 'rawInput']: chunk.input,
    errorText: chunk.errorText,
  }),
  'tool-output-available': (chunk, part) => ({
    ...createStateFields('output-available', chunk, part),
    output: chunk.output,
    preliminary: chunk.preliminary,
  }),
  'tool-output-error': (chunk, part) => ({
    ...createStateFields('output-error', chunk, part),
    rawInput: part.type === 'dynamic-tool' ? undefined : part.rawInput,
    errorText: chunk.errorText,
  }),
  'tool-output-denied': () => ({ state: 'output-denied' }),
  'tool-approval-request': (chunk) => ({
    state: 'approval-requested',
    approval: omitUndefined({
      id: chunk.approvalId,
      descriptor: chunk.approvalDescriptor,
      inputSchemaInput: chunk.inputSchemaInput,
      requestReason: chunk.reason,
      isAutomatic: chunk.isAutomatic || undefined,
      signature: chunk.signature,
    }),
  }),
  'tool-approval-response': (chunk, part) => ({
    state: 'approval-responded',
    approval: { ...part.approval, ...omitUndefined({ approved: chunk.approved, reason: chunk.reason }) },
    providerExecuted: chunk.providerExecuted ?? part.providerExecuted,
    callProviderMetadata: chunk.providerMetadata ?? part.callProviderMetadata,
  }),
};
