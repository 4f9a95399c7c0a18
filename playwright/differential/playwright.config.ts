import { defineConfig } from '@playwright/test';
import scenarioConfig from '../playwright.config.ts';
import { hermesUrl } from '../support/settings.ts';

if (!hermesUrl) throw new Error('HERMES_URL is not set; the differential test needs a running Hermes WebUI');

const { use, webServer, outputDir } = scenarioConfig;
// The page links to a CDN. No request may leave the two servers under test.
const resolverRules = `MAP * ~NOTFOUND, EXCLUDE 127.0.0.1, EXCLUDE ${new URL(hermesUrl).hostname}`;

export default defineConfig({
  globalSetup: '../support/global-setup.ts',
  webServer,
  outputDir,
  reporter: 'list',
  // Seeds change the server's settings, so a server plays one seed at a time.
  workers: 1,
  timeout: 0,
  use: {
    ...use,
    screenshot: 'off',
    deviceScaleFactor: 0.5,
    actionTimeout: 10_000,

    launchOptions: { ...use?.launchOptions, args: [`--host-resolver-rules=${resolverRules}`] },
  },
});
