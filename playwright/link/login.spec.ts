// On a Hermes WebUI with a password, a socket gives each login only what the server would.
import type { Page } from '@playwright/test';
import { HermesPage } from '../pages/hermes.ts';
import { Server } from '../support/server.ts';
import { plainTurns } from '../support/transcripts.ts';
import { Turns } from '../support/turns.ts';
import { alphaRows, test as base, expect, expectMode, MODES } from './fixtures.ts';

const { HERMES_LOGIN_URL: loginUrl, HERMES_PASSWORD: password } = process.env;
const PROFILE = 'second-profile';

const test = base.extend<{ signIn: () => Promise<{ page: Page; api: Server }> }>({
  baseURL: loginUrl,
  signIn: async ({ browser, proxyProcess }, use) => {
    const pages: Page[] = [];
    await use(async () => {
      const page = await browser.newPage({ baseURL: `${proxyProcess.url}/` });
      const api = new Server(page.request);
      pages.push(page);
      await api.post('auth/login', { password });
      return { page, api };
    });
    for (const page of pages) await page.close();
  },
});

test.skip(!loginUrl || !password, 'HERMES_LOGIN_URL and HERMES_PASSWORD are not set');
test.describe.configure({ mode: 'default' });

/** Opens a socket with the page's cookies. Its log has each text frame but heartbeats, and the close code. */
async function openSocket(page: Page) {
  await page.goto('health');
  const handle = await page.evaluateHandle(async () => {
    const log: unknown[] = [];
    const socket = new WebSocket(`ws://${location.host}/api/turnkeep/socket?client=${Math.random()}`);
    socket.onmessage = ({ data }) =>
      typeof data === 'string' && !/heartbeat|missed/.test(data) && log.push(JSON.parse(data));
    await new Promise((resolve) => {
      socket.onopen = resolve;
      socket.onclose = ({ code }) => resolve(log.push(code));
    });
    return { socket, log };
  });
  return {
    getLog: () => handle.evaluate(({ log }) => log),
    openStream: (id: number, path: string) =>
      handle.evaluate(({ socket }, frame) => socket.send(frame), JSON.stringify({ type: 'open', id, path })),
  };
}

test('the page works behind a password', { tag: '@hermes-only' }, async ({ signIn, agent }) => {
  const { page, api } = await signIn();
  const alpha = await api.seed('Alpha', plainTurns('Alpha', 1));
  const chat = new HermesPage(page, true);
  await chat.visit(alpha);
  await expectMode(chat, MODES.socket);
  await new Turns(chat, agent).complete(alpha, 'Hello', 'Welcome');
  await chat.undo();
  await expect(chat.rows).toHaveText(alphaRows);
  await api.delete(alpha.id);
});

test("a login hears nothing of another profile's conversation", { tag: '@hermes-only' }, async ({
  signIn,
}) => {
  const [ann, bob] = [await signIn(), await signIn()];
  await bob.page.request.post('api/profile/create', { data: { name: PROFILE } });
  await bob.api.post('profile/switch', { name: PROFILE });
  const [hers, his] = [
    await ann.api.seed('Hers', plainTurns('Hers', 1)),
    await bob.api.seed('His', plainTurns('His', 1)),
  ];
  const [herSocket, hisSocket] = [await openSocket(ann.page), await openSocket(bob.page)];
  await ann.api.post('session/undo', { session_id: hers.id });
  await expect.poll(herSocket.getLog).toEqual([{ type: 'changed', conversation: hers.id }]);
  await bob.api.post('session/undo', { session_id: his.id });
  await expect.poll(hisSocket.getLog).toEqual([{ type: 'changed', conversation: his.id }]);
  await hisSocket.openStream(1, `api/session/stream?session_id=${hers.id}`);
  await expect.poll(hisSocket.getLog).toContainEqual(expect.objectContaining({ id: 1, status: 404 }));
  await ann.api.delete(hers.id);
  await bob.api.delete(his.id);
});

for (const [name, baseUrl] of [
  ['sign-out', ''],
  ['a login that ends without the proxy seeing it', `${loginUrl}/`],
]) {
  test(`${name} ends that login's streams only`, { tag: '@hermes-only' }, async ({ signIn }) => {
    const [ann, bob] = [await signIn(), await signIn()];
    const [herSocket, hisSocket] = [await openSocket(ann.page), await openSocket(bob.page)];
    await herSocket.openStream(1, 'api/sessions/events');
    await expect.poll(herSocket.getLog).toMatchObject([{ id: 1, status: 200 }]);
    await ann.page.request.post(`${baseUrl}api/auth/logout`, { data: {}, failOnStatusCode: true });
    await expect.poll(herSocket.getLog, { timeout: 20_000 }).toContain(4401);
    // 1006 is the code for a refused handshake.
    expect(await (await openSocket(ann.page)).getLog()).toEqual([1006]);
    await hisSocket.openStream(1, 'api/sessions/events');
    await expect.poll(hisSocket.getLog).toMatchObject([{ id: 1, status: 200 }]);
  });
}
