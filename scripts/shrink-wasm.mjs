// usage: shrink-wasm.mjs INPUT OUTPUT
// Rewrites the code and data sections that Go's linker wrote. Only a traceback's arguments are lost.
import { readFileSync } from 'node:fs';
import { MODULE_HEADER_BYTES, prefixLength, readSections, SectionId } from './wasm/binary.mjs';
import { rewriteCode } from './wasm/code.mjs';
import { encodeDataSection, readInitialMemory } from './wasm/data-segments.mjs';
import { isGoVersionSupported, trimFunctionTable } from './wasm/function-table.mjs';
import { threadJumps } from './wasm/jump-threading.mjs';
import { removeNops } from './wasm/nops.mjs';
import { factorReturnAddresses } from './wasm/return-addresses.mjs';
import { foldStackOffsets } from './wasm/stack-offsets.mjs';
import { inlineUnwindReturns } from './wasm/unwind-returns.mjs';
import { writeIfChanged } from './write-file.mjs';

const CODE_PASSES = [threadJumps, inlineUnwindReturns, foldStackOffsets, factorReturnAddresses, removeNops];

const [inputPath, outputPath] = process.argv.slice(2);
const module = readFileSync(inputPath);
const sections = readSections(module);

function rewriteSection({ id, content }) {
  if (id === SectionId.CODE) return rewriteCode(content, CODE_PASSES);
  if (id !== SectionId.DATA) return content;
  const memory = readInitialMemory(content);
  if (isGoVersionSupported(sections)) trimFunctionTable(memory);
  return encodeDataSection(memory);
}

const chunks = sections.flatMap((section) => [
  Buffer.from([section.id]),
  prefixLength(rewriteSection(section)),
]);
writeIfChanged(outputPath, Buffer.concat([module.subarray(0, MODULE_HEADER_BYTES), ...chunks]));
