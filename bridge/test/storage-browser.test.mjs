// Storage in a real Chromium profile on disk, on an origin that is not a secure context.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { once } from 'node:events';
import { mkdtemp, readFile, rm, utimes, writeFile } from 'node:fs/promises';
import { createServer } from 'node:http';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { after, test } from 'node:test';
import { chromium } from '@playwright/test';

const HOST_NAME = 'lan.test';

const files = {
  '/': '<script src="/global.js"></script><input type="file">',
  '/global.js': await readFile(new URL(import.meta.resolve('turnkeep/global.js'))),
  '/turnkeep.wasm': await readFile(new URL(import.meta.resolve('turnkeep/turnkeep.wasm'))),
};
const server = createServer(({ url }, response) =>
  response.setHeader('Content-Type', url.endsWith('.js') ? 'text/javascript' : 'text/html').end(files[url]),
).listen(0, '127.0.0.1');
await once(server, 'listening');

const temporaryDirectory = await mkdtemp(join(tmpdir(), 'turnkeep-profile-'));
const context = await chromium.launchPersistentContext(join(temporaryDirectory, 'profile'), {
  executablePath: execFileSync('scripts/with-chromium.sh', ['printenv', 'CHROMIUM'], {
    cwd: join(import.meta.dirname, '../..'),
    encoding: 'utf8',
  }).trim(),
  args: [`--host-resolver-rules=MAP ${HOST_NAME} 127.0.0.1`, '--no-proxy-server'],
});
const pageErrors = [];
context.on('weberror', (event) => pageErrors.push(event.error()));
after(async () => {
  await context.close();
  server.close();
  await rm(temporaryDirectory, { recursive: true });
  assert.deepEqual(pageErrors, []);
});

/** Opens a tab whose globals are `core`, `problems`, and the `chat` of this conversation. */
async function openTab(conversationId) {
  const page = await context.newPage();
  await page.goto(`http://${HOST_NAME}:${server.address().port}/`);
  await page.evaluate(async (id) => {
    window.problems = [];
    window.core = await Turnkeep.createCore({
      onProblem: ({ scope, fileName }) => problems.push([scope, fileName]),
    });
    window.chat = core.open(id);
  }, conversationId);
  return page;
}

test('in an insecure context, a tab sends, and another takes over its custody only when it closes', async () => {
  const [sender, other] = [await openTab('a'), await openTab('a')];
  assert.deepEqual(await sender.evaluate(() => [isSecureContext, 'locks' in navigator]), [false, false]);
  await sender.evaluate(async () => {
    window.pingCount = 0;
    window.observer = new BroadcastChannel('turnkeep');
    observer.onmessage = ({ data }) => data.ping && pingCount++;
    chat.ticket().commit({ rows: [] });
    const send = chat.hold({ text: 'sent' });
    await send.post();
    send.accepted({ streamId: 'r1' });
    chat.stream('r1').push({ type: 'token', text: 'answer' });
    chat.hold({ text: 'in custody', files: [new File(['bytes'], 'a.txt')] });
  });
  // A tab counts as closed after three unanswered pings.
  await sender.waitForFunction(() => pingCount > 4, null, { polling: 100 });
  assert.equal(await other.evaluate(() => chat.view.draft.text), '');
  await sender.close();
  await other.waitForFunction(() => chat.view.draft.text);
  assert.deepEqual(
    await other.evaluate(async () => [chat.view.draft.text, await chat.view.draft.files[0].text(), problems]),
    ['in custody', 'bytes', []],
  );
  await other.close();
});

test('a file that has changed on disk fails only its own record', async () => {
  const path = join(temporaryDirectory, 'changed.txt');
  await writeFile(path, 'original');
  const page = await openTab('b');
  await page.locator('input').setInputFiles(path);
  // Reading the size makes the browser take the file's snapshot.
  assert.equal(await page.evaluate(() => document.querySelector('input').files[0].size), 8);
  await writeFile(path, 'changed, and longer');
  await utimes(path, 1, 1);
  const problems = await page.evaluate(async () => {
    chat.draft.edit('text');
    chat.draft.attach(document.querySelector('input').files[0]);
    chat.draft.attach(new File(['bytes'], 'intact.txt'));
    await core.close();
    return window.problems;
  });
  assert.deepEqual(problems, [['file', 'changed.txt']]);
  const reloaded = await openTab('b');
  assert.deepEqual(
    await reloaded.evaluate(async () => {
      const { text, files, missing } = chat.view.draft;
      return [text, await files[0].text(), missing];
    }),
    ['text', 'bytes', ['changed.txt']],
  );
});
