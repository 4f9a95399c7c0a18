// An AG-UI endpoint whose agent repeats the prompt. It needs no API key.
import { json } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import { EventType } from '@ag-ui/core';
import { EventEncoder } from '@ag-ui/encoder';

const encoder = new EventEncoder();

async function* runAgent(threadId, runId, prompt) {
  const messageId = crypto.randomUUID();
  yield { type: EventType.RUN_STARTED, threadId, runId };
  yield { type: EventType.TEXT_MESSAGE_START, messageId, role: 'assistant' };
  for (const delta of `You said: ${prompt}`.split(/(?= )/)) {
    await sleep(200);
    yield { type: EventType.TEXT_MESSAGE_CONTENT, messageId, delta };
  }
  yield { type: EventType.TEXT_MESSAGE_END, messageId };
  yield { type: EventType.RUN_FINISHED, threadId, runId };
}

/** An unread copy of each run's events, for a page that reloads. A real server would let them expire. */
const eventsByRunId = new Map();

async function sendEvents(runId, response) {
  if (!eventsByRunId.has(runId)) return response.writeHead(204).end();
  const [copy, events] = eventsByRunId.get(runId).tee();
  eventsByRunId.set(runId, copy);
  response.writeHead(200, { 'Content-Type': encoder.getContentType() });
  for await (const event of events) response.write(encoder.encode(event));
  return response.end();
}

async function startRun(request, response) {
  const { threadId, runId, messages } = await json(request);
  eventsByRunId.set(runId, ReadableStream.from(runAgent(threadId, runId, messages.at(-1).content)));
  await sendEvents(runId, response);
}

export function handleRequest(request, response, next) {
  if (request.url === '/agent') startRun(request, response).catch(next);
  else if (request.url.startsWith('/agent/'))
    sendEvents(request.url.slice('/agent/'.length), response).catch(next);
  else next();
}
