// Parses the functions of a code section into instructions, for passes to rewrite.
import { createReader, encodeLeb128, Opcode, prefixLength, readImmediates, ValueType } from './binary.mjs';

const { BLOCK, LOOP, IF, END, BR, BR_IF, BR_TABLE, GLOBAL_GET, LOCAL_SET } = Opcode;

/** Gives each instruction its `depth` of open blocks, and each branch the blocks that are its `targets`. */
function parseInstructions(reader, body) {
  const instructions = [];
  const openBlocks = [];
  while (!reader.isAtEnd()) {
    const start = reader.getOffset();
    const opcode = reader.readByte();
    const immediate = readImmediates(reader, opcode);
    const isBranch = opcode === BR || opcode === BR_IF || opcode === BR_TABLE;
    const instruction = {
      opcode,
      immediate,
      bytes: body.subarray(start, reader.getOffset()),
      depth: openBlocks.length,
      targets: isBranch ? [immediate].flat().map((distance) => openBlocks.at(-1 - distance)) : undefined,
      // For a block, the index of its `end`.
      endIndex: 0,
    };
    if (opcode === BLOCK || opcode === LOOP || opcode === IF) openBlocks.push(instruction);
    else if (opcode === END && openBlocks.length) openBlocks.pop().endIndex = instructions.length;
    instructions.push(instruction);
  }
  return instructions;
}

export const isInstruction = (instruction, opcode, immediate) =>
  instruction?.opcode === opcode && instruction.immediate === immediate;

export const STACK_POINTER_LOCAL = 1;

/** In Go's calling convention, the one parameter is local 0, and local 1 is a copy of the stack pointer. */
export const hasStackPointerLocal = (instructions, [firstGroup]) =>
  firstGroup?.count === 1 &&
  firstGroup.type === ValueType.I32 &&
  isInstruction(instructions[0], GLOBAL_GET, 0) &&
  isInstruction(instructions[1], LOCAL_SET, STACK_POINTER_LOCAL);

function rewriteFunction(body, passes) {
  const reader = createReader(body);
  const localGroups = Array.from({ length: reader.readLeb128() }, () => ({
    count: reader.readLeb128(),
    type: reader.readByte(),
  }));
  const instructions = parseInstructions(reader, body);
  for (const pass of passes) pass(instructions, localGroups);
  const locals = Buffer.from([
    ...encodeLeb128(localGroups.length),
    ...localGroups.flatMap(({ count, type }) => [...encodeLeb128(count), type]),
  ]);
  return Buffer.concat([locals, ...instructions.map(({ bytes }) => bytes)]);
}

/**
 * Each pass gets one function's instructions as they were parsed, and may replace their `bytes`. It also gets the
 * declarations of the locals, and may add to them.
 */
export function rewriteCode(section, passes) {
  const reader = createReader(section);
  const functionCount = reader.readLeb128();
  const bodies = Array.from({ length: functionCount }, () =>
    prefixLength(rewriteFunction(reader.readBytes(reader.readLeb128()), passes)),
  );
  return Buffer.concat([Buffer.from(encodeLeb128(functionCount)), ...bodies]);
}
