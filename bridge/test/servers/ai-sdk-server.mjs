// A chat route made of the AI SDK's own `streamText`, with its mock model.
import { randomUUID } from 'node:crypto';
import { convertToModelMessages, stepCountIs, streamText, tool } from 'ai';
import { MockLanguageModelV3 } from 'ai/test';
import { z } from 'zod';
import { startServer } from './server.mjs';

const USAGE = { inputTokens: { total: 1 }, outputTokens: { total: 1 } };
const TOOLS = {
  write_file: tool({
    inputSchema: z.object({ path: z.string() }),
    needsApproval: true,
    execute: ({ path }) => `wrote ${path}`,
  }),
  get_location: tool({ inputSchema: z.object({}) }),
};

function createRound(modelMessages, signal) {
  let controller;
  let hasText = false;
  let isOver = false;
  const stream = new ReadableStream({
    start(streamController) {
      controller = streamController;
    },
  });
  const sendPart = (part) => isOver || controller.enqueue(part);
  function endRound(reason) {
    if (hasText) sendPart({ type: 'text-end', id: 'text' });
    sendPart({ type: 'finish', finishReason: { unified: reason }, usage: USAGE });
    if (!isOver) controller.close();
    isOver = true;
  }
  function callTools(...calls) {
    for (const [toolName, input] of calls) {
      sendPart({ type: 'tool-call', toolCallId: randomUUID(), toolName, input: JSON.stringify(input) });
    }
    endRound('tool-calls');
  }
  signal.addEventListener('abort', () => {
    if (!isOver) controller.error(signal.reason);
    isOver = true;
  });
  const { content } = modelMessages.findLast(({ role }) => role === 'user');
  const last = modelMessages.at(-1);
  const round = {
    signal,
    prompt: content.map((part) => part.text ?? '').join(''),
    fileNames: content.flatMap((part) => part.filename ?? []),
    isContinuation: last.role === 'tool',
    toolResults: last.role === 'tool' ? last.content.map(({ output }) => output.value ?? 'denied') : [],
    streamText(delta) {
      if (!hasText) sendPart({ type: 'text-start', id: 'text' });
      hasText = true;
      sendPart({ type: 'text-delta', id: 'text', delta });
    },
    finish: () => endRound('stop'),
    fail(message) {
      sendPart({ type: 'error', error: new Error(message) });
      endRound('error');
    },
    requestApproval: (...paths) => callTools(...paths.map((path) => ['write_file', { path }])),
    callClientTool: () => callTools(['get_location', {}]),
  };
  return { round, stream };
}

/** The body has the whole history in `messages`, or only its last `message`. */
async function startRun(
  { id, messages: postedMessages, message, messageId },
  { addRound, transcripts, signal },
) {
  const stored = transcripts.get(id) ?? [];
  const replacedIndex = stored.findIndex((each) => each.id === messageId);
  const kept = replacedIndex < 0 ? stored : stored.slice(0, replacedIndex);
  const messages = postedMessages ?? [...kept.filter((each) => each.id !== message.id), message];
  transcripts.set(id, messages);
  const model = new MockLanguageModelV3({
    async doStream({ prompt }) {
      const { round, stream } = createRound(prompt, signal);
      addRound(round);
      return { stream };
    },
  });
  const response = streamText({
    model,
    messages: await convertToModelMessages(messages),
    tools: TOOLS,
    stopWhen: stepCountIs(5),
    abortSignal: signal,
    onError() {},
  }).toUIMessageStreamResponse({
    originalMessages: messages,
    generateMessageId: randomUUID,
    onError: (error) => error.message,
    onFinish: ({ messages: finished, isAborted }) =>
      isAborted || transcripts.set(id, JSON.parse(JSON.stringify(finished))),
  });
  return { id, headers: Object.fromEntries(response.headers), frames: response.body };
}

export const startAiSdkServer = (options) => startServer('/api/chat', startRun, options);
