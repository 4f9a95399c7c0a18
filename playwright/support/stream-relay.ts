import { connect, createServer, type Server, type Socket } from 'node:net';
import { pipeline } from 'node:stream';
import { listen } from './listen.ts';

/**
 * Carries event streams over sockets that a test can cut, which Playwright's routes cannot do. Each stream
 * gets its own port, so two visible tabs do not use up the browser's six connections to one host.
 */
export class StreamRelay {
  readonly #servers: Server[] = [];
  readonly #sockets: Socket[] = [];

  /** Returns an address that leads to `target` through the relay. */
  async openRelay(target: URL): Promise<string> {
    const server = createServer((browser) => {
      const upstream = connect(Number(target.port || 80), target.hostname);
      this.#sockets.push(browser, upstream);
      pipeline(browser, upstream, browser, () => browser.destroy());
    });
    this.#servers.push(server);
    return `http://127.0.0.1:${await listen(server)}${target.pathname}${target.search}`;
  }

  destroySockets(): void {
    for (const socket of this.#sockets.splice(0)) socket.destroy();
  }

  close(): void {
    this.destroySockets();
    for (const server of this.#servers) server.close();
  }
}
