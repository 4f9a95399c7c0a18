/**
 * Every error that Turnkeep throws. The machine has codes of its own. The boundary's are:
 *
 * - `bad-input`: a field has the wrong type. Nothing changed.
 * - `too-large`: one event is over 256 MB. Nothing changed.
 * - `trap`: the module failed and its state is gone.
 * - `load`: the module could not be read, or is not WebAssembly.
 * - `blocked`: the page's content security policy forbids WebAssembly.
 * - `version`: the module and the script come from different builds.
 */
export class TurnkeepError extends Error {
  override name = 'TurnkeepError';
  declare readonly code: string;

  constructor(code: string, message: string, options?: ErrorOptions) {
    super(message, options);
    this.code = code;
  }
}
