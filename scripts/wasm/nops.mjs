// Go emits a `nop` to mark each inlined call. Its program counters are constants, so the line tables do not need them.
import { Opcode } from './binary.mjs';

export function removeNops(instructions) {
  for (const instruction of instructions) {
    if (instruction.opcode === Opcode.NOP) instruction.bytes = Buffer.alloc(0);
  }
}
