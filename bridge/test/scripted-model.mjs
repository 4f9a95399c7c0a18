// An OpenAI-compatible model server. A request with tools is one round of a turn, and the test writes its reply.
import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { createServer } from 'node:http';
import { json } from 'node:stream/consumers';

export const SUMMARY_TEXT = 'Summary of the earlier turns.';
const KEEP_ALIVE_INTERVAL_MS = 100;

function createRound({ messages }, response) {
  const writeChunk = (delta, finishReason = null, usage = undefined) => {
    if (!response.headersSent) response.writeHead(200, { 'Content-Type': 'text/event-stream' });
    const choices = [{ index: 0, delta, finish_reason: finishReason }];
    response.write(
      `data: ${JSON.stringify({ id: 'completion', model: 'scripted-model', choices, usage })}\n\n`,
    );
  };
  const endRound = (finishReason, promptTokenCount = 100) => {
    writeChunk({}, finishReason, { prompt_tokens: promptTokenCount, completion_tokens: 1 });
    response.end('data: [DONE]\n\n');
  };
  // Hermes Agent notices a stop only when a chunk arrives.
  const timer = setInterval(() => {
    if (response.headersSent && !response.writableEnded) writeChunk({});
  }, KEEP_ALIVE_INTERVAL_MS);
  response.on('close', () => clearInterval(timer));
  return {
    messages: messages.filter(({ role }) => role !== 'system'),
    isAborted: () => response.closed && !response.writableEnded,
    streamText: (content) => writeChunk({ content }),
    streamReasoning: (text) => writeChunk({ reasoning_content: text }),
    callTool(name, args, promptTokenCount) {
      const call = { name, arguments: JSON.stringify(args) };
      writeChunk({
        tool_calls: [{ index: 0, id: `call_${randomUUID()}`, type: 'function', function: call }],
      });
      endRound('tool_calls', promptTokenCount);
    },
    finishAnswer(content) {
      writeChunk({ content });
      endRound('stop');
    },
    /** Status 400 is not retried. */
    refuseRequest: (message) => response.writeHead(400).end(JSON.stringify({ error: { message } })),
  };
}

/** `rounds` collects the rounds that the test has not taken yet. */
export async function startScriptedModel(port = 0) {
  const rounds = [];
  const server = createServer(async (request, response) => {
    if (!request.url.endsWith('/chat/completions')) return response.writeHead(404).end('{}');
    const body = await json(request);
    if (body.tools?.length) return rounds.push(createRound(body, response));
    if (body.stream) return createRound(body, response).finishAnswer(SUMMARY_TEXT);
    const choices = [
      { index: 0, finish_reason: 'stop', message: { role: 'assistant', content: SUMMARY_TEXT } },
    ];
    return response.writeHead(200, { 'Content-Type': 'application/json' }).end(JSON.stringify({ choices }));
  }).listen(port, '127.0.0.1');
  await once(server, 'listening');
  return {
    url: `http://127.0.0.1:${server.address().port}/v1`,
    rounds,
    close: () => server.close().closeAllConnections(),
  };
}
