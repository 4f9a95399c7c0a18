// The imports of Go's js/wasm port that the module calls. Go's wasm_exec.js has these and all the others, with an
// event loop that the module must not have: a timer would keep Node running, or resume a trapped instance.
// Each import gets the stack pointer. Its arguments, and then its results, begin 8 bytes above that.
import { readText } from './text.js';

/** The high word of a reference to a JavaScript value is a NaN, with the value's type in its low bits. */
const OBJECT_REFERENCE = 0x7ff80001;
const STRING_REFERENCE = 0x7ff80002;
/** The linker puts no data here, so it reads as empty lists of arguments and environment variables. */
const ARGUMENTS_ADDRESS = 4096;
/** The wall clock is only for the collector's statistics. A value is not released, as the module holds only a few. */
const IGNORED_IMPORT = /Timeout|walltime|finalizeRef|resetMemory/;

type JsObject = Record<string, (...args: unknown[]) => unknown>;

/** Instantiates the module with a private `globalObject`, and runs `main` until it blocks or fails. */
export function runGoModule(
  compiled: WebAssembly.Module,
  globalObject: object,
  onOutput: (text: string) => void,
): WebAssembly.Exports {
  /** Indexed by reference. Go defines the first seven, and reads only the global object among them. */
  const values: unknown[] = Array(7).fill(globalObject);
  const getView = (): DataView => new DataView((exports.mem as WebAssembly.Memory).buffer);
  const readWord = (address: number): number => getView().getUint32(address, true);
  const readBytes = (address: number): Uint8Array<ArrayBuffer> =>
    new Uint8Array(getView().buffer as ArrayBuffer, readWord(address), readWord(address + 8));
  const readString = (address: number): string => readText(readBytes(address), 0, readWord(address + 8));
  const readValue = (address: number): JsObject => values[readWord(address)] as JsObject;

  /** Go takes a float of zero for undefined. */
  function writeValue(address: number, value: unknown = 0): void {
    const view = getView();
    if (typeof value === 'number') view.setFloat64(address, value, true);
    else {
      view.setUint32(address, values.push(value) - 1, true);
      view.setUint32(address + 4, typeof value === 'string' ? STRING_REFERENCE : OBJECT_REFERENCE, true);
    }
  }

  const imports: Record<string, (stackPointer: number) => unknown> = {
    wasmExit(stackPointer) {
      throw new Error(`exit code ${readWord(stackPointer + 8)}`);
    },
    wasmWrite: (stackPointer) => onOutput(readString(stackPointer + 16)),
    nanotime1: (stackPointer) =>
      getView().setBigInt64(stackPointer + 8, BigInt(Math.ceil(performance.now() * 1e6)), true),
    getRandomData: (stackPointer) => crypto.getRandomValues(readBytes(stackPointer + 8)),
    stringVal: (stackPointer) => writeValue(stackPointer + 24, readString(stackPointer + 8)),
    valueGet: (stackPointer) =>
      writeValue(stackPointer + 32, readValue(stackPointer + 8)[readString(stackPointer + 16)]),
    valueCall(stackPointer) {
      const args = Array.from({ length: readWord(stackPointer + 40) }, (_, index) =>
        readValue(readWord(stackPointer + 32) + 8 * index),
      );
      writeValue(stackPointer + 56, readValue(stackPointer + 8)[readString(stackPointer + 16)]?.(...args));
      getView().setUint8(stackPointer + 64, 1);
    },
  };
  const gojs = new Proxy(imports, {
    get: (_, name: string) => (stackPointer: number) => {
      const implementation = imports[name.split('.')[1] as string];
      if (implementation) implementation(stackPointer >>> 0);
      else if (!IGNORED_IMPORT.test(name)) throw new Error(`${name} is missing`);
    },
  });
  const { exports } = new WebAssembly.Instance(compiled, { gojs });
  try {
    (exports.run as (count: number, address: number) => void)(0, ARGUMENTS_ADDRESS);
  } catch {
    // The caller sees a failed start as a missing handshake.
  }
  return exports;
}
