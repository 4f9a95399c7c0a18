import { defineConfig, type PlaywrightTestConfig } from '@playwright/test';
import type { Options } from './support/options.ts';
import {
  backend,
  chromiumPath,
  gatewayUrl,
  hermesUrl,
  isRequested,
  isStockSummaryOnly,
  outputDir,
  turnkeepBinary,
  turnkeepPort,
} from './support/settings.ts';

const address = `127.0.0.1:${await turnkeepPort()}`;
const turnkeepUrl = `http://${address}`;

// Hermes WebUI loads scripts from a CDN, which no test needs. Only the servers under test are resolved.
const allowedHosts = ['127.0.0.1', 'localhost', ...(hermesUrl ? [new URL(hermesUrl).hostname] : [])];
const resolverRules = ['MAP * ~NOTFOUND', ...allowedHosts.map((host) => `EXCLUDE ${host}`)].join(', ');

type Project = NonNullable<PlaywrightTestConfig<Options>['projects']>[number];

function createHermesProjects(url: string): Project[] {
  const grepInvert = backend === 'agent' ? /@app-only|@gateway-only/ : /@app-only|@agent-only|@in-process/;
  const isSummaryOnly = isStockSummaryOnly();
  const scenarios = { testDir: 'scenarios', grepInvert };
  return [
    {
      ...scenarios,
      name: 'stock',
      // Many scenarios fail here by design, so their timeouts are short.
      expect: { timeout: 4_000 },
      use: {
        baseURL: url,
        host: 'hermes',
        actionTimeout: 6_000,
        requestTimeoutMs: 5_000,
        allowsFailure: isSummaryOnly,
        screenshot: isSummaryOnly ? 'off' : 'only-on-failure',
      },
    },
    { ...scenarios, name: 'turnkeep', use: { baseURL: turnkeepUrl, host: 'hermes', hasTurnkeep: true } },
    { name: 'contract', testDir: 'contract', grepInvert, use: { baseURL: url, host: 'hermes' } },
    { name: 'link', testDir: 'link', grepInvert, use: { baseURL: url, host: 'hermes' } },
  ];
}

const appProjects: Project[] = [
  {
    name: 'app',
    testMatch: /playwright[\\/](scenarios|app)[\\/][^\\/]+\.spec\.ts$/,
    grepInvert: /@hermes-only|@agent-only/,
    use: { baseURL: turnkeepUrl, host: 'app', hasTurnkeep: true },
  },
  {
    name: 'contract',
    testDir: 'contract',
    grepInvert: /@hermes-only|@agent-only/,
    use: { baseURL: turnkeepUrl, host: 'app' },
  },
  { name: 'link', testDir: 'link', grepInvert: /@hermes-only/, use: { baseURL: turnkeepUrl, host: 'app' } },
  { name: 'standin', testDir: 'standin' },
];

const needsBinary = hermesUrl ? isRequested('turnkeep') : ['app', 'contract', 'link'].some(isRequested);
const backendFlag = hermesUrl ? `--upstream ${hermesUrl}` : `--gateway ${gatewayUrl}`;

export default defineConfig<Options>({
  projects: hermesUrl ? createHermesProjects(hermesUrl) : appProjects,
  outputDir,
  globalSetup: './support/global-setup.ts',
  webServer: needsBinary
    ? { command: `"${turnkeepBinary}" --listen ${address} ${backendFlag}`, url: turnkeepUrl }
    : [],
  reporter: hermesUrl ? [['list'], ['./support/columns-reporter.ts']] : [['list']],
  fullyParallel: true,
  forbidOnly: Boolean(process.env.CI),
  // A restart of the server would break a parallel test.
  workers: process.env.HERMES_RESTART_COMMAND ? 1 : 2,
  retries: 0,
  timeout: 90_000,
  expect: { timeout: 10_000 },
  use: {
    actionTimeout: 15_000,
    viewport: { width: 1280, height: 900 },
    reducedMotion: 'reduce',
    // A request that passes through a service worker cannot be held.
    serviceWorkers: 'block',
    screenshot: 'only-on-failure',
    launchOptions: { executablePath: chromiumPath(), args: [`--host-resolver-rules=${resolverRules}`] },
  },
});
