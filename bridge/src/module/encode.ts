import { TurnkeepError } from './error.js';
import { BOOL, CHOICE, FLOAT, INT, LIST, NULLABLE, type Shape, STRUCT, TEXT } from './shape.js';
import { writeText } from './text.js';

/** Where a frame is written. */
export interface Region {
  readonly bytes: Uint8Array;
  readonly view: DataView;
}

type Fields = Record<string, unknown>;

// The frame being written. `offset` keeps increasing past its end, where a typed array ignores writes.
let bytes: Uint8Array;
let view: DataView;
let offset = 0;

/**
 * Writes an event and returns its size. If that is more than the region holds, the event was only validated,
 * and the size is an estimate.
 */
export function encodeEvent(events: Shape, event: unknown, region: Region): number {
  ({ bytes, view } = region);
  const type = (event as Fields | undefined)?.type;
  const index = events.names.indexOf(type as string);
  const members = events.parts[index];
  bytes[0] = index;
  offset = 1;
  const typeError = members ? writeValue(members, event) : formatMismatch('a type of event', type);
  if (typeError) throw new TurnkeepError('bad-input', (members ? type : 'type') + typeError);
  return offset;
}

/** Returns the type error of `value`, if it has one. Each caller prepends its part of the field's path. */
function writeValue({ kind, names, parts, zeroBytes }: Shape, value: unknown): string | undefined {
  if (value === undefined || value === null) {
    for (let remaining = zeroBytes; remaining > 0; remaining--) bytes[offset++] = 0;
    return;
  }
  switch (kind) {
    case TEXT: {
      if (typeof value !== 'string') return formatMismatch('a string', value);
      const end = writeText(bytes, offset + 4, value);
      writeCount(end - offset - 4);
      offset = end;
      return;
    }
    case INT:
    case FLOAT:
      if (typeof value !== 'number') return formatMismatch('a number', value);
      if (kind === INT && !Number.isSafeInteger(value))
        return formatMismatch('a whole number within 2^53', value);
      offset += 8;
      if (offset <= bytes.length) view.setFloat64(offset - 8, value, true);
      return;
    case BOOL:
      if (typeof value !== 'boolean') return formatMismatch('a boolean', value);
      bytes[offset++] = +value;
      return;
    case CHOICE: {
      const index = names.indexOf(value as string);
      if (index < 0) return formatMismatch(`one of '${names.join("', '")}'`, value);
      bytes[offset++] = index;
      return;
    }
    case NULLABLE:
      bytes[offset++] = 1;
      return writeValue(parts[0] as Shape, value);
    case LIST:
      // Structs that hold only numbers can be given as their fields in order, which needs no work for each.
      if (value instanceof Float64Array) {
        writeCount(value.byteLength / (parts[0] as Shape).zeroBytes);
        const source = new Uint8Array(value.buffer, value.byteOffset, value.byteLength);
        if (offset + source.length <= bytes.length) bytes.set(source, offset);
        offset += source.length;
        return;
      }
      if (!Array.isArray(value)) return formatMismatch('an array', value);
      writeCount(value.length);
      for (let i = 0; i < value.length; i++) {
        const typeError = writeValue(parts[0] as Shape, value[i]);
        if (typeError) return `[${i}]${typeError}`;
      }
      return;
    case STRUCT:
      if (typeof value !== 'object' || Array.isArray(value)) return formatMismatch('an object', value);
      for (let i = 0; i < names.length; i++) {
        const typeError = writeValue(parts[i] as Shape, (value as Fields)[names[i] as string]);
        if (typeError) return `.${names[i]}${typeError}`;
      }
      return;
  }
}

function writeCount(count: number): void {
  offset += 4;
  if (offset <= bytes.length) view.setUint32(offset - 4, count, true);
}

function formatMismatch(expected: string, value: unknown): string {
  const type = Array.isArray(value) ? 'array' : typeof value;
  const preview =
    type === 'string' ? ` '${(value as string).slice(0, 40)}'` : type === 'number' ? ` ${value}` : '';
  return ` must be ${expected}, found ${type}${preview}`;
}
