// A stateless route that repeats the prompt. With a real model it returns `streamText(…).toUIMessageStreamResponse()`.
import { setTimeout as sleep } from 'node:timers/promises';
import { createUIMessageStream, createUIMessageStreamResponse } from 'ai';

export async function POST(request) {
  const { messages } = await request.json();
  const prompt = messages
    .at(-1)
    .parts.map((part) => part.text ?? '')
    .join('');
  async function writeAnswer({ writer }) {
    writer.write({ type: 'text-start', id: 'text' });
    for (const delta of `You said: ${prompt}`.split(/(?= )/)) {
      await sleep(200);
      writer.write({ type: 'text-delta', id: 'text', delta });
    }
    writer.write({ type: 'text-end', id: 'text' });
  }
  return createUIMessageStreamResponse({ stream: createUIMessageStream({ execute: writeAnswer }) });
}
