// After each call, Go unwinds the stack for a goroutine switch by a `br_if` to a block whose end returns 1. The
// branch's distance differs at each call, and so compresses badly. A return in its place is the same bytes everywhere.
import { EMPTY_BLOCK_TYPE, Opcode } from './binary.mjs';
import { isInstruction } from './code.mjs';

const { BLOCK, IF, END, BR_IF, RETURN, I32_CONST } = Opcode;
const CONDITIONAL_RETURN = Buffer.from([IF, EMPTY_BLOCK_TYPE, I32_CONST, 1, RETURN, END]);

export function inlineUnwindReturns(instructions) {
  const returnIndex = instructions.length - 2;
  if (!isInstruction(instructions[returnIndex], I32_CONST, 1)) return;
  for (const instruction of instructions) {
    const target = instruction.opcode === BR_IF && instruction.targets[0];
    if (isInstruction(target, BLOCK, EMPTY_BLOCK_TYPE) && target.endIndex === returnIndex - 1) {
      instruction.bytes = CONDITIONAL_RETURN;
    }
  }
}
