import { connect, createServer, type Socket } from 'node:net';
import { listen } from '../support/listen.ts';

/** What happens to one chunk. Each but `forward` and `delay` loses it, and every later one of its connection. */
export type Fault = { type: 'forward' | 'cut' | 'silence' } | { type: 'delay'; delayMs: number };

interface Connection {
  ends: [Socket, Socket];
  isSilent: boolean;
}

/** A TCP relay between a device and a server on this machine. Unlike a route, it leaves the browser's limits on. */
export class Link {
  url = '';
  chooseFault: (chunk: Buffer) => Fault = () => ({ type: 'forward' });
  readonly #connections = new Set<Connection>();
  readonly #server = createServer({ noDelay: true }, (device) => this.#relayConnection(device));
  readonly #serverPort: number;
  #isDown = false;

  constructor(serverUrl: string) {
    this.#serverPort = Number(new URL(serverUrl).port);
  }

  async start(): Promise<void> {
    this.url = `http://127.0.0.1:${await listen(this.#server)}/`;
  }

  /** As after a change of network: the open connections deliver nothing, not even a FIN, and new ones work. */
  silenceConnections(): void {
    for (const connection of this.#connections) connection.isSilent = true;
  }

  /** Also silences each new connection, until the returned function is called. */
  beginOutage(): () => void {
    this.silenceConnections();
    this.#isDown = true;
    return () => {
      this.#isDown = false;
    };
  }

  close(): void {
    this.#server.close();
    for (const connection of this.#connections) this.#cutConnection(connection);
  }

  #cutConnection(connection: Connection): void {
    this.#connections.delete(connection);
    for (const end of connection.ends) end.destroy();
  }

  #relayConnection(device: Socket): void {
    const server = connect({ port: this.#serverPort, host: '127.0.0.1', noDelay: true });
    const connection: Connection = { ends: [device, server], isSilent: this.#isDown };
    this.#connections.add(connection);
    this.#relayChunks(connection, device, server);
    this.#relayChunks(connection, server, device);
  }

  #relayChunks(connection: Connection, source: Socket, target: Socket): void {
    let delivery: Promise<unknown> = Promise.resolve();
    const deliverInOrder = (action: () => unknown): void => {
      delivery = delivery.then(() => connection.isSilent || action());
    };
    source.on('error', () => {});
    source.on('close', () => deliverInOrder(() => target.end()));
    source.on('data', (chunk) =>
      deliverInOrder(async () => {
        const fault = this.chooseFault(chunk);
        if (fault.type === 'delay') await new Promise((resolve) => setTimeout(resolve, fault.delayMs));
        if (fault.type === 'cut') this.#cutConnection(connection);
        else if (fault.type === 'silence') connection.isSilent = true;
        else target.write(chunk);
      }),
    );
  }
}
