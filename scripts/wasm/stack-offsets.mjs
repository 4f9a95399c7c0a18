// Go computes the address of a stack slot in 64 bits, and then truncates it:
//
//   local.get SP  i64.extend_i32_u  i64.const OFFSET  i64.add  i32.wrap_i64
//
// The load or store that uses the address can hold OFFSET as its immediate. That differs only if the sum exceeds
// 32 bits, which the address of a stack slot does not. For any other use, one `i32.add` gives the same value.
import { createReader, encodeLeb128, encodeSignedLeb128, Opcode } from './binary.mjs';
import { hasStackPointerLocal, isInstruction, STACK_POINTER_LOCAL } from './code.mjs';

const { LOCAL_GET, LOCAL_TEE, GLOBAL_GET, I32_CONST, I32_ADD, I64_CONST, I64_ADD } = Opcode;
const { I64_EXTEND_I32_U, I32_WRAP_I64, I32_EQZ, I64_EQZ } = Opcode;
const ADDRESS_OPCODES = [LOCAL_GET, I64_EXTEND_I32_U, I64_CONST, I64_ADD, I32_WRAP_I64];

const isInRange = (opcode, first, last) => opcode >= first && opcode <= last;
const isLoad = (opcode) => isInRange(opcode, 0x28, 0x35);
const isStore = (opcode) => isInRange(opcode, 0x36, 0x3e);

/** Returns how many operands an instruction replaces by its one result. It is undefined for any other instruction. */
function getOperandCount(opcode) {
  // Variables and constants.
  if (opcode === LOCAL_GET || opcode === GLOBAL_GET || isInRange(opcode, 0x41, 0x44)) return 0;
  // Also conversions.
  if (isLoad(opcode) || [LOCAL_TEE, I32_EQZ, I64_EQZ].includes(opcode) || isInRange(opcode, 0xa7, 0xc4))
    return 1;
  // Comparisons, and binary operations on integers.
  if (isInRange(opcode, 0x46, 0x66) || isInRange(opcode, 0x6a, 0x78) || isInRange(opcode, 0x7c, 0x8a))
    return 2;
  return undefined;
}

/** Returns the load or store whose address is on top of the operand stack before `startIndex`, if there is one. */
function findMemoryAccess(instructions, startIndex) {
  for (let index = startIndex, valuesAboveCount = 0; ; index++) {
    const { opcode } = instructions[index];
    if (valuesAboveCount === 0 ? isLoad(opcode) : valuesAboveCount === 1 && isStore(opcode)) {
      return instructions[index];
    }
    const operandCount = getOperandCount(opcode);
    if (operandCount === undefined || operandCount > valuesAboveCount) return undefined;
    valuesAboveCount += 1 - operandCount;
  }
}

function addAccessOffset(access, offset) {
  const reader = createReader(access.bytes);
  const opcodeAndAlignment = reader.readBytes(2);
  access.bytes = Buffer.from([...opcodeAndAlignment, ...encodeLeb128(reader.readLeb128() + offset)]);
}

export function foldStackOffsets(instructions, localGroups) {
  if (!hasStackPointerLocal(instructions, localGroups)) return;
  for (const [index, instruction] of instructions.entries()) {
    if (!isInstruction(instruction, LOCAL_GET, STACK_POINTER_LOCAL)) continue;
    if (!ADDRESS_OPCODES.every((opcode, i) => instructions[index + i]?.opcode === opcode)) continue;
    const { immediate: offset, bytes } = instructions[index + 2];
    const isNegative = bytes.at(-1) >= 0x40;
    if (isNegative || offset >= 2 ** 31) continue;

    const endIndex = index + ADDRESS_OPCODES.length;
    for (let i = index + 1; i < endIndex; i++) instructions[i].bytes = Buffer.alloc(0);
    const access = findMemoryAccess(instructions, endIndex);
    if (access) addAccessOffset(access, offset);
    else instructions[index + 1].bytes = Buffer.from([I32_CONST, ...encodeSignedLeb128(offset), I32_ADD]);
  }
}
