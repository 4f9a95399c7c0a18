// "Try to break it": injects faults into requests by wrapping `fetch`. The page's other code does not depend on it.
import type { Connection } from '../wire/index.ts';
import { createStore } from './hooks.ts';

type Fault = (sendRequest: () => Promise<Response>) => Promise<Response>;

const DELAY_MS = 4000;

const waitForDelay = (): Promise<unknown> => new Promise((resolve) => setTimeout(resolve, DELAY_MS));
// `fetch` rejects with a TypeError when the connection fails.
const dropConnection = (): Promise<never> => Promise.reject(new TypeError('The connection was dropped'));

export const faults: Record<string, Fault> = {
  Work: (sendRequest) => sendRequest(),
  'Delay the request': (sendRequest) => waitForDelay().then(sendRequest),
  'Delay the reply': (sendRequest) => sendRequest().then((response) => waitForDelay().then(() => response)),
  'Drop the request': dropConnection,
  'Drop the reply': (sendRequest) =>
    sendRequest()
      .then((response) => response.body?.cancel())
      .then(dropConnection),
  Fail: async () => Response.json({ error: 'You told this request to fail' }, { status: 503 }),
};

/** The paths under /api/ of each kind of request. The first matching kind that has a fault applies. */
export const pathPatternsByKind: Record<string, RegExp> = {
  Sending: /^(chat\/start|session\/new)$/,
  Uploads: /^upload$/,
  'Answer streams': /^chat\/stream$/,
  Stop: /^chat\/cancel$/,
  History: /^session$/,
  'Draft saves': /^session\/draft$/,
  'Edit, undo, fork, delete': /^session\/(truncate|undo|branch|delete)$/,
  Commands: /^(session\/rename|background.*|btw|chat\/steer)$/,
  'Sidebar and previews': /^(sessions|file)$/,
  Everything: /./,
};

/** The name of the fault for each kind that has one. */
export const activeFaults = createStore<Record<string, string>>({});

export function setFault(kind: string, faultName: string): void {
  const { [kind]: _previous, ...otherFaults } = activeFaults.get();
  activeFaults.set(faultName === 'Work' ? otherFaults : { ...otherFaults, [kind]: faultName });
}

function applyFault(url: unknown, sendRequest: () => Promise<Response>): Promise<Response> {
  const path = /(?:^|\/)api\/([^?]*)/.exec(`${url}`)?.[1] ?? '';
  const faultNames = activeFaults.get();
  const kind = Object.keys(pathPatternsByKind).find(
    (name) => faultNames[name] && pathPatternsByKind[name].test(path),
  );
  return faults[kind ? faultNames[kind] : 'Work'](sendRequest);
}

export function installFaults(connection: Connection): void {
  const originalFetch = fetch;
  globalThis.fetch = (url, options) => applyFault(url, () => originalFetch(url, options));
  const openStream = connection.openStream.bind(connection);
  // A stream on the socket does not pass through `fetch`.
  connection.openStream = (path, options) =>
    applyFault(connection.mode === 'socket' ? path : '', () => openStream(path, options));
}
