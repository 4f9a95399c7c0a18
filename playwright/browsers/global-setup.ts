import { listen } from '../support/listen.ts';
import { createScriptedServer } from '../support/scripted-server.ts';
import { gatewayPort } from '../support/settings.ts';

/** Every project here needs the scripted server, the stand-in page included. */
export default async function startScriptedServer(): Promise<() => void> {
  const server = createScriptedServer();
  await listen(server, gatewayPort);
  return () => server.close().closeAllConnections();
}
