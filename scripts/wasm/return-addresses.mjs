// Before each call, Go pushes a return address: `i64.const (FUNCTION << 16 | BLOCK)`. No two are the same, so they
// compress badly. With the function's part in a local, `local.get 2  i64.const BLOCK  i64.add` repeats in every
// function. The stored value is unchanged, and an optimizing compiler folds the sum into a constant again.
import { encodeLeb128, encodeSignedLeb128, Opcode, ValueType } from './binary.mjs';
import { hasStackPointerLocal, isInstruction, STACK_POINTER_LOCAL } from './code.mjs';

const { LOCAL_GET, LOCAL_SET, LOCAL_TEE, GLOBAL_SET, I64_CONST, I64_ADD, I64_STORE } = Opcode;
const BLOCKS_PER_FUNCTION = 0x10000;
// The same index in every function, so that the sequence has the same bytes.
const BASE_LOCAL = STACK_POINTER_LOCAL + 1;

function findReturnAddresses(instructions) {
  return instructions.filter(
    ({ opcode, immediate, bytes }, i) =>
      opcode === I64_CONST &&
      isInstruction(instructions[i - 2], GLOBAL_SET, 0) &&
      isInstruction(instructions[i - 1], LOCAL_GET, STACK_POINTER_LOCAL) &&
      instructions[i + 1].opcode === I64_STORE &&
      // Other constants can be stored in this position, and `immediate` is exact only for these.
      immediate >= BLOCKS_PER_FUNCTION &&
      immediate < 2 ** 31 &&
      bytes.at(-1) < 0x40,
  );
}

export function factorReturnAddresses(instructions, localGroups) {
  if (!hasStackPointerLocal(instructions, localGroups)) return;
  const addresses = findReturnAddresses(instructions);
  if (!addresses.length) return;
  const base = addresses[0].immediate - (addresses[0].immediate % BLOCKS_PER_FUNCTION);

  localGroups.splice(1, 0, { count: 1, type: ValueType.I64 });
  for (const instruction of instructions) {
    const { opcode, immediate } = instruction;
    if ([LOCAL_GET, LOCAL_SET, LOCAL_TEE].includes(opcode) && immediate >= BASE_LOCAL) {
      instruction.bytes = Buffer.from([opcode, ...encodeLeb128(immediate + 1)]);
    }
  }
  const [first] = instructions;
  first.bytes = Buffer.from([I64_CONST, ...encodeSignedLeb128(base), LOCAL_SET, BASE_LOCAL, ...first.bytes]);
  for (const address of addresses) {
    const offset = encodeSignedLeb128(address.immediate - base);
    address.bytes = Buffer.from([LOCAL_GET, BASE_LOCAL, I64_CONST, ...offset, I64_ADD]);
  }
}
