// Gives each test its own scripted server, which also serves the page.
import { readFileSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import { test as base, expect } from '@playwright/test';
import { build } from 'esbuild';
import { SERVER_STARTERS } from '../../bridge/test/servers/index.mjs';

const PAGE_FILES = { turnkeep: 'turnkeep.mjs', 'use-chat': 'use-chat.jsx' };
const TIMEOUT_MS = 15_000;
/** A scenario that is expected to fail does so by a timeout. */
const EXPECTED_FAILURE_TIMEOUT_MS = 1000;

async function bundlePage(client) {
  const { outputFiles } = await build({
    entryPoints: [fileURLToPath(new URL(`pages/${PAGE_FILES[client]}`, import.meta.url))],
    bundle: true,
    minify: true,
    format: 'esm',
    write: false,
    // Without the project's paths, `turnkeep` is the built package.
    tsconfigRaw: { compilerOptions: { jsx: 'react-jsx' } },
  });
  return {
    '/': { type: 'text/html', body: '<!doctype html><body><script type="module" src="/page.js"></script>' },
    '/page.js': { type: 'text/javascript', body: outputFiles[0].contents },
    '/turnkeep.wasm': {
      type: 'application/wasm',
      body: readFileSync(new URL('../../dist/turnkeep.wasm', import.meta.url)),
    },
  };
}

class ChatTab {
  constructor(page, server, url) {
    Object.assign(this, { page, server, url });
  }

  get #options() {
    return { timeout: test.info().expectedStatus === 'failed' ? EXPECTED_FAILURE_TIMEOUT_MS : TIMEOUT_MS };
  }

  async open(id) {
    await this.page.goto(`${this.url}#${id}`);
    await expect(this.page.locator('h1')).toHaveText(id, { timeout: TIMEOUT_MS });
  }

  async reload() {
    await this.page.reload();
    await expect(this.page.locator('h1')).not.toBeEmpty({ timeout: TIMEOUT_MS });
  }

  /** A file's bytes are stored asynchronously. A transaction waits for all the writes before it. */
  waitForStorage() {
    return this.page.evaluate(async () => {
      if (!window.core) return;
      const waitForResult = (request) =>
        new Promise((resolve) => request.addEventListener('success', () => resolve(request.result)));
      const database = await waitForResult(indexedDB.open('turnkeep'));
      await waitForResult(database.transaction('records').objectStore('records').count());
      database.close();
    });
  }

  async compose(text, fileName) {
    await this.page.locator('textarea').fill(text);
    if (!fileName) return;
    await this.page
      .locator('input')
      .setInputFiles({ name: fileName, mimeType: 'text/plain', buffer: Buffer.from('bytes') });
  }

  click(id) {
    return this.page.locator(`#${id}`).click(this.#options);
  }

  async send(text, fileName) {
    await this.compose(text, fileName);
    await this.click('send');
  }

  /** Sends the first prompt of a conversation, and returns its round once `partialAnswer` shows. */
  async startTurn(prompt, partialAnswer) {
    await this.send(prompt);
    const round = await this.server.takeRound();
    round.streamText(partialAnswer);
    await this.expectRows(prompt, partialAnswer);
    return round;
  }

  expectRows(...texts) {
    return expect(this.page.locator('#rows li')).toHaveText(texts, this.#options);
  }

  expectText(id, text) {
    return expect(this.page.locator(`#${id}`)).toHaveText(text, this.#options);
  }

  async expectDraft(text, fileName = '') {
    await expect(this.page.locator('textarea')).toHaveValue(text, this.#options);
    await this.expectText('files', fileName);
  }

  expectIdle() {
    return expect(this.page.locator('#stop')).toBeHidden(this.#options);
  }
}

export const test = base.extend({
  client: ['turnkeep', { option: true, scope: 'worker' }],
  protocol: ['ai-sdk', { option: true }],
  /** The server stores the transcript, and can resume a stream. */
  isPersistent: [false, { option: true }],
  files: [async ({ client }, use) => use(await bundlePage(client)), { scope: 'worker' }],

  async server({ protocol, isPersistent, files }, use) {
    const server = await SERVER_STARTERS[protocol]({ isScripted: true, isResumable: isPersistent, files });
    await use(server);
    server.close();
  },

  async openTab({ context, server, protocol, isPersistent }, use) {
    const query = new URLSearchParams({
      protocol,
      endpoint: server.endpoint,
      ...(isPersistent && { persistent: '' }),
    });
    const errors = [];
    context.on('weberror', (error) => errors.push(error.error()));
    await use(async (id = 'a') => {
      const tab = new ChatTab(await context.newPage(), server, `${server.url}/?${query}`);
      await tab.open(id);
      return tab;
    });
    expect(errors).toEqual([]);
  },

  tab: async ({ openTab }, use) => use(await openTab()),
});
