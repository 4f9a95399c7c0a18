// A token from response bytes to view, against each protocol's own client, in Node. Each token is one network read,
// and a subscriber reads the answer after it. The clock runs from the first token's bytes until the last one shows.
import { HttpAgent } from '@ag-ui/client';
import { Chat } from '@ai-sdk/react';
import { DefaultChatTransport } from 'ai';
import { agUiBackend, agUiFormat } from '../dist/ag-ui.js';
import { aiSdkBackend, uiMessageFormat } from '../dist/ai-sdk.js';
import { connect } from '../dist/backend.js';
import { createTokens, createTranscript } from './inputs.mjs';
import { assertSameResult, measureMedians, waitForNextTask } from './measure.mjs';

/** Rows and tokens. At 10,000 rows a peer takes milliseconds for each token. */
const SIZES = [
  [10, 2000],
  [10_000, 300],
];
const TARGET_RATIO = 5;
const ENDPOINT_URL = 'http://127.0.0.1/chat';

const encodeEvent = (event) => new TextEncoder().encode(`data: ${JSON.stringify(event)}\n\n`);

const PROTOCOLS = [
  {
    peerName: 'AI SDK',
    format: uiMessageFormat,
    createBackend: aiSdkBackend,
    createMessage: ({ role, content }, index) => ({
      id: `m${index}`,
      role,
      parts: [{ type: 'text', text: content }],
    }),
    openingEvents: [
      { type: 'start', messageId: 'answer' },
      { type: 'text-start', id: 'text' },
    ],
    createTokenEvent: (delta) => ({ type: 'text-delta', id: 'text', delta }),
    closingEvents: [{ type: 'text-end', id: 'text' }, { type: 'finish' }],
    runPeer(messages, fetch, onText) {
      const chat = new Chat({ messages, transport: new DefaultChatTransport({ fetch }) });
      chat['~registerMessagesCallback'](() => onText(chat.messages.at(-1).parts[0]?.text));
      return chat.sendMessage({ text: 'Go on' });
    },
  },
  {
    peerName: '@ag-ui/client',
    format: agUiFormat,
    createBackend: agUiBackend,
    createMessage: ({ role, content }, index) => ({ id: `m${index}`, role, content }),
    openingEvents: [
      { type: 'RUN_STARTED', threadId: 'a', runId: 'r' },
      { type: 'TEXT_MESSAGE_START', messageId: 'answer', role: 'assistant' },
    ],
    createTokenEvent: (delta) => ({ type: 'TEXT_MESSAGE_CONTENT', messageId: 'answer', delta }),
    closingEvents: [
      { type: 'TEXT_MESSAGE_END', messageId: 'answer' },
      { type: 'RUN_FINISHED', threadId: 'a', runId: 'r' },
    ],
    runPeer(initialMessages, fetch, onText) {
      const agent = new HttpAgent({
        url: ENDPOINT_URL,
        initialMessages,
        fetch,
        fetchHonorsManualRedirect: true,
      });
      agent.addMessage({ id: 'prompt', role: 'user', content: 'Go on' });
      return agent.runAgent({}, { onMessagesChanged: ({ messages }) => onText(messages.at(-1).content) });
    },
  },
];

/** `runTurn(fetch, onText)` resolves when the turn has ended. A token's bytes arrive once the one before it shows. */
async function measureToken(protocol, { texts, frames }, runTurn) {
  let controller;
  const body = new ReadableStream({
    start(streamController) {
      controller = streamController;
      for (const event of [...protocol.openingEvents, protocol.createTokenEvent('>')])
        controller.enqueue(encodeEvent(event));
    },
  });
  let [sentCount, expectedLength, startTime, duration, shownText] = [0, 1];
  function sendToken() {
    expectedLength += texts[sentCount].length;
    controller.enqueue(frames[sentCount++]);
  }
  function onText(text) {
    if (text?.length !== expectedLength || duration) return;
    shownText = text;
    if (sentCount === frames.length) {
      duration = performance.now() - startTime;
      for (const event of protocol.closingEvents) controller.enqueue(encodeEvent(event));
      controller.close();
    } else if (sentCount) sendToken();
    else {
      // The work that the request has left pending is not a token's.
      startTime ??= setTimeout(() => {
        startTime = performance.now();
        sendToken();
      }, 20);
    }
  }
  await runTurn(async () => new Response(body, { headers: { 'Content-Type': 'text/event-stream' } }), onText);
  assertSameResult(shownText, `>${texts.join('')}`, 'the answer');
  return duration / texts.length;
}

async function runTurnkeep(core, protocol, messages, fetch, onText) {
  connect(
    core,
    protocol.createBackend(core, { url: ENDPOINT_URL, fetch, loadHistory: async () => messages }),
  );
  const chat = core.open(crypto.randomUUID());
  chat.load('start');
  while (!chat.view.history.complete) await waitForNextTask();
  assertSameResult(chat.view.rows.length, messages.length, 'the row count');
  chat.hold({ text: 'Go on', files: [] }).submit();
  await new Promise((resolve) => chat.subscribe((view) => (view.busy ? onText(view.live?.text) : resolve())));
  chat.delete();
}

export async function compareBackends(createCore) {
  const figures = [];
  for (const protocol of PROTOCOLS) {
    const core = await createCore({ format: protocol.format });
    for (const [rowCount, tokenCount] of SIZES) {
      const texts = createTokens(tokenCount);
      const tokens = { texts, frames: texts.map((text) => encodeEvent(protocol.createTokenEvent(text))) };
      const messages = createTranscript('prose', rowCount).map(protocol.createMessage);
      const [turnkeep, peer] = await measureMedians(
        [
          () => measureToken(protocol, tokens, (...args) => runTurnkeep(core, protocol, messages, ...args)),
          () => measureToken(protocol, tokens, (...args) => protocol.runPeer(messages, ...args)),
        ],
        rowCount > 10 ? { rounds: 3, warmUpRounds: 0 } : { rounds: 15, warmUpRounds: 10 },
      );
      const work = `Response bytes to view, per token, ${rowCount.toLocaleString('en')} rows`;
      figures.push({ work, peerName: protocol.peerName, peer, turnkeep, ratio: TARGET_RATIO });
    }
    await core.close();
  }
  return figures;
}
