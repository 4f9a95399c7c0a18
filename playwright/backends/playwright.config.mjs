// Scenarios on the AI SDK and AG-UI backends, and on `useChat` for comparison. Needs `make package`.
import { defineConfig } from '@playwright/test';
import { chromiumPath, outputDir } from '../support/settings.ts';

const createProject = (client, protocol, isPersistent) => ({
  name: `${client === 'turnkeep' ? protocol : client}-${isPersistent ? 'persistent' : 'stateless'}`,
  testMatch: client === 'turnkeep' ? '*.spec.mjs' : 'comparison.spec.mjs',
  grepInvert: isPersistent ? /@stateless-only/ : /@persistent-only/,
  use: { client, protocol, isPersistent },
});

export default defineConfig({
  projects: [false, true].flatMap((isPersistent) => [
    createProject('turnkeep', 'ai-sdk', isPersistent),
    createProject('turnkeep', 'ag-ui', isPersistent),
    createProject('use-chat', 'ai-sdk', isPersistent),
  ]),
  outputDir: `${outputDir}-backends`,
  reporter: 'list',
  fullyParallel: true,
  forbidOnly: Boolean(process.env.CI),
  workers: 2,
  timeout: 60_000,
  expect: { timeout: 15_000 },
  use: { launchOptions: { executablePath: chromiumPath() } },
});
