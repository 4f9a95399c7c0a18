import assert from 'node:assert/strict';
import { test } from 'node:test';
import { Opcode, prefixLength } from './wasm/binary.mjs';
import { rewriteCode } from './wasm/code.mjs';
import { threadJumps } from './wasm/jump-threading.mjs';
import { inlineUnwindReturns } from './wasm/unwind-returns.mjs';

const { BLOCK, LOOP, IF, END, BR, BR_IF, BR_TABLE, LOCAL_GET, LOCAL_SET, I32_CONST } = Opcode;
const [EMPTY, I32, I32_LT_U, I32_ADD, RETURN, UNREACHABLE] = [0x40, 0x7f, 0x49, 0x6a, 0x0f, 0x00];

const applyPasses = (section) => rewriteCode(section, [threadJumps, inlineUnwindReturns]);
const encodeJump = (target, distance) => [I32_CONST, target, LOCAL_SET, 0, BR, distance];
const encodeAddition = (addend) => [LOCAL_GET, 1, I32_CONST, addend, I32_ADD, LOCAL_SET, 1];
const encodeComparison = (limit) => [LOCAL_GET, 1, I32_CONST, limit, I32_LT_U];

/** Encodes a function of (entry, value) in Go's form, with three basic blocks. */
function encodeCodeSection(...basicBlocks) {
  const dispatch = [
    LOOP,
    EMPTY,
    BLOCK,
    EMPTY,
    BLOCK,
    EMPTY,
    BLOCK,
    EMPTY,
    LOCAL_GET,
    0,
    BR_TABLE,
    3,
    0,
    1,
    2,
    2,
  ];
  return encodeFunction(
    dispatch,
    basicBlocks.map((code) => [END, code]),
    END,
    UNREACHABLE,
  );
}

function encodeFunction(...code) {
  const body = [0, code, END].flat(Infinity);
  return Buffer.concat([Buffer.from([1]), prefixLength(Buffer.from(body))]);
}

function instantiateFunction(codeSection) {
  const header = [0, ...Buffer.from('asm'), 1, 0, 0, 0];
  const sections = [
    [1, [1, 0x60, 2, I32, I32, 1, I32]],
    [3, [1, 0]],
    [7, [1, 1, ...Buffer.from('f'), 0, 0]],
    [10, codeSection],
  ].flatMap(([id, content]) => [id, ...prefixLength(Buffer.from(content))]);
  return new WebAssembly.Instance(new WebAssembly.Module(Buffer.from([...header, ...sections]))).exports.f;
}

const returnValue = [LOCAL_GET, 1, RETURN];
const loopBackwards = [encodeAddition(7), encodeComparison(30), IF, EMPTY, encodeJump(1, 2), END];

for (const [name, jump, expectedJump] of [
  ['a forward jump', encodeJump(2, 2), [BR, 1]],
  [
    'a conditional jump',
    [encodeComparison(5), IF, EMPTY, encodeJump(2, 3), END],
    [encodeComparison(5), BR_IF, 1],
  ],
  [
    'a jump after other code in an if',
    [encodeComparison(5), IF, EMPTY, encodeAddition(1), encodeJump(2, 3), END],
    [encodeComparison(5), IF, EMPTY, encodeAddition(1), BR, 2, END],
  ],
]) {
  test(`${name} becomes one branch, and every entry gives the same result`, () => {
    const original = encodeCodeSection(jump, loopBackwards, returnValue);
    const threaded = applyPasses(original);
    assert.deepEqual(threaded, encodeCodeSection(expectedJump, loopBackwards, returnValue));
    const [expected, actual] = [original, threaded].map(instantiateFunction);
    for (const entry of [0, 1, 2]) {
      for (const value of [0, 5, 40]) assert.equal(actual(entry, value), expected(entry, value));
    }
  });
}

for (const [name, lastBlock] of [
  ['reads local 0 again', [LOCAL_GET, 0, RETURN]],
  [
    'repeats the loop without setting local 0',
    [encodeAddition(1), encodeComparison(9), BR_IF, 0, returnValue],
  ],
]) {
  test(`a function that ${name} is unchanged`, () => {
    const original = encodeCodeSection(encodeJump(2, 2), [], lastBlock);
    assert.deepEqual(applyPasses(original), original);
  });
}

test('local 0 may be a temporary, as in an indirect call', () => {
  const lastBlock = [LOCAL_GET, 1, LOCAL_SET, 0, I32_CONST, 0, LOCAL_GET, 0, I32_ADD, RETURN];
  const threaded = applyPasses(encodeCodeSection(encodeJump(2, 2), [], lastBlock));
  assert.deepEqual(threaded, encodeCodeSection([BR, 1], [], lastBlock));
});

test('only a branch to the final `return 1` becomes a return', () => {
  const encodeBody = (exit, result) =>
    encodeFunction(
      BLOCK,
      EMPTY,
      BLOCK,
      EMPTY,
      LOCAL_GET,
      0,
      BR_IF,
      0,
      LOCAL_GET,
      1,
      exit,
      END,
      I32_CONST,
      0,
      RETURN,
      END,
      I32_CONST,
      result,
    );
  const original = encodeBody([BR_IF, 1], 1);
  assert.deepEqual(applyPasses(original), encodeBody([IF, EMPTY, I32_CONST, 1, RETURN, END], 1));
  const rewritten = instantiateFunction(applyPasses(original));
  assert.deepEqual([rewritten(0, 0), rewritten(0, 1), rewritten(1, 1)], [0, 1, 0]);
  assert.deepEqual(applyPasses(encodeBody([BR_IF, 1], 2)), encodeBody([BR_IF, 1], 2));
});

test('an unknown instruction stops the build', () => {
  assert.throws(() => applyPasses(encodeCodeSection([0xfd, 0], [], returnValue)), /opcode 0xfd/);
});
