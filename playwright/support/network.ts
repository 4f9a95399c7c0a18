import { type BrowserContext, expect, type Page, type Request, type Route } from '@playwright/test';
import { type Call, calls } from './calls.ts';
import type { Options } from './options.ts';
import { SocketRelay } from './socket-relay.ts';
import { StreamRelay } from './stream-relay.ts';

/** An interception rule for one kind of request. */
export interface Rule {
  /** Waits until the rule has intercepted `count` requests, and returns the last of them. */
  reached(count?: number): Promise<Request>;
  /** Removes the rule. */
  lift(): void;
}

export interface Hold extends Rule {
  /** Resumes the held requests, and waits until the pages have processed the responses. */
  release(): Promise<void>;
  /** Like `release`, but responds to the held requests with `status`. */
  refuse(status: number): Promise<void>;
}

type Action = (route: Route) => Promise<unknown>;

interface Interceptor {
  call: Call;
  action: Action;
}

const isStream = (request: Request): boolean =>
  /\/(stream|events|output|socket)$/.test(new URL(request.url()).pathname);

const createErrorAction =
  (status: number): Action =>
  (route) =>
    route.fulfill({ status, json: { error: `Refused with ${status}` } });

/** Runs in the page. The proxy treats a request without this header as if it were not there. */
export function hideProtocol(): void {
  const originalFetch = fetch;
  globalThis.fetch = (input, init) => {
    const headers = new Headers(init?.headers);
    headers.delete('Turnkeep-Client');
    return originalFetch(input, init?.headers ? { ...init, headers } : init);
  };
}

/** Intercepts the API requests of one test's tabs. The newest rule for a request applies. */
export class Network {
  readonly #context: BrowserContext;
  readonly #timeoutMs: number;
  readonly #relay = new StreamRelay();
  readonly #socketRelay = new SocketRelay((route) => this.#handleRoute(route));
  readonly #requests: Request[] = [];
  /** Unfinished requests that are not held. */
  readonly #pendingRequests = new Set<Request>();
  readonly #uploadedSizes: Promise<number>[] = [];
  #interceptors: Interceptor[] = [];

  /** `timeoutMs` limits `Rule.reached`. */
  constructor(context: BrowserContext, timeoutMs = 15_000) {
    this.#timeoutMs = timeoutMs;
    this.#context = context;
  }

  async start(mode: Options['connectionMode']): Promise<void> {
    const untrack = (request: Request): boolean => this.#pendingRequests.delete(request);
    this.#context.on('requestfinished', untrack).on('requestfailed', untrack);
    // A reply that the page never reads is never reported as finished.
    this.#context.on('response', (response) => {
      if (response.request().method() !== 'GET' || !response.ok()) untrack(response.request());
      // A body is gone once its page has reloaded, so it is read as it arrives.
      if (response.ok() && calls.upload.matches(response.request())) {
        this.#uploadedSizes.push(
          response.json().then(
            ({ size }) => size,
            () => Number.NaN,
          ),
        );
      }
    });
    this.#context.on('page', (page) => this.#untrackRequestsOnExit(page));
    await this.#context.route('**/api/**', (route) => this.#handleRoute(route));
    await this.#context.routeWebSocket(/\/api\/turnkeep\/socket/, (socket) =>
      mode === 'socket' ? this.#socketRelay.relaySocket(socket) : socket.close(),
    );
    if (mode === 'direct') await this.#context.addInitScript(hideProtocol);
  }

  async close(): Promise<void> {
    await this.#context.unrouteAll({ behavior: 'ignoreErrors' });
    this.#relay.close();
  }

  /** Delays matching requests until the release. */
  holdRequest(call: Call): Hold {
    return this.#addHold(call, async () => (route) => this.#dispatchRoute(route));
  }

  /** Forwards matching requests, and delays their responses until the release. */
  holdResponse(call: Call): Hold {
    return this.#addHold(call, async (route) => {
      const response = await route.fetch();
      return () => route.fulfill({ response });
    });
  }

  /** Responds with `status`, without forwarding the request. */
  refuse(call: Call, status: number): Rule {
    return this.#addRule(call, createErrorAction(status));
  }

  /** Exempts the next matching request from all earlier rules. */
  allowOnce(call: Call): Rule {
    return this.#addOnceRule(call, (route) => route.continue());
  }

  /** Resets the connection of the next matching request, without forwarding it. */
  dropRequest(call: Call): Rule {
    return this.#addOnceRule(call, (route) => route.abort('connectionreset'));
  }

  /** Forwards the next matching request, then resets the connection before the response. */
  dropReply(call: Call): Rule {
    return this.#addOnceRule(call, async (route) => {
      await route.fetch();
      await route.abort('connectionreset');
    });
  }

  /** Stubs a JSON response, for behaviour that the scripted server cannot cause. */
  answer(call: Call, reply: () => object | Promise<object>): Rule {
    return this.#addRule(call, async (route) => route.fulfill({ json: await reply() }));
  }

  /** Stubs an event stream. */
  answerStream(call: Call, events: [name: string, data: object][]): Rule {
    const body = events.map(([name, data]) => `event: ${name}\ndata: ${JSON.stringify(data)}\n\n`).join('');
    return this.#addRule(call, (route) => route.fulfill({ contentType: 'text/event-stream', body }));
  }

  /** Lets `change` read or edit each successful JSON reply before the page gets it. */
  amend<Body>(call: Call, change: (body: Body) => unknown): Rule {
    return this.#addRule(call, async (route) => {
      const response = await route.fetch();
      if (response.status() !== 200) return route.fulfill({ response });
      const json: Body = await response.json();
      change(json);
      return route.fulfill({ response, json });
    });
  }

  /** Makes the server replay a turn from its first event, whatever cursor the page sends. */
  replayFromStart(): Rule {
    return this.#addRule(calls.turnStream, async (route) => {
      const url = new URL(route.request().url());
      url.search = `stream_id=${url.searchParams.get('stream_id')}&replay=1`;
      await route.continue({ url: await this.#relay.openRelay(url) });
    });
  }

  cutStreams(): void {
    this.#relay.destroySockets();
    this.#socketRelay.destroySockets();
  }

  /** Takes the context offline, and returns a function that restores the connection. */
  async goOffline(): Promise<() => Promise<void>> {
    const anyCall: Call = { name: 'any request', matches: () => true };
    const outage = this.#addRule(anyCall, (route) => route.abort('internetdisconnected'));
    await this.#context.setOffline(true);
    this.cutStreams();
    await this.settle();
    return () => {
      outage.lift();
      return this.#context.setOffline(false);
    };
  }

  /** The requests of this kind that the pages have made so far. */
  requests(call: Call): Request[] {
    return this.#requests.filter((request) => call.matches(request));
  }

  /** The size in bytes of each file that reached the server. */
  uploadedSizes(): Promise<number[]> {
    return Promise.all(this.#uploadedSizes);
  }

  /** Waits until every request that is not held has ended and each page has painted its result. */
  async settle(): Promise<void> {
    const getPendingUrls = async (): Promise<string[]> => {
      const before = [...this.#pendingRequests];
      await Promise.all(this.#context.pages().map(waitForPaint));
      return [...before, ...this.#pendingRequests].map((request) => request.url());
    };
    await expect
      .poll(getPendingUrls, {
        message: 'all requests that are not held finish',
        intervals: [10],
        timeout: 20_000,
      })
      .toEqual([]);
  }

  async #handleRoute(route: Route): Promise<void> {
    const request = route.request();
    this.#requests.push(request);
    this.#markPending(request);
    await this.#dispatchRoute(route);
  }

  async #dispatchRoute(route: Route): Promise<unknown> {
    const request = route.request();
    const interceptor = this.#interceptors.find(({ call }) => call.matches(request));
    if (interceptor) return interceptor.action(route);
    const isHttpStream = isStream(request) && 'fetch' in route;
    return route.continue(isHttpStream ? { url: await this.#relay.openRelay(new URL(request.url())) } : {});
  }

  #markPending(request: Request): void {
    if (!isStream(request) && !request.failure()) this.#pendingRequests.add(request);
  }

  /** The browser does not always report the end of a request whose document is gone. */
  #untrackRequestsOnExit(page: Page): void {
    const untrack = (): void => {
      for (const request of this.#pendingRequests) {
        if (!request.serviceWorker() && request.frame().page() === page)
          this.#pendingRequests.delete(request);
      }
    };
    page.on('close', untrack).on('domcontentloaded', untrack);
  }

  #addRule(call: Call, action: Action): Rule {
    const matchedRequests: Request[] = [];
    const interceptor: Interceptor = {
      call,
      action: async (route) => {
        await action(route);
        matchedRequests.push(route.request());
      },
    };
    this.#interceptors.unshift(interceptor);
    return {
      reached: async (count = 1) => {
        const options = { message: `the page sends ${call.name}`, intervals: [10], timeout: this.#timeoutMs };
        await expect.poll(() => matchedRequests.length, options).toBeGreaterThanOrEqual(count);
        return matchedRequests[count - 1] as Request;
      },
      lift: () => {
        this.#interceptors = this.#interceptors.filter((other) => other !== interceptor);
      },
    };
  }

  #addOnceRule(call: Call, action: Action): Rule {
    const rule = this.#addRule(call, (route) => {
      rule.lift();
      return action(route);
    });
    return rule;
  }

  /** `prepare` runs when a request is intercepted, and returns the action to perform on release. */
  #addHold(call: Call, prepare: (route: Route) => Promise<Action>): Hold {
    const held: [Route, Action][] = [];
    let selectAction: ((resume: Action) => Action) | undefined;
    const rule = this.#addRule(call, async (route) => {
      const resume = await prepare(route);
      if (selectAction) return selectAction(resume)(route);
      this.#pendingRequests.delete(route.request());
      return held.push([route, resume]);
    });
    const endHold = async (select: (resume: Action) => Action): Promise<void> => {
      selectAction = select;
      rule.lift();
      for (const [route, resume] of held.splice(0)) {
        this.#markPending(route.request());
        await select(resume)(route);
      }
      await this.settle();
    };
    return {
      ...rule,
      release: () => endHold((resume) => resume),
      refuse: (status) => endHold(() => createErrorAction(status)),
    };
  }
}

async function waitForPaint(page: Page): Promise<void> {
  const waitTwoFrames = (): Promise<unknown> =>
    new Promise((resolve) => requestAnimationFrame(() => requestAnimationFrame(resolve)));
  // A page that is closing or navigating has nothing left to paint.
  await page.evaluate(waitTwoFrames).catch(() => {});
}
