// Maps a host's message onto the core's row, through a format.
import type { Format, MessageFields, ToolCall } from '../api/format.js';
import { TurnkeepError } from '../module/error.js';
import type { ArtifactCall, TranscriptRole, TranscriptRow } from '../module/schema.js';
import { collectObjects, convertToText, isObject, readToolCall } from './content.js';

export type MarshalledCall = ArtifactCall & { args: string; result: string };
export type MarshalledRow = Omit<TranscriptRow, 'calls'> & {
  role: TranscriptRole;
  text: string;
  calls: readonly MarshalledCall[];
};

const marshalToolCall = ({ id, name, args, result, done, failed }: ToolCall): MarshalledCall => ({
  id,
  name,
  args: convertToText(args),
  result: convertToText(result),
  done: !!(done ?? result),
  failed,
});

/** Reads the message at `index` of the list that the page has given as `listName`. */
export function readMessage(
  format: Format<unknown>,
  message: unknown,
  listName: string,
  index: number,
): MessageFields {
  let cause: unknown;
  try {
    const fields = format.readMessage(isObject(message) ? message : {});
    if (fields) return fields;
  } catch (error) {
    cause = error;
  }
  throw new TurnkeepError(
    'bad-input',
    `${listName}[${index}] is not a message of the format '${format.name}'. Set the option format of createCore.`,
    { cause },
  );
}

/** `records` are the session's tool records for this row. They count only if it has no calls of its own. */
export function marshalRow(fields: MessageFields, records?: unknown): MarshalledRow {
  const calls = fields.results ?? fields.calls;
  return {
    ...fields,
    text: fields.text ?? '',
    calls: calls?.length
      ? calls.map(marshalToolCall)
      : // A record has no id here, so that the row's digest is the same with and without it.
        collectObjects(fields.role !== 'tool' && records).map((call) =>
          marshalToolCall({ ...readToolCall(call), id: '', done: true }),
        ),
  };
}
