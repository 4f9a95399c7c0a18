// Behind a front server that passes WebSockets, and behind one that does not.
import { spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { mkdirSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:net';
import { listen } from '../support/listen.ts';
import { alphaRows, test as base, expect, MODES } from './fixtures.ts';

const UPGRADE_DIRECTIVES =
  'proxy_set_header Upgrade $http_upgrade; proxy_set_header Connection $http_connection;';

const test = base.extend<{ startNginx: (directives: string) => Promise<string> }>({
  startNginx: async ({ proxyProcess, request }, use, testInfo) => {
    test.skip(!!spawnSync('nginx', ['-v']).error, 'nginx is not on PATH');
    const cleanups: (() => unknown)[] = [];
    await use(async (directives) => {
      const portProbe = createServer();
      const port = await listen(portProbe);
      await once(portProbe.close(), 'close');
      const directory = testInfo.outputPath('nginx');
      const temporaryPaths = ['client_body', 'proxy', 'fastcgi', 'uwsgi', 'scgi'].map(
        (name) => `${name}_temp_path ${name};`,
      );
      mkdirSync(directory, { recursive: true });
      writeFileSync(
        `${directory}/nginx.conf`,
        `daemon off; master_process off; pid pid; events {}
        http { access_log off; ${temporaryPaths.join(' ')}
          server { listen 127.0.0.1:${port}; proxy_http_version 1.1; proxy_buffering off;
            location / { proxy_pass ${proxyProcess.url}; proxy_set_header Host $http_host; ${directives} } } }`,
      );
      const nginx = spawn('nginx', ['-p', directory, '-c', 'nginx.conf', '-e', 'error.log']);
      cleanups.push(() => nginx.kill('SIGKILL'));
      const url = `http://127.0.0.1:${port}`;
      await expect(() => request.get(`${url}/api/auth/status`, { failOnStatusCode: true })).toPass();
      return url;
    });
    for (const cleanup of cleanups) cleanup();
  },
});

for (const [mode, directives] of [
  ['socket', UPGRADE_DIRECTIVES],
  ['http', ''],
] as const) {
  test(`behind nginx in ${mode} mode a lost send, a cut answer and an undo all work`, async ({
    addDevice,
    startNginx,
    alpha,
  }) => {
    const device = await addDevice(await startNginx(directives));
    const { chat, turns } = await device.openWindow(alpha, MODES[mode]);
    const cutMarkers = new Set(['POST /api/chat/start', 'Turnkeep-Key-Status', '"two']);
    device.link.chooseFault = (chunk) => ({
      type: cutMarkers.delete([...cutMarkers].find((marker) => chunk.includes(marker)) ?? '')
        ? 'cut'
        : 'forward',
    });
    const run = await turns.start(alpha, 'Count', 'one');
    await turns.stream(run, 'two');
    await turns.finish(run, 'three');
    expect(cutMarkers.size).toBe(0);
    await expect(chat.rows).toHaveText([...alphaRows, 'Count', 'one two three']);
    await chat.undo();
    await expect(chat.rows).toHaveText(alphaRows);
    await turns.expectOnly(alpha, ['Count']);
  });
}
