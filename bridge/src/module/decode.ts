import type { Region } from './encode.js';
import { TurnkeepError } from './error.js';
import { BOOL, CHOICE, FLOAT, INT, LIST, NULLABLE, type Shape, TEXT } from './shape.js';
import { readText } from './text.js';

// The reply being read.
let bytes: Uint8Array;
let view: DataView;
let offset = 0;

/** Reads the reply at `start`: returns its effects, or throws its error. */
export function decodeReply(effects: Shape, memory: Region, start: number): unknown[] {
  ({ bytes, view } = memory);
  offset = start;
  if (!bytes[offset++]) throw new TurnkeepError(readString(), readString());
  const values: unknown[] = [];
  for (let remaining = readCount(); remaining > 0; remaining--) {
    const index = bytes[offset++] as number;
    values.push(readFields(effects.parts[index] as Shape, { type: effects.names[index] }));
  }
  return values;
}

function readValue(shape: Shape): unknown {
  switch (shape.kind) {
    case TEXT:
      return readString();
    case INT:
    case FLOAT:
      offset += 8;
      return view.getFloat64(offset - 8, true);
    case BOOL:
      return !!bytes[offset++];
    case CHOICE:
      return shape.names[bytes[offset++] as number];
    case NULLABLE:
      return bytes[offset++] ? readValue(shape.parts[0] as Shape) : null;
    case LIST: {
      const values: unknown[] = [];
      for (let remaining = readCount(); remaining > 0; remaining--)
        values.push(readValue(shape.parts[0] as Shape));
      return values;
    }
    default:
      return readFields(shape, {});
  }
}

function readFields({ names, parts }: Shape, target: Record<string, unknown>): object {
  for (let i = 0; i < names.length; i++) target[names[i] as string] = readValue(parts[i] as Shape);
  return target;
}

function readString(): string {
  const size = readCount();
  offset += size;
  return readText(bytes, offset - size, offset);
}

function readCount(): number {
  offset += 4;
  return view.getUint32(offset - 4, true);
}
