// So that a goroutine can resume anywhere, Go compiles a function as a loop around a switch on local 0:
//
//   loop  block … block  local.get 0  br_table …  end CODE … end CODE  end
//
// Every jump is `i32.const TARGET  local.set 0  br LOOP`. The block that ends at a forward jump's target is still
// open, so a single `br` reaches it. That is smaller, and lets the engine see the control flow. Go's program counters
// are constants in the code, not offsets into it, so stack maps and line tables stay valid.
import { EMPTY_BLOCK_TYPE, encodeLeb128, Opcode } from './binary.mjs';
import { isInstruction } from './code.mjs';

const { BLOCK, LOOP, IF, END, BR, BR_IF, BR_TABLE, LOCAL_GET, LOCAL_SET, I32_CONST } = Opcode;

/**
 * Returns the switch's targets and the index of each jump's `br`. There are no jumps unless the stores to local 0
 * can be dropped: only the switch reads it, and every branch to the loop sets it first.
 */
function findJumps(instructions) {
  // An indirect call uses local 0 as a temporary, across one constant. That reads no jump's value.
  const isTemporary = (i) =>
    isInstruction(instructions[i - 2], LOCAL_SET, 0) && instructions[i - 1].opcode === I32_CONST;
  const isRead = (instruction, i) => isInstruction(instruction, LOCAL_GET, 0) && !isTemporary(i);
  const readIndex = instructions.findIndex(isRead);
  const loop = instructions.findLast(
    (each, i) => i < readIndex && !isInstruction(each, BLOCK, EMPTY_BLOCK_TYPE),
  );
  const table = instructions[readIndex + 1];
  if (
    loop?.opcode !== LOOP ||
    table.opcode !== BR_TABLE ||
    instructions.findLastIndex(isRead) !== readIndex
  ) {
    return { jumpIndexes: [] };
  }
  const jumpIndexes = [...instructions.keys()].filter((i) => instructions[i].targets?.includes(loop));
  const isJump = (i) =>
    instructions[i].opcode === BR &&
    isInstruction(instructions[i - 1], LOCAL_SET, 0) &&
    instructions[i - 2].opcode === I32_CONST;
  return { targets: table.targets, jumpIndexes: jumpIndexes.every(isJump) ? jumpIndexes : [] };
}

export function threadJumps(instructions) {
  const { targets, jumpIndexes } = findJumps(instructions);
  for (const index of jumpIndexes) {
    const target = targets[instructions[index - 2].immediate];
    if (!(target?.endIndex > index)) continue;
    // An `if` that holds only the jump becomes a `br_if`.
    const isConditional =
      isInstruction(instructions[index - 3], IF, EMPTY_BLOCK_TYPE) && instructions[index + 1].opcode === END;
    const [first, last] = isConditional ? [index - 3, index + 1] : [index - 2, index];
    const distance = instructions[first].depth - 1 - target.depth;
    for (let i = first; i < last; i++) instructions[i].bytes = Buffer.alloc(0);
    instructions[last].bytes = Buffer.from([isConditional ? BR_IF : BR, ...encodeLeb128(distance)]);
  }
}
