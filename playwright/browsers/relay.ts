import { readFile } from 'node:fs/promises';
import { request as createRequest, createServer, type IncomingMessage, type ServerResponse } from 'node:http';
import { connect } from 'node:net';
import { extname } from 'node:path';
import { type Duplex, pipeline } from 'node:stream';
import { expect } from '@playwright/test';
import { listen } from '../support/listen.ts';

type UrlPredicate = (url: URL) => boolean;

export interface Hold {
  waitForResponse(): Promise<void>;
  /** Forwards the held responses and all later ones. */
  release(): void;
}

const CONTENT_TYPES: Record<string, string> = {
  '.html': 'text/html',
  '.js': 'text/javascript',
  '.wasm': 'application/wasm',
};

/** Returns the file that serves `pathname` on the stand-in page, if there is one. */
function findStandinFile(pathname: string): URL | undefined {
  if (pathname.startsWith('/session/')) return new URL('../standin/page/index.html', import.meta.url);
  const name = /^\/standin\/([\w.-]+)$/.exec(pathname)?.[1];
  if (!name) return undefined;
  const isBuilt = name === 'hermes.js' || name === 'turnkeep.wasm';
  return new URL(isBuilt ? `../../dist/${name}` : `../standin/page/${name}`, import.meta.url);
}

const usedPorts = new Set<number>();

/**
 * A reverse proxy between one test's tabs and the server, because classic WebDriver cannot intercept requests.
 * Each relay has a new port, and so gives the test an origin with empty storage.
 */
export class Relay {
  origin = '';
  readonly #upstreamUrl: string;
  readonly #servesStandin: boolean;
  readonly #requestUrls: URL[] = [];
  readonly #holds = new Map<UrlPredicate, (() => void)[]>();
  readonly #server = createServer((request, response) => {
    this.#handleRequest(request, response).catch((error) => response.writeHead(500).end(String(error)));
  }).on('upgrade', (request, socket) => this.#relaySocket(request, socket));
  readonly #sockets: Duplex[] = [];

  constructor(upstreamUrl: string, servesStandin: boolean) {
    this.#upstreamUrl = upstreamUrl;
    this.#servesStandin = servesStandin;
  }

  async start(): Promise<void> {
    const port = await listen(this.#server);
    if (usedPorts.has(port)) {
      this.close();
      return this.start();
    }
    usedPorts.add(port);
    this.origin = `http://127.0.0.1:${port}`;
  }

  close(): void {
    this.#server.close();
    this.#server.closeAllConnections();
    for (const socket of this.#sockets) socket.destroy();
  }

  countRequests(pathname: string): number {
    return this.#requestUrls.filter((url) => url.pathname === pathname).length;
  }

  /** The server handles each matching request at once, and its response waits for `release`. */
  holdResponses(matchesUrl: UrlPredicate): Hold {
    const pendingResponses: (() => void)[] = [];
    this.#holds.set(matchesUrl, pendingResponses);
    return {
      waitForResponse: () => expect.poll(() => pendingResponses.length, 'held responses').toBeGreaterThan(0),
      release: () => {
        this.#holds.delete(matchesUrl);
        for (const forwardResponse of pendingResponses.splice(0)) forwardResponse();
      },
    };
  }

  #relaySocket({ url, headers }: IncomingMessage, socket: Duplex): void {
    const { port, hostname } = new URL(this.#upstreamUrl);
    const upstream = connect(Number(port), hostname);
    const headerLines = Object.entries(headers).map(([name, value]) => `${name}: ${value}\r\n`);
    this.#sockets.push(socket);
    upstream.write(`GET ${url} HTTP/1.1\r\n${headerLines.join('')}\r\n`);
    pipeline(socket, upstream, socket, () => socket.destroy());
  }

  async #handleRequest(request: IncomingMessage, response: ServerResponse): Promise<void> {
    const url = new URL(`${this.#upstreamUrl}${request.url}`);
    const file = this.#servesStandin && findStandinFile(url.pathname);
    if (file) {
      const body = await readFile(file);
      response.writeHead(200, { 'content-type': CONTENT_TYPES[extname(file.pathname)] }).end(body);
      return;
    }
    this.#requestUrls.push(url);
    const { method, headers } = request;
    const upstreamRequest = createRequest(url, { method, headers }, (upstreamResponse) => {
      const forwardResponse = (): void => {
        response.writeHead(upstreamResponse.statusCode as number, upstreamResponse.headers).flushHeaders();
        pipeline(upstreamResponse, response, () => {});
      };
      const pendingResponses = [...this.#holds].find(([matchesUrl]) => matchesUrl(url))?.[1];
      if (pendingResponses) pendingResponses.push(forwardResponse);
      else forwardResponse();
    });
    upstreamRequest.on('error', () => response.destroy());
    response.on('close', () => upstreamRequest.destroy());
    request.pipe(upstreamRequest);
  }
}
