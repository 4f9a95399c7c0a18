import type { Request, Route, WebSocketRoute } from '@playwright/test';

type FulfillOptions = NonNullable<Parameters<Route['fulfill']>[0]>;

/** Returns the part of a Route that a rule uses, for a GET that Playwright does not route. */
function createRoute(url: URL, actions: Pick<Route, 'continue' | 'abort' | 'fulfill'>): Route {
  const request = { method: () => 'GET', url: () => url.href } as Request;
  return { ...actions, request: () => request } as Route;
}

/** Presents the handshake of each socket, and each stream that it opens, as a request to which rules apply. */
export class SocketRelay {
  readonly #handleRoute: (route: Route) => Promise<unknown>;
  readonly #sockets: WebSocketRoute[] = [];

  constructor(handleRoute: (route: Route) => Promise<unknown>) {
    this.#handleRoute = handleRoute;
  }

  async relaySocket(page: WebSocketRoute): Promise<void> {
    const url = new URL(page.url().replace(/^ws/, 'http'));
    const closeSocket = (): Promise<void> => page.close();
    this.#sockets.push(page);
    const connect = async (): Promise<void> => this.#connectSocket(page, new URL('../..', url));
    await this.#handleRoute(
      createRoute(url, { continue: connect, abort: closeSocket, fulfill: closeSocket }),
    );
  }

  destroySockets(): void {
    for (const socket of this.#sockets.splice(0)) socket.close().catch(() => {});
  }

  #connectSocket(page: WebSocketRoute, baseUrl: URL): void {
    const server = page.connectToServer();
    const closedIds = new Set<number>();
    this.#sockets.push(server);
    page.onMessage((message) => {
      const frame = JSON.parse(`${message}`);
      const { id } = frame;
      if (frame.type === 'close') closedIds.add(id);
      if (frame.type !== 'open') return server.send(message);
      const sendFrame = (fields: object): void => page.send(JSON.stringify({ id, ...fields }));
      const openStream = async ({ url = '' } = {}): Promise<void> => {
        const path = url ? url.slice(url.indexOf('api/')) : frame.path;
        if (!closedIds.has(id)) server.send(JSON.stringify({ ...frame, path }));
      };
      const fulfill = async ({
        status = 200,
        contentType,
        body,
        json,
      }: FulfillOptions = {}): Promise<void> => {
        const data = Buffer.from(`\0\0\0\0${body ?? JSON.stringify(json)}`);
        data.writeUInt32BE(id);
        sendFrame({ type: 'response', status, contentType });
        page.send(data);
        sendFrame({ type: 'end' });
      };
      const abort = async (): Promise<void> => sendFrame({ type: 'reset' });
      return this.#handleRoute(
        createRoute(new URL(frame.path, baseUrl), { continue: openStream, abort, fulfill }),
      );
    });
  }
}
