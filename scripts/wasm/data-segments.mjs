// Go's linker starts a new data segment after each run of zeros, and the zeros compress better than the segment headers.
import { createReader, encodeSignedLeb128, Opcode, prefixLength } from './binary.mjs';

const ACTIVE_SEGMENT = 0;

/** Returns the initial memory that a data section describes: `data`, which starts at `address`. */
export function readInitialMemory(section) {
  const reader = createReader(section);
  const segments = Array.from({ length: reader.readLeb128() }, (_, index) => {
    if (reader.readByte() !== ACTIVE_SEGMENT || reader.readByte() !== Opcode.I32_CONST) {
      throw new Error(`Data segment ${index} has no constant address`);
    }
    const address = reader.readLeb128();
    reader.readByte(); // END
    return { address, bytes: reader.readBytes(reader.readLeb128()) };
  });
  const [first, last] = [segments[0], segments.at(-1)];
  const data = Buffer.alloc(last.address + last.bytes.length - first.address);
  for (const { address, bytes } of segments) data.set(bytes, address - first.address);
  return { data, address: first.address };
}

/** Returns a data section with one segment. */
export function encodeDataSection({ data, address }) {
  const header = [1, ACTIVE_SEGMENT, Opcode.I32_CONST, ...encodeSignedLeb128(address), Opcode.END];
  return Buffer.concat([Buffer.from(header), prefixLength(data)]);
}
