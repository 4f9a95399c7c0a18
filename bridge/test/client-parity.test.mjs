// On the same response bytes, each backend ends with the messages of its protocol's own client, and makes the same
// requests. SEED_COUNT sets the number of generated conversations.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { setImmediate as nextTask } from 'node:timers/promises';
import { HttpAgent } from '@ag-ui/client';
import { Chat } from '@ai-sdk/react';
import { createUIMessageStream, createUIMessageStreamResponse, DefaultChatTransport } from 'ai';
import { agUiBackend, agUiFormat } from 'turnkeep/ag-ui';
import { aiSdkBackend, uiMessageFormat } from 'turnkeep/ai-sdk';
import { connect } from 'turnkeep/backend';
import { startCore, submitDraft, waitUntil } from './helpers.mjs';
import { encodeAgUiEvent } from './servers/ag-ui-server.mjs';
import { createRandom, generateAgUiEvents, generateUiChunks } from './servers/generated-streams.mjs';

const SEED_COUNT = Number(process.env.SEED_COUNT ?? 100);
const TURN_COUNT = 2;

const convertToJson = (value) => JSON.parse(JSON.stringify(value));

/** Splits the bytes anywhere, also within a character. */
function createResponse(text, { getInteger }) {
  const bytes = new TextEncoder().encode(text);
  let offset = 0;
  async function pull(controller) {
    // The core follows a stream within the task that accepts it.
    if (!offset) await nextTask();
    if (offset >= bytes.length) return controller.close();
    const endOffset = offset + 1 + getInteger(300);
    controller.enqueue(bytes.slice(offset, endOffset));
    offset = endOffset;
  }
  return new Response(new ReadableStream({ pull }), { headers: { 'Content-Type': 'text/event-stream' } });
}

/** Returns a function that sends a prompt, and waits for its turn. */
function createSender(core, exchange) {
  return async (chat, prompt) => {
    exchange.body = exchange.lastLiveRow = undefined;
    const unsubscribe = chat.subscribe(({ live, rows }) => {
      if (live) exchange.lastLiveRow = rows.at(-1);
    });
    submitDraft(chat, prompt);
    await waitUntil(
      () => exchange.body && !chat.view.busy && chat.view.rows.every(({ status }) => status !== 'pending'),
    );
    unsubscribe();
    assert.deepEqual(core.problems, []);
    assert.deepEqual(
      chat.view.rows.filter(({ status }) => status !== 'stored'),
      [],
    );
    return chat.view.rows.map(({ message }) => message);
  };
}

test('ai-sdk', async (t) => {
  const core = await startCore(t, { format: uiMessageFormat });
  const [exchange, data] = [{}, { ours: [], theirs: [] }];
  const fetch = async (_url, { body }) => {
    exchange.body = JSON.parse(body);
    return createResponse(exchange.text, exchange.random);
  };
  connect(core, aiSdkBackend(core, { fetch, onData: (part) => data.ours.push(convertToJson(part)) }));
  const sendPrompt = createSender(core, exchange);
  for (let seed = 0; seed < SEED_COUNT; seed++) {
    const [id, random] = [`seed ${seed}`, createRandom(seed)];
    const chat = core.open(id);
    const peer = new Chat({
      id,
      transport: new DefaultChatTransport({ fetch }),
      onData: (part) => data.theirs.push(convertToJson(part)),
    });
    for (let turn = 0; turn < TURN_COUNT; turn++) {
      const chunks = generateUiChunks(random, `turn-${turn}`);
      const stream = createUIMessageStream({ execute: ({ writer }) => chunks.forEach(writer.write) });
      Object.assign(exchange, { random, text: await createUIMessageStreamResponse({ stream }).text() });
      const messages = await sendPrompt(chat, 'prompt');
      const { body, lastLiveRow } = exchange;
      await peer.sendMessage(body.messages.at(-1));
      assert.deepEqual(convertToJson(messages), convertToJson(peer.messages), id);
      assert.deepEqual(convertToJson(lastLiveRow.message), convertToJson(peer.lastMessage), `${id}, live`);
      assert.deepEqual([body, data.ours], [exchange.body, data.theirs], id);
      assert.equal(chat.view.rows.at(-1).error || undefined, peer.error?.message, id);
    }
  }
});

test('ag-ui', async (t) => {
  const core = await startCore(t, { format: agUiFormat });
  const exchange = {};
  const fetch = async (_url, { body }) => {
    exchange.body = JSON.parse(body);
    exchange.text ??= exchange.createText(exchange.body.messages);
    return createResponse(exchange.text, exchange.random);
  };
  const url = 'http://127.0.0.1/agent';
  connect(core, agUiBackend(core, { url, fetch, onState: (state) => Object.assign(exchange, { state }) }));
  const sendPrompt = createSender(core, exchange);
  for (let seed = 0; seed < SEED_COUNT; seed++) {
    const [id, random] = [`seed ${seed}`, createRandom(seed)];
    const chat = core.open(id);
    const peer = new HttpAgent({ url, threadId: id, fetch, fetchHonorsManualRedirect: true });
    for (let turn = 0; turn < TURN_COUNT; turn++) {
      const createText = (history) =>
        generateAgUiEvents(random, `turn-${turn}`, history).map(encodeAgUiEvent).join('');
      Object.assign(exchange, { random, createText, text: undefined });
      const messages = await sendPrompt(chat, 'prompt');
      const { body } = exchange;
      peer.addMessage(body.messages.at(-1));
      await peer.runAgent({ runId: body.runId });
      assert.deepEqual(convertToJson(messages), convertToJson(peer.messages), id);
      assert.deepEqual([exchange.state, body], [peer.state, exchange.body], id);
    }
  }
});
