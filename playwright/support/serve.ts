// Runs the scripted server without Playwright's runner. docs/testing.md has the command.
import { listen } from './listen.ts';
import { createScriptedServer } from './scripted-server.ts';
import { gatewayPort } from './settings.ts';

console.log(`http://127.0.0.1:${await listen(createScriptedServer(), gatewayPort)}`);
