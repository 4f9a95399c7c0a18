import assert from 'node:assert/strict';
import { once } from 'node:events';
import { readFile } from 'node:fs/promises';
import { createServer } from 'node:http';
import { basename, join } from 'node:path';
import { after, test } from 'node:test';
import { fileURLToPath } from 'node:url';
import { chromium } from '@playwright/test';
import { bundleModule, outputDirectory } from './module-fixture.mjs';

await bundleModule('turnkeep.js');
await bundleModule('classic.js', { format: 'iife', globalName: 'turnkeep' });

// The policy is tested from a page's own script: code that Playwright evaluates may be exempt from it.
const page = `<!doctype html><script src="classic.js"></script><script type="module">
  import { loadModule } from './turnkeep.js';
  const use = (module) => (module.restart(), module.step({ type: 'echo', text: '語\\ud83d' })[0].text.charCodeAt(1));
  window.results = Promise.all(
    [loadModule(), turnkeep.loadModule('turnkeep.wasm')].map((loading) => loading.then(use).catch((error) => error.code)),
  );
</script>`;

const server = createServer(async (request, response) => {
  const { pathname, searchParams } = new URL(request.url, 'http://localhost');
  if (pathname === '/') {
    const policy = `script-src 'self' 'unsafe-inline' ${searchParams.get('allow')}`;
    response.writeHead(200, {
      'content-type': 'text/html; charset=utf-8',
      'content-security-policy': policy,
    });
    response.end(page);
  } else {
    response.writeHead(200, {
      'content-type': pathname.endsWith('.js') ? 'text/javascript' : 'application/wasm',
    });
    response.end(await readFile(join(outputDirectory, basename(pathname))).catch(() => ''));
  }
}).listen(0, '127.0.0.1');
await once(server, 'listening');
const settings = fileURLToPath(new URL('../../playwright/support/settings.ts', import.meta.url));
const { chromiumPath } = await import(
  await bundleModule('settings.mjs', { entryPoints: [settings], platform: 'node' })
);
const browser = await chromium.launch({ executablePath: chromiumPath() });
after(async () => {
  await browser.close();
  server.close();
});

async function getLoadResults(allow) {
  const tab = await browser.newPage();
  await tab.goto(`http://127.0.0.1:${server.address().port}/?allow=${allow}`);
  return tab.evaluate(() => window.results);
}

test('loads and restarts on the main thread, as a module and as a classic script', async () => {
  assert.deepEqual(await getLoadResults("'wasm-unsafe-eval'"), [0xd83d, 0xd83d]);
});

test('a policy without wasm-unsafe-eval is named as the cause', async () => {
  assert.deepEqual(await getLoadResults(''), ['blocked', 'blocked']);
});
