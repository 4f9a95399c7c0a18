// The command's demo backend, with a gateway that the test scripts.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { json } from 'node:stream/consumers';
import { waitUntil } from '../helpers.mjs';

const COMMAND_PATH = join(import.meta.dirname, '../../../bin/turnkeep');

export async function startDemoServer() {
  const [runs, untakenTurns] = [[], []];
  const gateway = createServer(async (request, response) => {
    const [, , , runId, action] = request.url.split('/');
    const run = runs[runId];
    if (!runId) return response.end(JSON.stringify({ run_id: `${runs.push(await json(request)) - 1}` }));
    if (action === 'stop') {
      run.endRun({ event: 'run.cancelled' });
      return response.end('{}');
    }
    const writeFrame = (frame) => response.write(`data: ${JSON.stringify(frame)}\n\n`);
    run.endRun = (frame) => {
      writeFrame(frame);
      response.end('data: [DONE]\n\n');
    };
    response.writeHead(200, { 'Content-Type': 'text/event-stream' }).flushHeaders();
    untakenTurns.push({
      prompt: run.input,
      streamText: (delta) => writeFrame({ event: 'message.delta', delta }),
      finish: () => run.endRun({ event: 'run.completed' }),
      fail: (error) => run.endRun({ event: 'run.failed', error }),
    });
  }).listen(0, '127.0.0.1');
  await once(gateway, 'listening');
  const command = spawn(COMMAND_PATH, [
    '--listen',
    '127.0.0.1:0',
    '--gateway',
    `http://127.0.0.1:${gateway.address().port}`,
  ]);
  const [output] = await Promise.race([once(command.stdout, 'data'), once(command.stderr, 'data')]);
  return {
    url: /http:\/\/127\.0\.0\.1:\d+/.exec(output)[0],
    async takeTurn() {
      await waitUntil(() => untakenTurns.length);
      return untakenTurns.shift();
    },
    close() {
      command.kill();
      gateway.close().closeAllConnections();
    },
  };
}
