import { request } from '@playwright/test';
import { Agent } from './agent.ts';
import { listen } from './listen.ts';
import { createScriptedServer } from './scripted-server.ts';
import { Server } from './server.ts';
import { backend, gatewayPort, hermesUrl, isRequested } from './settings.ts';
import { plainTurns } from './transcripts.ts';

/**
 * Runs one turn, so that a misconfigured server fails the run at once, and so that the server has imported
 * the agent before any test's timeout applies.
 */
async function verifyBackend(baseURL: string): Promise<void> {
  const http = await request.newContext({ baseURL });
  const server = new Server(http);
  const conversation = await server.seed('Setup', plainTurns('Setup', 1));
  try {
    await server.post('chat/start', { session_id: conversation.id, message: 'Ready?' });
    const run = await new Agent(http).nextRun(conversation).catch(() => {
      throw new Error(`${baseURL} sent no prompt to GATEWAY_PORT ${gatewayPort}. See docs/testing.md.`);
    });
    const actual = (await run.getModelRequests()).length > 0 ? 'agent' : 'gateway';
    await run.finish('Ready');
    await server.waitUntilIdle(conversation);
    if (actual !== backend)
      throw new Error(`HERMES_BACKEND is "${backend}", but ${baseURL} uses "${actual}"`);
  } finally {
    await server.delete(conversation.id);
    await http.dispose();
  }
}

/** Runs one scripted server for all workers, because the chat server is configured with one address. */
export default async function startScriptedServer(): Promise<() => void> {
  const server = createScriptedServer();
  if (['app', 'contract', 'link', 'stock', 'turnkeep'].some(isRequested)) await listen(server, gatewayPort);
  if (hermesUrl) await verifyBackend(hermesUrl);
  return () => {
    server.closeAllConnections();
    server.close();
  };
}
