// What the author of a backend supplies to the conformance suite.
import type { Backend, Core, Options } from 'turnkeep';

/** One answer of a model that the test controls. */
export interface ScriptedTurn {
  /** The text that the model was given. */
  prompt: string;
  streamText(text: string): unknown;
  finish(): unknown;
  /** Ends the turn with an error that has this message. */
  fail(message: string): unknown;
}

/** A running server. Each test gets its own, and makes new conversations on it. */
export interface Harness {
  // biome-ignore lint/suspicious/noExplicitAny: the suite works with any receipt and message type.
  createBackend(core: Core<any>): Backend<any, any>;
  /** Resolves when the model is next called, or at once if a call is already waiting. */
  takeTurn(): ScriptedTurn | Promise<ScriptedTurn>;
  close?(): unknown;
}

export interface ConformanceOptions {
  setUp(): Harness | Promise<Harness>;
  /** The format of the server's messages, and where turnkeep.wasm is, as `createCore` takes them. */
  // biome-ignore lint/suspicious/noExplicitAny: the suite works with any message type.
  format?: Options<any>['format'];
  module?: Options['module'];
  /** False if the browser keeps the transcript, so that a second core without storage cannot read it. */
  storesHistory?: boolean | undefined;
  /** Whether to test `rewrite`. By default false. */
  supportsRewrites?: boolean | undefined;
  /** How long a test waits for each expected state. By default 10,000. */
  timeoutMs?: number | undefined;
}
