// `turnkeep/react`, with React's development build. The server's HTML is hydrated in Chromium.
import assert from 'node:assert/strict';
import { readFile } from 'node:fs/promises';
import { createRequire } from 'node:module';
import { test } from 'node:test';
import { expect } from '@playwright/test';
import { build } from 'esbuild';
import { createElement } from 'react';
import { renderToString } from 'react-dom/server';
import { useChat } from 'turnkeep/react';
import { openPage } from './chromium.mjs';

async function bundleSource(contents, options) {
  const stdin = { contents, resolveDir: import.meta.dirname };
  const { outputFiles } = await build({ stdin, bundle: true, jsx: 'automatic', write: false, ...options });
  return outputFiles[0].text;
}

const serverScript = await bundleSource("export * from './react-app.jsx'", {
  format: 'cjs',
  external: ['react'],
  logLevel: 'error',
});
const serverModule = {};
new Function('module', 'require', serverScript)(serverModule, createRequire(import.meta.url));
const renderPage = (id) => renderToString(createElement(serverModule.exports.App, { id }));

/** FakeServer imports two row factories from a file that only Node can load. */
function replaceNodeHelpers(bundler) {
  bundler.onLoad({ filter: /test.helpers\.mjs$/ }, () => ({
    contents: `export const createUserRow = (content, fields) => ({ role: 'user', content, ...fields });
      export const createAssistantRow = (content) => ({ role: 'assistant', content });`,
  }));
}

const clientScript = await bundleSource(
  `import { createElement } from 'react';
  import { hydrateRoot } from 'react-dom/client';
  import { FakeServer } from './fake-server.mjs';
  import { App, renderLog } from './react-app.jsx';
  const server = new FakeServer({ a: [{ role: 'user', content: 'Hello' }, { role: 'assistant', content: 'Hi' }], b: [] });
  const lifecycle = [];
  function backend(core) {
    lifecycle.push('connect');
    window.core = core;
    return { ...server.backend, saveDraft: undefined, onCoreClose: () => lifecycle.push('close') };
  }
  Object.assign(window, { server, renderLog, lifecycle });
  const id = location.pathname.slice(1).replace('new', '');
  hydrateRoot(document.querySelector('main'), createElement(App, { id, backend, onProblem() {} }));`,
  { format: 'esm', plugins: [{ name: 'browser-helpers', setup: replaceNodeHelpers }] },
);
const files = {
  '/app.js': clientScript,
  '/turnkeep.wasm': await readFile(new URL(import.meta.resolve('turnkeep/turnkeep.wasm'))),
  '/a': `<main>${renderPage('a')}</main><script type="module" src="app.js"></script>`,
  '/new': `<main>${renderPage('')}</main><script type="module" src="app.js"></script>`,
};

async function sendText(page, text) {
  await page.getByRole('textbox').fill(text);
  await page.getByText('Send').click();
}

const emitToken = (page, text) =>
  page.evaluate((text) => server.emitEvent('r1', { type: 'token', text }), text);
const takeRenderedNames = (page) => page.evaluate(() => [...new Set(renderLog.splice(0))]);

/** Opens the page with its module held, and returns the module's route once React has hydrated. */
async function openBeforeLoad(page) {
  const route = new Promise((resolve) => page.route('**/turnkeep.wasm', resolve, { times: 1 }));
  await page.goto('/a');
  return route;
}

test('a server renders the children with an empty conversation', () => {
  assert.match(renderPage('a'), /<ol data-status="ready"><\/ol><h1>a<\/h1><input value=""\/>/);
});

test('a hook outside a provider names what is missing', () => {
  assert.throws(() => renderToString(createElement(() => useChat().id)), /inside a <TurnkeepProvider>/);
});

test('StrictMode and hydration give one core, one read and one send, with no warning', async (t) => {
  const { page, consoleErrors } = await openPage(t, files);
  await page.goto('/a');
  await expect(page.getByRole('listitem')).toHaveText(['Hello', 'Hi']);
  assert.deepEqual(await page.evaluate(() => [lifecycle, server.calls.read.length]), [['connect'], 1]);
  await page.getByText('Send').click();
  await sendText(page, 'one');
  await expect(page.locator('ol')).toHaveAttribute('data-status', 'submitted');
  await sendText(page, 'two');
  await expect(page.locator('#queue')).toHaveText('two');
  await page.getByText('Stop').click();
  await expect(page.locator('ol')).toHaveAttribute('data-status', 'ready');
  assert.deepEqual(await page.evaluate(() => server.prompts), ['one']);

  await page.evaluate(() => setProps({ isMounted: false }));
  await expect.poll(() => page.evaluate(() => lifecycle)).toEqual(['connect', 'close']);
  assert.deepEqual(consoleErrors, []);
});

test('a token renders only the live row, and a key only the composer', async (t) => {
  const { page } = await openPage(t, files);
  await page.goto('/a');
  await sendText(page, 'one');
  await page.waitForFunction(() => server.calls.follow.length);
  await emitToken(page, 'A');
  await expect(page.locator('ol')).toHaveAttribute('data-status', 'streaming');
  const liveElement = await page.locator('li[data-status="live"]').elementHandle();

  await takeRenderedNames(page);
  for (const text of ['B', 'C']) await emitToken(page, text);
  await expect(page.locator('#summary')).toHaveText('Hello|Hi|one|ABC');
  assert.deepEqual(await page.evaluate(() => renderLog.splice(0)), Array(4).fill('live row'));

  await page.getByRole('textbox').fill('x');
  assert.deepEqual(await takeRenderedNames(page), ['composer', 'queue']);

  await page.evaluate(() => server.finishTurn('r1', 'ABC'));
  await expect(page.locator('li[data-status="stored"]')).toHaveText(['Hello', 'Hi', 'one', 'ABC']);
  assert.equal(await liveElement.getAttribute('data-status'), 'stored');

  await page.getByText('Regenerate').click();
  await expect.poll(() => page.evaluate(() => server.calls.rewrite[0]?.[1].kind)).toBe('regenerate');
});

test('a draft and a refused send stay with their conversation, and a profile has its own', async (t) => {
  const { page } = await openPage(t, files);
  const input = page.getByRole('textbox');
  await page.goto('/a');
  await page.getByText('Hello', { exact: true }).waitFor();
  await page.evaluate(() => server.failNext('start', Object.assign(new Error('Refused'), { status: 400 })));
  await sendText(page, 'mine');
  await expect(page.locator('#error')).toHaveText('Refused');
  await expect(page.locator('ol')).toHaveAttribute('data-status', 'error');

  await page.evaluate(() => setProps({ id: 'b' }));
  await expect(input).toHaveValue('');
  await expect(page.locator('#error')).toHaveText('');
  await page.evaluate(() => setProps({ id: 'a', profile: 'other' }));
  await expect(page.getByRole('listitem')).toHaveText(['Hello', 'Hi']);
  await expect(input).toHaveValue('');
  await page.evaluate(() => setProps({ profile: undefined }));
  await expect(input).toHaveValue('mine');
});

test('a new conversation reports its id, and keeps its turn when the page passes that id', async (t) => {
  const { page } = await openPage(t, files);
  await page.goto('/new');
  await sendText(page, 'first');
  await expect(page.getByRole('heading')).toHaveText('made');
  await page.waitForFunction(() => server.calls.follow.length);
  await page.evaluate(() => setProps({ id: 'made' }));
  await emitToken(page, 'A');
  await expect(page.getByRole('listitem')).toHaveText(['first', 'A']);
});

test('what is sent and typed before the core has loaded is kept, with the stored draft', async (t) => {
  const { page } = await openPage(t, files);
  await page.goto('/a');
  await page.getByText('Hello', { exact: true }).waitFor();
  await page.getByRole('textbox').fill('stored');
  await page.evaluate(() => core.close());

  const moduleRoute = await openBeforeLoad(page);
  await sendText(page, 'early');
  await expect(page.getByRole('textbox')).toHaveValue('');
  await page.getByRole('textbox').fill('typed');
  await moduleRoute.continue();
  await expect.poll(() => page.evaluate(() => server.prompts)).toEqual(['early']);
  await expect(page.getByRole('textbox')).toHaveValue(/^(?=.*stored)(?=.*typed)/);
});

test('a module that does not load is the error, and an early message returns to the input', async (t) => {
  const { page } = await openPage(t, files);
  const moduleRoute = await openBeforeLoad(page);
  await sendText(page, 'early');
  await moduleRoute.fulfill({ status: 404 });
  await expect(page.locator('#error')).toContainText('404');
  await expect(page.getByRole('textbox')).toHaveValue('early');
});
