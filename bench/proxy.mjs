// The cost of the proxy, against a server that responds immediately.
import { execFileSync } from 'node:child_process';
import { once } from 'node:events';
import { createServer, get } from 'node:http';
import { text } from 'node:stream/consumers';
import { assertSameResult, getMedian } from './measure.mjs';
import { startServer, startTurnkeep } from './processes.mjs';
import { formatBytes } from './report.mjs';

const EVENT = 'data: {"text":"word"}\n\n';

async function measureAddedLatency(sides) {
  const times = sides.map(() => []);
  for (let round = 0; round < 2000; round++) {
    for (const [i, side] of sides.entries()) {
      const start = performance.now();
      await side();
      times[i].push(performance.now() - start);
    }
  }
  const [proxied, direct] = times.map(getMedian);
  return proxied - direct;
}

export async function measureProxy() {
  let writer;
  const upstream = createServer((request, response) => {
    if (request.url !== '/api/chat/stream') return response.end('{}');
    writer = response.writeHead(200, { 'content-type': 'text/event-stream' });
    writer.flushHeaders();
  });
  const direct = await startServer(upstream);
  const urls = [await startTurnkeep('--upstream', direct), direct];
  const sendRequest = (url) => new Promise((resolve, reject) => get(url, resolve).on('error', reject));
  const requests = urls.map(
    (url) => async () =>
      assertSameResult(await text(await sendRequest(`${url}/api/sessions`)), '{}', 'the reply'),
  );
  const events = [];
  for (const url of urls) {
    const [reader, streamWriter] = [await sendRequest(`${url}/api/chat/stream`), writer];
    reader.on('error', () => {});
    events.push(async () => {
      streamWriter.write(EVENT);
      assertSameResult(`${await once(reader, 'data')}`, EVENT, 'the event');
    });
  }
  return [
    { work: 'The proxy adds to a request', turnkeep: await measureAddedLatency(requests), limit: 1 },
    { work: 'The proxy adds to an event', turnkeep: await measureAddedLatency(events), limit: 1 },
  ];
}

export function measureSocketLoad() {
  const figures = JSON.parse(execFileSync('go', ['run', './bench/socketload']));
  const load = '200 sockets with 1,000 streams';
  return [
    { work: `${load}: added to an event`, turnkeep: figures.addedMs, limit: 1 },
    { work: `${load}: peak memory`, turnkeep: figures.peakBytes, limit: 150e6, unit: formatBytes },
    { work: `${load}: goroutines left afterwards`, turnkeep: figures.leftGoroutines, unit: String },
    { work: `${load}: descriptors left afterwards`, turnkeep: figures.leftDescriptors, unit: String },
  ];
}
