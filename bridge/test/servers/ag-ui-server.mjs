// An AG-UI endpoint that validates its input and events with `@ag-ui/core`, and encodes with `@ag-ui/encoder`.
import { randomUUID } from 'node:crypto';
import { PassThrough } from 'node:stream';
import { EventSchemas, RunAgentInputSchema } from '@ag-ui/core/schemas';
import { EventEncoder } from '@ag-ui/encoder';
import { startServer } from './server.mjs';

const encoder = new EventEncoder();

export const encodeAgUiEvent = (event) => encoder.encode(EventSchemas.parse(event));

/** Returns the result of each call that an interrupt has held. As a model provider does, it refuses an open call. */
function resolveInterrupts({ messages, resume = [] }) {
  const results = [];
  for (const call of messages.flatMap(({ toolCalls }) => toolCalls ?? [])) {
    if (messages.some(({ toolCallId }) => toolCallId === call.id)) continue;
    const entry = resume.find(({ interruptId }) => interruptId === `interrupt-${call.id}`);
    if (!entry) throw new Error(`Tool call ${call.id} has no result`);
    const content = entry.payload?.approved ? `wrote ${JSON.parse(call.function.arguments).path}` : 'denied';
    results.push({ id: randomUUID(), role: 'tool', toolCallId: call.id, content });
  }
  return results;
}

function startRun(body, { addRound, transcripts, signal }) {
  const input = RunAgentInputSchema.parse(body);
  const { threadId, runId } = input;
  const results = resolveInterrupts(input);
  const messages = [...input.messages];
  const answer = { id: randomUUID(), role: 'assistant' };
  const frames = new PassThrough();
  const sendEvent = (event) => frames.writableEnded || frames.write(encodeAgUiEvent(event));
  function endText() {
    if (answer.content !== undefined) sendEvent({ type: 'TEXT_MESSAGE_END', messageId: answer.id });
  }
  function finishRun(outcome) {
    if (!frames.writableEnded) transcripts.set(threadId, [...messages, answer]);
    sendEvent({ type: 'RUN_FINISHED', threadId, runId, outcome });
    frames.end();
  }
  function callTool(name, args) {
    const toolCallId = randomUUID();
    const delta = JSON.stringify(args);
    answer.toolCalls = [
      ...(answer.toolCalls ?? []),
      { id: toolCallId, type: 'function', function: { name, arguments: delta } },
    ];
    sendEvent({ type: 'TOOL_CALL_START', toolCallId, toolCallName: name, parentMessageId: answer.id });
    sendEvent({ type: 'TOOL_CALL_ARGS', toolCallId, delta });
    sendEvent({ type: 'TOOL_CALL_END', toolCallId });
    return toolCallId;
  }

  signal.addEventListener('abort', () => frames.end());
  sendEvent({ type: 'RUN_STARTED', threadId, runId });
  for (const { id, toolCallId, content } of results.toReversed()) {
    const issuerIndex = messages.findIndex(({ toolCalls }) =>
      toolCalls?.some((call) => call.id === toolCallId),
    );
    messages.splice(issuerIndex + 1, 0, { id, role: 'tool', toolCallId, content });
  }
  for (const { id, toolCallId, content } of results)
    sendEvent({ type: 'TOOL_CALL_RESULT', messageId: id, toolCallId, content });
  transcripts.set(threadId, messages);
  const { content } = messages.findLast(({ role }) => role === 'user');
  const parts = Array.isArray(content) ? content : [{ text: content }];
  addRound({
    signal,
    sendEvent,
    prompt: parts.map((part) => part.text ?? '').join(''),
    fileNames: parts.flatMap((part) => part.metadata?.filename ?? []),
    isContinuation: messages.at(-1).role === 'tool',
    toolResults: messages
      .slice(messages.findLastIndex(({ role }) => role !== 'tool') + 1)
      .map((result) => result.content),
    streamText(delta) {
      if (answer.content === undefined)
        sendEvent({ type: 'TEXT_MESSAGE_START', messageId: answer.id, role: 'assistant' });
      answer.content = (answer.content ?? '') + delta;
      sendEvent({ type: 'TEXT_MESSAGE_CONTENT', messageId: answer.id, delta });
    },
    finish() {
      endText();
      finishRun();
    },
    fail(message) {
      sendEvent({ type: 'RUN_ERROR', message });
      frames.end();
    },
    requestApproval(...paths) {
      endText();
      const interrupts = paths.map((path) => {
        const toolCallId = callTool('write_file', { path });
        return { id: `interrupt-${toolCallId}`, reason: 'tool_call', message: `Write ${path}?`, toolCallId };
      });
      finishRun({ type: 'interrupt', interrupts });
    },
    callClientTool() {
      endText();
      callTool('get_location', {});
      finishRun();
    },
  });
  return { id: threadId, headers: { 'Content-Type': encoder.getContentType() }, frames };
}

export const startAgUiServer = (options) => startServer('/agent', startRun, options);
