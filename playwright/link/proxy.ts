import { type ChildProcess, spawn } from 'node:child_process';
import { once } from 'node:events';
import { turnkeepBinary } from '../support/settings.ts';

/** A `turnkeep --upstream` process of one test. */
export class ProxyProcess {
  url = 'http://127.0.0.1:0';
  readonly #upstreamUrl: string;
  #child: ChildProcess | undefined;

  constructor(upstreamUrl: string) {
    this.#upstreamUrl = upstreamUrl;
  }

  /** A second start uses the port of the first. */
  async start(): Promise<void> {
    const flags = ['--upstream', this.#upstreamUrl, '--listen', new URL(this.url).host];
    const child = spawn(turnkeepBinary, flags, { stdio: ['ignore', 'pipe', 'ignore'] });
    this.#child = child;
    const [output] = await Promise.race([once(child.stdout, 'data'), once(child, 'exit')]);
    const url = /http:\/\/[\d.:]+\d/.exec(`${output}`)?.[0];
    if (!url) throw new Error(`turnkeep ${flags.join(' ')} exited with status ${output}`);
    this.url = url;
  }

  async kill(): Promise<void> {
    if (this.#child?.kill('SIGKILL')) await once(this.#child, 'exit');
  }
}
