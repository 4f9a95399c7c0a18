// Playwright is only the test runner here: it cannot drive a distribution's Firefox or WebKit.
import { defineConfig } from '@playwright/test';
import { gatewayUrl, hermesUrl, outputDir, turnkeepBinary, turnkeepPort } from '../support/settings.ts';
import type { ProjectOptions } from './fixtures.ts';

const address = `127.0.0.1:${await turnkeepPort()}`;
const backendFlag = hermesUrl ? `--upstream ${hermesUrl}` : `--gateway ${gatewayUrl}`;
const pageNames: ProjectOptions['pageName'][] = hermesUrl ? ['hermes'] : ['app', 'standin'];

export default defineConfig<object, ProjectOptions>({
  projects: (['firefox', 'webkit'] as const).flatMap((engine) =>
    pageNames.map((pageName) => ({
      name: `${engine}-${pageName}`,
      grepInvert: new RegExp(`@not-${engine}|${pageName === 'standin' ? '@not-standin' : '@standin-only'}`),
      use: { engine, pageName },
    })),
  ),
  outputDir: `${outputDir}-browsers`,
  globalSetup: './global-setup.ts',
  webServer: { command: `"${turnkeepBinary}" --listen ${address} ${backendFlag}`, url: `http://${address}` },
  reporter: 'list',
  forbidOnly: Boolean(process.env.CI),
  workers: 1,
  timeout: 120_000,
  expect: { timeout: 20_000 },
  use: { baseURL: `http://${address}` },
});
