// What the AI SDK and AG-UI test servers share: HTTP on loopback, a history endpoint, resumable streams, and a
// model that the test scripts.
import { once } from 'node:events';
import { createServer } from 'node:http';
import { json } from 'node:stream/consumers';

const CORS_HEADERS = { 'Access-Control-Allow-Origin': '*', 'Access-Control-Allow-Headers': '*' };

/** Answers "You said: …". A prompt with "approve" first asks for an approval. */
function answerRound(round) {
  if (!round.isContinuation && round.prompt.includes('approve')) return round.requestApproval('a.txt');
  for (const word of `You said: ${round.prompt}`.split(/(?<= )/)) round.streamText(word);
  round.finish();
}

/** Sends each frame to every response that has been added, from the first frame on. */
function createBroadcast(headers) {
  const [frames, responses] = [[], []];
  return {
    addResponse(response) {
      response.writeHead(200, headers).flushHeaders();
      for (const frame of frames) response.write(frame);
      responses.push(response);
    },
    writeFrame(frame) {
      frames.push(frame);
      for (const response of responses) response.write(frame);
    },
    end() {
      for (const response of responses) response.end();
    },
  };
}

/**
 * `startRun(body, context)` returns `{ id, headers, frames }`, where `frames` is async iterable. With `isScripted`,
 * each call of the model waits in `takeRound`. With `isResumable`, a run outlives its connection. `files` maps paths
 * to `{ type, body }`.
 */
export async function startServer(
  path,
  startRun,
  { port = 0, isScripted, isResumable, pageSize, files = {} } = {},
) {
  const [rounds, roundTakers, requests, refusals] = [[], [], [], []];
  const [transcripts, activeRuns, streams] = [new Map(), new Map(), new Set()];

  function addRound(round) {
    if (!isScripted) answerRound(round);
    else if (roundTakers.length) roundTakers.shift()(round);
    else rounds.push(round);
  }

  async function handleRun(request, response) {
    const body = await json(request);
    requests.push({ body, headers: request.headers });
    const refusal = refusals.shift();
    if (refusal) return refusal(response);
    const controller = new AbortController();
    if (!isResumable) response.on('close', () => controller.abort());
    const { id, headers, frames } = await startRun(body, {
      addRound,
      transcripts,
      signal: controller.signal,
    });
    const run = { ...createBroadcast(headers), controller };
    activeRuns.set(id, run);
    run.addResponse(response);
    for await (const frame of frames) run.writeFrame(frame);
    if (activeRuns.get(id) === run) activeRuns.delete(id);
    run.end();
  }

  /** A cursor is the id of the message after its page. */
  function readHistory(id, cursor) {
    const messages = transcripts.get(id) ?? [];
    if (!pageSize) return messages;
    const endIndex = cursor ? messages.findIndex((message) => message.id === cursor) : messages.length;
    const startIndex = Math.max(endIndex - pageSize, 0);
    return {
      messages: messages.slice(startIndex, endIndex),
      cursor: startIndex ? messages[startIndex].id : null,
    };
  }

  async function handleRequest(request, response) {
    const { pathname, searchParams } = new URL(request.url, 'http://127.0.0.1');
    for (const header of Object.entries(CORS_HEADERS)) response.setHeader(...header);
    const file = files[pathname];
    if (request.method === 'OPTIONS') return response.end();
    if (file) return response.writeHead(200, { 'Content-Type': file.type }).end(file.body);
    if (!pathname.startsWith(path)) return response.writeHead(404).end();
    const [, id, action] = pathname.slice(path.length).split('/').map(decodeURIComponent);
    if (action === 'history')
      return response.end(JSON.stringify(readHistory(id, searchParams.get('cursor'))));
    if (action === 'stop') return response.end(activeRuns.get(id)?.controller.abort());
    streams.add(response);
    response.on('close', () => streams.delete(response));
    if (!id) return handleRun(request, response);
    return activeRuns.has(id) ? activeRuns.get(id).addResponse(response) : response.writeHead(204).end();
  }

  const server = createServer((request, response) =>
    handleRequest(request, response).catch((error) => {
      if (response.headersSent) response.destroy();
      else response.writeHead(500).end(error.message);
    }),
  ).listen(port, '127.0.0.1');
  await once(server, 'listening');
  const url = `http://127.0.0.1:${server.address().port}`;
  return {
    url,
    endpoint: url + path,
    requests,
    transcripts,
    activeRuns,
    takeRound: () => rounds.shift() ?? new Promise((resolve) => roundTakers.push(resolve)),
    /** `respond(response)` answers the next run's request in place of the server. */
    interceptNextRun: (respond) => refusals.push(respond),
    dropConnections() {
      for (const response of streams) response.destroy();
    },
    close() {
      for (const run of activeRuns.values()) run.controller.abort();
      server.close().closeAllConnections();
    },
  };
}
