// Compares the function table of the shipped module with the linker's. Requires `make module`.
import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { test } from 'node:test';
import { readSections, SectionId } from './wasm/binary.mjs';
import { readInitialMemory } from './wasm/data-segments.mjs';
import { isGoVersionSupported, parseFunctionTable } from './wasm/function-table.mjs';

const [linkedSections, shippedSections] = ['bin/linked.wasm', 'dist/turnkeep.wasm'].map((path) =>
  readSections(readFileSync(new URL(`../${path}`, import.meta.url))),
);
const options = {
  skip: !isGoVersionSupported(linkedSections) && 'the pass does not support this release of Go',
};

function readTable(sections) {
  const memory = readInitialMemory(sections.find(({ id }) => id === SectionId.DATA).content);
  return { ...parseFunctionTable(memory), data: memory.data };
}

test(
  'every function keeps its stack, file, line and inlining tables, and loses the unused ones',
  options,
  () => {
    const [linked, shipped] = [linkedSections, shippedSections].map(readTable);
    assert.ok(linked.functions.length > 1000);
    for (const { pcFields, pcdata, funcdata } of linked.functions) {
      for (const field of pcFields) {
        const isUnused = field === pcdata[0] || field === pcdata[3];
        assert.deepEqual(shipped.readTable(field), isUnused ? undefined : linked.readTable(field));
      }
      for (const [index, field] of funcdata.entries()) {
        assert.equal(shipped.data.readInt32LE(field), index >= 5 ? -1 : linked.data.readInt32LE(field));
      }
    }
  },
);

test('the rest of the memory differs only where a start line has become zero', options, () => {
  const [linked, shipped] = [linkedSections, shippedSections].map(readTable);
  for (const { functions, data, pcTables } of [linked, shipped]) {
    pcTables.fill(0);
    for (const field of functions.flatMap((each) => [...each.pcFields, ...each.funcdata]))
      data.writeUInt32LE(0, field);
  }
  // A start line follows a function's compilation unit, or an inlined call's offset, which is below 65,536.
  const startLineFields = new Set(linked.functions.map(({ start }) => start + 36));
  let inlinedCallCount = 0;
  for (let offset = 0; offset < linked.data.length; offset++) {
    if (linked.data[offset] === shipped.data[offset]) continue;
    const field = offset - ((offset - linked.funcdataStart) & 3);
    assert.equal(shipped.data.readUInt32LE(field), 0);
    assert.ok(linked.data.readUInt32LE(field) < 20_000, `the value at ${field} is not a line number`);
    if (!startLineFields.has(field)) {
      assert.ok(field > linked.funcdataStart && linked.data.readUInt32LE(field - 4) < 0x10000);
      inlinedCallCount++;
    }
    offset = field + 3;
  }
  assert.ok(inlinedCallCount > 1000);
});
