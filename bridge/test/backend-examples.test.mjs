// Each example's page runs against its own server. esbuild stands in for Vite and Next.js, which are not installed.
import assert from 'node:assert/strict';
import { readFile } from 'node:fs/promises';
import { createRequire } from 'node:module';
import { join } from 'node:path';
import { Readable } from 'node:stream';
import { test } from 'node:test';
import { expect } from '@playwright/test';
import { build } from 'esbuild';
import { handleRequest as handleAgUiRequest } from '../../examples/ag-ui/server.js';
import { handleRequest as handleAiSdkRequest } from '../../examples/ai-sdk/server.js';
import { POST } from '../../examples/next/app/api/chat/route.js';
import { openPage } from './chromium.mjs';

const root = join(import.meta.dirname, '../..');
const readJson = async (path) => JSON.parse(await readFile(join(root, path), 'utf8'));
const { devDependencies: testedVersions } = await readJson('package.json');
const module = await readFile(new URL(import.meta.resolve('turnkeep/turnkeep.wasm')));

async function handleNextRequest(request, response) {
  const { body, headers } = await POST(new Response(request));
  Readable.fromWeb(body).pipe(response.writeHead(200, Object.fromEntries(headers)));
}

const NEXT_ENTRY = `import { createRoot } from 'react-dom/client';
  import Page from './app/page.jsx';
  createRoot(document.querySelector('main')).render(<Page />);`;

// Each example has its own package.json, so the package cannot resolve its own name there.
const resolvePackage = (bundler) =>
  bundler.onResolve({ filter: /^turnkeep/ }, ({ path }) => ({
    path: createRequire(import.meta.url).resolve(path),
  }));

for (const [name, entry, handleRequest] of [
  ['ai-sdk', "import './main.jsx'", handleAiSdkRequest],
  ['ag-ui', "import './main.jsx'", handleAgUiRequest],
  ['next', NEXT_ENTRY, handleNextRequest],
]) {
  test(`examples/${name} names the dependency versions that are tested`, async () => {
    const { next: _next, ...versions } = (await readJson(`examples/${name}/package.json`)).dependencies;
    assert.deepEqual({ ...testedVersions, ...versions }, testedVersions);
  });

  test(`examples/${name} sends, queues and survives a reload, with no warning`, async (t) => {
    const { outputFiles } = await build({
      stdin: { contents: entry, loader: 'jsx', resolveDir: join(root, 'examples', name) },
      bundle: true,
      format: 'esm',
      jsx: 'automatic',
      tsconfigRaw: {},
      write: false,
      plugins: [{ name: 'turnkeep', setup: resolvePackage }],
    });
    const files = {
      '/': '<main></main><script type="module" src="main.js"></script>',
      '/main.js': outputFiles[0].text,
      '/turnkeep.wasm': module,
    };
    let releaseRequests;
    const released = new Promise((resolve) => {
      releaseRequests = resolve;
    });
    const { page, consoleErrors } = await openPage(t, files, async (request, response) => {
      if (request.method === 'POST') await released;
      handleRequest(request, response, () => response.end());
    });
    const input = page.getByLabel('Message');

    await page.goto('/');
    for (const text of ['one', 'two']) {
      await input.fill(text);
      await input.press('Enter');
    }
    await page.getByText('Queued: two').waitFor();
    await input.fill('draft');
    releaseRequests();
    const expectedRows = ['one', 'two'].flatMap((text) => [`user: ${text}`, `assistant: You said: ${text}`]);
    await page.getByText('You said: two').waitFor();
    await expect(page.getByText('Stop')).toBeDisabled();

    await page.reload();
    await expect(page.getByRole('listitem')).toHaveText(expectedRows);
    await expect(input).toHaveValue('draft');
    assert.deepEqual(consoleErrors, []);
  });
}
