// The passes that rewrite a function's use of the Go stack. Each must leave the same memory as the original.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { encodeSignedLeb128, Opcode, prefixLength, ValueType } from './wasm/binary.mjs';
import { rewriteCode } from './wasm/code.mjs';
import { removeNops } from './wasm/nops.mjs';
import { factorReturnAddresses } from './wasm/return-addresses.mjs';
import { foldStackOffsets } from './wasm/stack-offsets.mjs';

const { NOP, END, LOCAL_GET, LOCAL_SET, LOCAL_TEE, GLOBAL_GET, GLOBAL_SET, I32_CONST, I32_ADD } = Opcode;
const { I64_CONST, I64_ADD, I64_STORE, I64_EXTEND_I32_U, I32_WRAP_I64 } = Opcode;
const { I32, I64 } = ValueType;
const [I64_LOAD, I32_STORE, I32_SUB] = [0x29, 0x36, 0x6b];
const INITIAL_STACK_POINTER = 512;

const getStackPointer = [LOCAL_GET, 1];
const prologue = [GLOBAL_GET, 0, LOCAL_SET, 1];
const goLocals = [2, 1, I32, 1, I64];
const encodeConstant = (value) => [I64_CONST, encodeSignedLeb128(value)];
const encodeStore = (offset) => [I64_STORE, 3, offset];
const encodeSlot = (offset) => [
  getStackPointer,
  I64_EXTEND_I32_U,
  encodeConstant(offset),
  I64_ADD,
  I32_WRAP_I64,
];
const encodePush = (value) => [
  [getStackPointer, I32_CONST, 8, I32_SUB, LOCAL_TEE, 1, GLOBAL_SET, 0],
  [getStackPointer, value, encodeStore(0)],
];
const encodeSection = (...body) => Buffer.from([1, ...prefixLength(Buffer.from([body, END].flat(Infinity)))]);

/** Runs the one function of a code section, and returns the memory around the stack. */
function runFunction(codeSection) {
  const sections = [
    [1, [1, 0x60, 1, I32, 0]],
    [3, [1, 0]],
    [5, [1, 0, 1]],
    [6, [1, I32, 1, I32_CONST, ...encodeSignedLeb128(INITIAL_STACK_POINTER), END]],
    [7, [2, 1, ...Buffer.from('f'), 0, 0, 1, ...Buffer.from('m'), 2, 0]],
    [10, codeSection],
  ].flatMap(([id, content]) => [id, ...prefixLength(Buffer.from(content))]);
  const module = new WebAssembly.Module(Buffer.from([0, ...Buffer.from('asm'), 1, 0, 0, 0, ...sections]));
  const { f: run, m: memory } = new WebAssembly.Instance(module).exports;
  const bytes = new Uint8Array(memory.buffer, 0, 2 * INITIAL_STACK_POINTER);
  bytes.set(Array.from(bytes.keys(), (index) => index % 251));
  run(0);
  return bytes;
}

function assertRewrite(pass, original, expected) {
  const rewritten = rewriteCode(original, [pass]);
  assert.deepEqual(rewritten, expected);
  assert.deepEqual(runFunction(rewritten), runFunction(original));
}

for (const [name, code, expectedCode] of [
  [
    'a store gets the offset of its slot',
    [encodeSlot(16), encodeConstant(7), encodeStore(8)],
    [getStackPointer, encodeConstant(7), encodeStore(24)],
  ],
  [
    'a load inside the value of a store gets its own offset',
    [encodeSlot(16), encodeSlot(72), I64_LOAD, 3, 0, encodeConstant(1), I64_ADD, encodeStore(0)],
    [getStackPointer, getStackPointer, I64_LOAD, 3, 72, encodeConstant(1), I64_ADD, encodeStore(16)],
  ],
  [
    "a slot's address that is the stored value does not move the store",
    [getStackPointer, encodeSlot(64), I32_STORE, 2, 0],
    [getStackPointer, getStackPointer, I32_CONST, 0xc0, 0, I32_ADD, I32_STORE, 2, 0],
  ],
  [
    "a slot's address that is an operand is added first",
    [encodeSlot(16), I32_CONST, 8, I32_SUB, encodeConstant(7), encodeStore(0)],
    [getStackPointer, I32_CONST, 16, I32_ADD, I32_CONST, 8, I32_SUB, encodeConstant(7), encodeStore(0)],
  ],
  ['a negative offset is unchanged', [encodeSlot(-8), encodeConstant(7), encodeStore(0)]],
]) {
  test(name, () => {
    const encodeFunction = (body) => encodeSection(goLocals, prologue, body);
    assertRewrite(foldStackOffsets, encodeFunction(code), encodeFunction(expectedCode ?? code));
  });
}

test("return addresses share the function's base, and the other locals move up", () => {
  const base = 0x1234_0000;
  const encodeBody = (local, encodeAddress) => [
    [encodeConstant(9), LOCAL_SET, local],
    [3, 200].map((block) => encodePush(encodeAddress(block))),
    encodePush([LOCAL_GET, local]),
    [5, -base].map((value) => encodePush(encodeConstant(value))),
  ];
  assertRewrite(
    factorReturnAddresses,
    encodeSection(
      goLocals,
      prologue,
      encodeBody(2, (block) => encodeConstant(base + block)),
    ),
    encodeSection(
      [3, 1, I32, 1, I64, 1, I64],
      [encodeConstant(base), LOCAL_SET, 2, prologue],
      encodeBody(3, (block) => [LOCAL_GET, 2, encodeConstant(block), I64_ADD]),
    ),
  );
});

test("a function outside Go's calling convention is unchanged", () => {
  const body = [encodePush(encodeConstant(0x1234_0001)), encodeSlot(16), encodeConstant(7), encodeStore(0)];
  const original = encodeSection([1, 2, I32], prologue, body);
  assert.deepEqual(rewriteCode(original, [foldStackOffsets, factorReturnAddresses]), original);
});

test('a nop is removed, and an immediate with the same byte is not', () => {
  const code = encodePush(encodeConstant(NOP));
  assertRewrite(
    removeNops,
    encodeSection(goLocals, prologue, NOP, code),
    encodeSection(goLocals, prologue, code),
  );
});
