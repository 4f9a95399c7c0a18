// Reads and writes the WebAssembly binary format.

export const Opcode = {
  NOP: 0x01,
  BLOCK: 0x02,
  LOOP: 0x03,
  IF: 0x04,
  END: 0x0b,
  BR: 0x0c,
  BR_IF: 0x0d,
  BR_TABLE: 0x0e,
  RETURN: 0x0f,
  LOCAL_GET: 0x20,
  LOCAL_SET: 0x21,
  LOCAL_TEE: 0x22,
  GLOBAL_GET: 0x23,
  GLOBAL_SET: 0x24,
  I64_STORE: 0x37,
  I32_CONST: 0x41,
  I64_CONST: 0x42,
  I32_EQZ: 0x45,
  I64_EQZ: 0x50,
  I32_ADD: 0x6a,
  I64_ADD: 0x7c,
  I32_WRAP_I64: 0xa7,
  I64_EXTEND_I32_U: 0xad,
};

export const ValueType = { I32: 0x7f, I64: 0x7e };

export const EMPTY_BLOCK_TYPE = 0x40;

export function createReader(bytes) {
  let offset = 0;
  const readByte = () => bytes[offset++];
  return {
    getOffset: () => offset,
    isAtEnd: () => offset >= bytes.length,
    readByte,
    readBytes(length) {
      offset += length;
      return bytes.subarray(offset - length, offset);
    },
    /** A negative number is consumed whole, but its value is wrong. */
    readLeb128() {
      let value = 0;
      for (let scale = 1; ; scale *= 128) {
        const byte = readByte();
        value += (byte & 127) * scale;
        if (!(byte & 128)) return value;
      }
    },
  };
}

export const encodeLeb128 = (value) =>
  value < 128 ? [value] : [(value & 127) | 128, ...encodeLeb128(value >>> 7)];

/** `value` must fit in a signed 32-bit integer. */
export const encodeSignedLeb128 = (value) =>
  value >= -64 && value < 64 ? [value & 127] : [(value & 127) | 128, ...encodeSignedLeb128(value >> 7)];

export const prefixLength = (bytes) => Buffer.concat([Buffer.from(encodeLeb128(bytes.length)), bytes]);

const MEMORY_COPY = 10;
const MEMORY_FILL = 11;

/** Reads the immediates of an instruction that Go emits. Returns the first, or all depths of a `br_table`. */
export function readImmediates(reader, opcode) {
  const isInRange = (first, last) => opcode >= first && opcode <= last;
  const readNumbers = (count) => Array.from({ length: count }, reader.readLeb128);
  // Numeric instructions, unreachable, nop, else, end, return, drop and select.
  if (isInRange(0x45, 0xc4) || [0x00, 0x01, 0x05, 0x0b, 0x0f, 0x1a, 0x1b].includes(opcode)) return undefined;
  // Blocks, branches, call, variables, the memory's size and integer constants.
  if (
    isInRange(0x02, 0x04) ||
    isInRange(0x20, 0x24) ||
    isInRange(0x3f, 0x42) ||
    [0x0c, 0x0d, 0x10].includes(opcode)
  ) {
    return reader.readLeb128();
  }
  // Loads, stores and call_indirect.
  if (isInRange(0x28, 0x3e) || opcode === 0x11) return readNumbers(2)[0];
  // Float constants.
  if (isInRange(0x43, 0x44)) return reader.readBytes(opcode === 0x43 ? 4 : 8);
  if (opcode === Opcode.BR_TABLE) return readNumbers(reader.readLeb128() + 1);
  if (opcode === 0xfc) {
    const operation = reader.readLeb128();
    // The first eight are saturating conversions.
    if (operation < 8) return operation;
    if (operation === MEMORY_COPY || operation === MEMORY_FILL)
      return readNumbers(operation === MEMORY_COPY ? 2 : 1)[0];
  }
  throw new Error(`Unsupported instruction with opcode 0x${opcode.toString(16)}`);
}

export const SectionId = { CUSTOM: 0, CODE: 10, DATA: 11 };
export const MODULE_HEADER_BYTES = 8;

/** Returns the `id` and `content` of each section of a module. */
export function readSections(module) {
  const reader = createReader(module.subarray(MODULE_HEADER_BYTES));
  const sections = [];
  while (!reader.isAtEnd())
    sections.push({ id: reader.readByte(), content: reader.readBytes(reader.readLeb128()) });
  return sections;
}
