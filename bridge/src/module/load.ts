import { type Connection, connectModule } from './connect.js';
import { TurnkeepError } from './error.js';
import { type CoreEffect, type CoreEvent, schema } from './schema.js';

export type Module = Connection<CoreEvent, CoreEffect>;

/** Where turnkeep.wasm is, or its content. In Node, a string may be a file path. */
export type ModuleSource = string | URL | Response | BufferSource | WebAssembly.Module;

interface NodeGlobals {
  process?: {
    getBuiltinModule?(name: 'fs'): { promises: { readFile(path: string | URL): Promise<BufferSource> } };
  };
}

export async function loadModule(source?: ModuleSource): Promise<Module> {
  let location = source;
  try {
    location ??= new URL('./turnkeep.wasm', import.meta.url);
    const compiled =
      location instanceof WebAssembly.Module
        ? location
        : await WebAssembly.compile(await readSource(location));
    return connectModule(compiled, schema.hash);
  } catch (cause) {
    if (cause instanceof TurnkeepError) throw cause;
    // Browsers report the policy as a CompileError, and only the message distinguishes it from a damaged file.
    if (/^(Compile|Eval)Error.*(unsafe-eval|CSP)/s.test(`${cause}`)) {
      throw new TurnkeepError(
        'blocked',
        "The content security policy blocks WebAssembly. Add 'wasm-unsafe-eval' to script-src.",
        { cause },
      );
    }
    const sourceName = isAddress(location)
      ? location
      : ((location as Response | undefined)?.url ?? 'the given source');
    throw new TurnkeepError('load', `Could not load turnkeep.wasm from ${sourceName}: ${cause}`, { cause });
  }
}

const isAddress = (source: unknown): source is string | URL =>
  typeof source === 'string' || source instanceof URL;

async function readSource(source: ModuleSource): Promise<BufferSource> {
  let content = source;
  if (isAddress(source)) {
    // Unlike an import, `getBuiltinModule` is not resolved by bundlers.
    const fs = (globalThis as NodeGlobals).process?.getBuiltinModule?.('fs');
    const address = `${source}`;
    if (fs && !/^(https?|data|blob):/i.test(address)) {
      return fs.promises.readFile(address.startsWith('file:') ? new URL(address) : address);
    }
    content = await fetch(source);
  }
  if (!(content instanceof Response)) return content as BufferSource;
  if (!content.ok) throw new Error(`HTTP ${content.status}`);
  return content.arrayBuffer();
}
