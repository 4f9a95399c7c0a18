import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { once } from 'node:events';
import { readFile } from 'node:fs/promises';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { test } from 'node:test';
import { chromium, expect } from '@playwright/test';
import { build } from 'esbuild';

const root = join(import.meta.dirname, '../..');

test('the plain example streams an answer, and shows each row once', () => {
  const lines = execFileSync(process.execPath, ['examples/plain.mjs', 'hi'], { cwd: root, encoding: 'utf8' })
    .trim()
    .split('\n');
  assert.ok(lines.includes('hi (pending) | You said: (live)'));
  assert.equal(lines.at(-1), 'hi (stored) | You said: hi (stored)');
});

const REACT_PAGE = `
  import { createElement, StrictMode } from 'react';
  import { createRoot } from 'react-dom/client';
  import { createCore } from 'turnkeep';
  import { connect } from 'turnkeep/backend';
  import { Chat } from './examples/react.jsx';
  const core = await createCore();
  connect(core, {
    read: async () => ({ rows: [{ role: 'assistant', content: 'Welcome' }] }),
    start: async () => ({ streamId: 'r1' }),
    follow: (id, link) => new Promise(() => link.push({ type: 'token', seq: 1, text: 'Hi' })),
    cancel: async () => {},
  });
  createRoot(document.querySelector('main')).render(
    createElement(StrictMode, null, createElement(Chat, { chat: core.open('a1') })),
  );`;

test('in Chromium', async (t) => {
  const options = { bundle: true, format: 'esm', jsx: 'automatic', write: false };
  const { outputFiles } = await build({ ...options, stdin: { contents: REACT_PAGE, resolveDir: root } });
  const files = {
    '/react': '<main></main><script type="module" src="/lib/react.js"></script>',
    '/tag': '<script src="/lib/global.js"></script>',
    '/lib/react.js': outputFiles[0].text,
    '/lib/global.js': await readFile(new URL(import.meta.resolve('turnkeep/global.js'))),
    '/lib/turnkeep.wasm': await readFile(new URL(import.meta.resolve('turnkeep/turnkeep.wasm'))),
  };
  const server = createServer(({ url }, response) =>
    response.setHeader('Content-Type', url.endsWith('.js') ? 'text/javascript' : 'text/html').end(files[url]),
  ).listen(0, '127.0.0.1');
  await once(server, 'listening');
  t.after(() => server.close());
  const executablePath = execFileSync('scripts/with-chromium.sh', ['printenv', 'CHROMIUM'], {
    cwd: root,
    encoding: 'utf8',
  }).trim();
  const browser = await chromium.launch({ executablePath });
  t.after(() => browser.close());
  const page = await browser.newPage({ baseURL: `http://127.0.0.1:${server.address().port}` });

  await t.test('the React example sends, streams and queues, with no warning', async () => {
    const consoleErrors = [];
    page.on('pageerror', (error) => consoleErrors.push(error.message));
    page.on(
      'console',
      (message) => /error|warning/.test(message.type()) && consoleErrors.push(message.text()),
    );
    await page.goto('/react');
    await page.getByText('Welcome').waitFor();
    for (const text of ['one', 'two']) {
      await page.getByLabel('Message').fill(text);
      await page.getByText('Send').click();
    }
    await expect(page.getByRole('listitem')).toHaveText(['Welcome', 'one', 'Hi']);
    await expect(page.getByRole('paragraph')).toHaveText('Queued: two');
    assert.deepEqual(consoleErrors, []);
  });

  await t.test('a script tag adds one global, and a draft with its file survives a reload', async () => {
    await page.goto('/blank');
    const getGlobalNames = () => page.evaluate(() => Object.keys(window));
    const before = await getGlobalNames();
    await page.goto('/tag');
    await page.evaluate(async () => {
      const core = await Turnkeep.createCore();
      core.chat('b').draft.edit('typed');
      core.chat('b').draft.attach(new File(['bytes'], 'a.txt'));
      await core.close();
    });
    assert.deepEqual(
      (await getGlobalNames()).filter((name) => !before.includes(name)),
      ['Turnkeep'],
    );
    await page.reload();
    const draft = await page.evaluate(async () => {
      const { text, files } = (await Turnkeep.createCore()).chat('b').view.draft;
      return [text, await files[0].text()];
    });
    assert.deepEqual(draft, ['typed', 'bytes']);
  });
});
