// An AI SDK route, with a mock model that repeats the prompt. It needs no API key.
import { json } from 'node:stream/consumers';
import { convertToModelMessages, simulateReadableStream, streamText, UI_MESSAGE_STREAM_HEADERS } from 'ai';
import { MockLanguageModelV3 } from 'ai/test';

const model = new MockLanguageModelV3({
  async doStream({ prompt }) {
    const words = `You said: ${prompt
      .at(-1)
      .content.map((part) => part.text ?? '')
      .join('')}`.split(/(?= )/);
    const chunks = [
      { type: 'text-start', id: 'text' },
      ...words.map((delta) => ({ type: 'text-delta', id: 'text', delta })),
      { type: 'text-end', id: 'text' },
      { type: 'finish', finishReason: { unified: 'stop' }, usage: { inputTokens: {}, outputTokens: {} } },
    ];
    return { stream: simulateReadableStream({ chunks, chunkDelayInMs: 200 }) };
  },
});

/** An unread copy of each chat's last response. A real server keeps it in Redis, with `resumable-stream`. */
const streamsByChatId = new Map();

async function answerPrompt(request, response) {
  const { id, messages } = await json(request);
  streamText({ model, messages: await convertToModelMessages(messages) }).pipeUIMessageStreamToResponse(
    response,
    {
      consumeSseStream: ({ stream }) => streamsByChatId.set(id, stream),
    },
  );
}

async function replayAnswer(id, response) {
  if (!streamsByChatId.has(id)) return response.writeHead(204).end();
  const [copy, replay] = streamsByChatId.get(id).tee();
  streamsByChatId.set(id, copy);
  response.writeHead(200, UI_MESSAGE_STREAM_HEADERS);
  for await (const frame of replay) response.write(frame);
  return response.end();
}

export function handleRequest(request, response, next) {
  const resumedId = /^\/api\/chat\/([\w-]+)\/stream$/.exec(request.url)?.[1];
  if (resumedId) replayAnswer(resumedId, response).catch(next);
  else if (request.url === '/api/chat') answerPrompt(request, response).catch(next);
  else next();
}
