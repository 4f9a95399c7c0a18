// Pages in one Chromium, for the tests of a file.
import { execFileSync } from 'node:child_process';
import { once } from 'node:events';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { after } from 'node:test';
import { chromium } from '@playwright/test';

const executablePath = execFileSync('scripts/with-chromium.sh', ['printenv', 'CHROMIUM'], {
  cwd: join(import.meta.dirname, '../..'),
  encoding: 'utf8',
}).trim();
const browser = await chromium.launch({ executablePath });
after(() => browser.close());

/**
 * Serves `files`, by path, and opens a page with empty storage. `handleRequest` gets every other request.
 * `consoleErrors` lists the page's errors and warnings.
 */
export async function openPage(t, files, handleRequest = (_request, response) => response.end()) {
  const server = createServer((request, response) => {
    const path = request.url.split('?')[0];
    if (!Object.hasOwn(files, path)) return handleRequest(request, response);
    const contentType = path.endsWith('.js') ? 'text/javascript' : 'text/html';
    return response.setHeader('Content-Type', contentType).end(files[path]);
  }).listen(0, '127.0.0.1');
  await once(server, 'listening');
  const page = await browser.newPage({ baseURL: `http://127.0.0.1:${server.address().port}` });
  t.after(async () => {
    await page.close();
    server.close().closeAllConnections();
  });
  const consoleErrors = [];
  page.on('pageerror', (error) => consoleErrors.push(error.message));
  page.on('console', (message) => /error|warning/.test(message.type()) && consoleErrors.push(message.text()));
  return { page, consoleErrors };
}
