import { test as base } from '@playwright/test';
import { Agent } from './agent.ts';
import type { Options } from './options.ts';
import { Server } from './server.ts';
import { backend, connectionMode } from './settings.ts';

interface Backend {
  agent: Agent;
  server: Server;
  failurePolicy: undefined;
}

/** Tests that need the server and the scripted agent, but no browser. */
export const test = base.extend<Options & Backend>({
  host: ['app', { option: true }],
  backend: [backend, { option: true }],
  connectionMode: [connectionMode, { option: true }],
  hasTurnkeep: [false, { option: true }],
  requestTimeoutMs: [15_000, { option: true }],
  allowsFailure: [false, { option: true }],

  failurePolicy: [
    async ({ allowsFailure }, use, testInfo) => {
      await use(undefined);
      testInfo.fail(allowsFailure && testInfo.status === 'failed');
    },
    { auto: true },
  ],

  agent: async ({ request, requestTimeoutMs }, use) => {
    const agent = new Agent(request, requestTimeoutMs);
    await use(agent);
    await agent.dispose();
  },

  server: async ({ request, agent }, use) => {
    const server = new Server(request);
    await use(server);
    for (const id of server.owned) {
      // A turn that waits for an approval or an answer has no model request to end.
      if (backend === 'agent') await server.cancelTurn(id);
      await agent.cancelRuns({ id });
      await server.delete(id);
    }
  },
});

export { expect } from '@playwright/test';
