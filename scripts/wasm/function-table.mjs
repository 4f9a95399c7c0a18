// Go's function table (pclntab) has data that a module never reads. This pass removes it, and keeps what the garbage
// collector needs and a traceback's names, files and lines. A traceback loses the values of its arguments.
// The layouts are those of runtime/symtab.go, runtime2.go and symtabinl.go.
import { createReader, SectionId } from './binary.mjs';

/** The layouts can change with each release of Go, which the custom section `producers` names. */
export const isGoVersionSupported = (sections) =>
  sections.some(
    ({ id, content }) =>
      id === SectionId.CUSTOM && /^.producers.*go1\.26\b/s.test(content.toString('latin1')),
  );

const HEADER_MAGIC = Buffer.from('f1ffffff00000108', 'hex');
// Byte offsets of fields.
const PcHeader = { FUNCTION_COUNT: 8, NAMES: 32, PC_TABLES: 56, FUNCTIONS: 64 };
const ModuleData = { FUNCDATA_BASE: 320 };
const Func = {
  PC_SP: 16,
  PC_FILE: 20,
  PC_LINE: 24,
  PCDATA_COUNT: 28,
  START_LINE: 36,
  FUNCDATA_COUNT: 43,
  END: 44,
};
const InlinedCall = { START_LINE: 12, END: 16 };

// Unsafe points are for asynchronous preemption, which WebAssembly lacks. The other is the liveness of arguments.
const UNUSED_PCDATA = [0, 3];
const PCDATA_INLINE_INDEX = 2;
// The layout and liveness of arguments, and the execution tracer's wrapper information.
const UNUSED_FUNCDATA = [5, 6, 7];
const FUNCDATA_INLINE_TREE = 3;
const NO_FUNCDATA = 0xffffffff;

/** Reads a table that maps program counters to values. Returns its bytes and its highest value. */
function readPcTable(pcTables, offset) {
  const reader = createReader(pcTables.subarray(offset));
  let [value, maxValue] = [-1, -1];
  // Each entry is the value's change, zigzag-encoded, and a length. A change of 0 ends the table, unless it is the first.
  for (let change = reader.readLeb128(), isFirst = true; change || isFirst; change = reader.readLeb128()) {
    value += change & 1 ? ~(change >>> 1) : change >>> 1;
    maxValue = Math.max(maxValue, value);
    reader.readLeb128();
    isFirst = false;
  }
  return { bytes: pcTables.subarray(offset, offset + reader.getOffset()), maxValue };
}

/** `data` is the initial memory from `address` on. Each field of a function is given as its offset in `data`. */
export function parseFunctionTable({ data, address }) {
  const header = data.indexOf(HEADER_MAGIC);
  if (header < 0) throw new Error("The data section has no header of Go's function table");
  const readWord = (offset) => Number(data.readBigUInt64LE(offset));
  const locateTable = (field) => header + readWord(header + field);
  const firstPointers = BigUint64Array.from([header, locateTable(PcHeader.NAMES)], (offset) =>
    BigInt(address + offset),
  );
  const moduleData = data.indexOf(Buffer.from(firstPointers.buffer));
  if (moduleData < 0)
    throw new Error("The data section has no runtime.moduledata that points to Go's function table");

  const functionsStart = locateTable(PcHeader.FUNCTIONS);
  const listFields = (start, count) => Array.from({ length: count }, (_, i) => start + 4 * i);
  const functions = Array.from({ length: readWord(header + PcHeader.FUNCTION_COUNT) }, (_, i) => {
    const start = functionsStart + data.readUInt32LE(functionsStart + 8 * i + 4);
    const pcdata = listFields(start + Func.END, data.readUInt32LE(start + Func.PCDATA_COUNT));
    const funcdata = listFields(start + Func.END + 4 * pcdata.length, data[start + Func.FUNCDATA_COUNT]);
    const pcFields = [start + Func.PC_SP, start + Func.PC_FILE, start + Func.PC_LINE, ...pcdata];
    return { start, pcdata, funcdata, pcFields };
  });
  const pcTables = data.subarray(locateTable(PcHeader.PC_TABLES), functionsStart);
  return {
    functions,
    pcTables,
    funcdataStart: readWord(moduleData + ModuleData.FUNCDATA_BASE) - address,
    /** An offset of 0 means that the function has no such table. */
    readTable: (field) =>
      data.readUInt32LE(field) ? readPcTable(pcTables, data.readUInt32LE(field)) : undefined,
  };
}

/** Only a profile uses the line on which a function starts. */
function clearStartLines(data, { functions, funcdataStart, readTable }) {
  for (const { start, pcdata, funcdata } of functions) {
    data.writeUInt32LE(0, start + Func.START_LINE);
    const [indexField, treeField] = [pcdata[PCDATA_INLINE_INDEX], funcdata[FUNCDATA_INLINE_TREE]];
    if (!indexField || !treeField || data.readUInt32LE(treeField) === NO_FUNCDATA) continue;
    const treeStart = funcdataStart + data.readUInt32LE(treeField);
    for (let index = readTable(indexField)?.maxValue ?? -1; index >= 0; index--) {
      data.writeUInt32LE(0, treeStart + index * InlinedCall.END + InlinedCall.START_LINE);
    }
  }
}

/** Rewrites the tables that are still referenced, each kind together, since similar neighbours compress better. */
function compactPcTables(data, { functions, pcTables, readTable }) {
  const compacted = Buffer.alloc(pcTables.length);
  const newOffsetByOld = new Map([[0, 0]]);
  let endOffset = 1;
  const kindCount = functions.reduce((count, { pcFields }) => Math.max(count, pcFields.length), 0);
  for (let kind = 0; kind < kindCount; kind++) {
    for (const field of functions.flatMap(({ pcFields }) => pcFields[kind] ?? [])) {
      const oldOffset = data.readUInt32LE(field);
      if (!newOffsetByOld.has(oldOffset)) {
        newOffsetByOld.set(oldOffset, endOffset);
        endOffset += readTable(field).bytes.copy(compacted, endOffset);
      }
      data.writeUInt32LE(newOffsetByOld.get(oldOffset), field);
    }
  }
  compacted.copy(pcTables);
}

/** Changes `data` in place. No address moves. */
export function trimFunctionTable({ data, address }) {
  const table = parseFunctionTable({ data, address });
  for (const { pcdata, funcdata } of table.functions) {
    for (const field of UNUSED_PCDATA.flatMap((i) => pcdata[i] ?? [])) data.writeUInt32LE(0, field);
    for (const field of UNUSED_FUNCDATA.flatMap((i) => funcdata[i] ?? []))
      data.writeUInt32LE(NO_FUNCDATA, field);
  }
  clearStartLines(data, table);
  compactPcTables(data, table);
}
