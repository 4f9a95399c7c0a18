// A TCP relay with a fixed round trip and bandwidth. Unlike Chromium's own throttling, it also applies to
// service workers, WebSockets and the opening of a connection.
import { connect, createServer } from 'node:net';
import { setTimeout as sleep } from 'node:timers/promises';

const ROUND_TRIP_MS = 100;
const BYTES_PER_MS = 10e6 / 8 / 1000;
/** Connections take turns in units of this size, so that a short response can overtake a long one. */
const PACKET_BYTES = 8192;

/** `direction.freeAtMs` is when that direction of the link has sent all that it has taken. */
async function relayPackets(source, target, direction) {
  let delivery = Promise.resolve();
  try {
    for await (const chunk of source.iterator({ destroyOnReturn: false })) {
      for (let start = 0; start < chunk.length; start += PACKET_BYTES) {
        const packet = chunk.subarray(start, start + PACKET_BYTES);
        const nowMs = performance.now();
        direction.freeAtMs = Math.max(direction.freeAtMs, nowMs) + packet.length / BYTES_PER_MS;
        const queuedMs = direction.freeAtMs - nowMs;
        delivery = Promise.all([delivery, sleep(queuedMs + ROUND_TRIP_MS / 2)]).then(() =>
          target.write(packet),
        );
        // The next packet is taken early, because a late timer would leave the link idle.
        const waitMs = queuedMs - (2 * PACKET_BYTES) / BYTES_PER_MS;
        if (waitMs > 0) await sleep(waitMs);
      }
    }
  } catch {
    // A reset ends the connection as a close does.
  }
  await delivery;
}

/** Returns a server that relays to `url` over 100 ms and 10 Mbit/s, shared by all its connections. */
export function createThrottledRelay(url) {
  const [upload, download] = [{ freeAtMs: 0 }, { freeAtMs: 0 }];
  return createServer({ noDelay: true }, async (client) => {
    client.on('error', () => {});
    await sleep(ROUND_TRIP_MS);
    const server = connect({ host: '127.0.0.1', port: Number(new URL(url).port), noDelay: true });
    server.on('error', () => {});
    await Promise.race([relayPackets(client, server, upload), relayPackets(server, client, download)]);
    for (const end of [client, server]) end.destroySoon();
  });
}
