// A token against Vercel's AI SDK, in Node. Both sides notify a subscriber, which reads the answer.
import { execFileSync } from 'node:child_process';
import { fileURLToPath } from 'node:url';
import { Chat } from '@ai-sdk/react';
import { getLastRowText, loadHistory, streamTokens } from './features.mjs';
import { createTokens, createTranscript } from './inputs.mjs';
import { assertSameResult, measureMedians } from './measure.mjs';

export async function streamWithSdk(rows, texts) {
  const chunks = [
    { type: 'start' },
    { type: 'text-start', id: 'text' },
    ...texts.map((delta) => ({ type: 'text-delta', id: 'text', delta })),
    { type: 'text-end', id: 'text' },
    { type: 'finish' },
  ].values();
  const pull = (stream) => {
    const { done, value } = chunks.next();
    return done ? stream.close() : stream.enqueue(value);
  };
  const chat = new Chat({
    messages: rows.map(({ role, content }, i) => ({
      id: `m${i}`,
      role,
      parts: [{ type: 'text', text: content }],
    })),
    transport: { sendMessages: async () => new ReadableStream({ pull }) },
  });
  let text;
  chat['~registerMessagesCallback'](() => {
    text = chat.messages.at(-1).parts[0]?.text;
  });
  const start = performance.now();
  await chat.sendMessage({ text: 'Go on' });
  return { time: (performance.now() - start) / texts.length, text };
}

const FIRST_ANSWER_PATH = fileURLToPath(new URL('first-answer.mjs', import.meta.url));

async function compareFirstAnswers(rowCount) {
  const sides = ['turnkeep', 'sdk'].map(
    (side) => () => Number(execFileSync(process.execPath, [FIRST_ANSWER_PATH, side, rowCount, 4000])),
  );
  const [turnkeep, peer] = await measureMedians(sides, { rounds: 7, warmUpRounds: 0 });
  const work = `Token and view, ${rowCount.toLocaleString('en')} rows, the first 4,000-token answer of a process`;
  return { work, peerName: 'AI SDK', peer, turnkeep, ratio: 10 };
}

export async function compareWithSdk(createCore) {
  const core = await createCore();
  const figures = [await compareFirstAnswers(10), await compareFirstAnswers(1000)];
  for (const [rowCount, tokenCount, readText] of [
    [10, 2000],
    [1000, 2000],
    [10_000, 2000],
    [10, 50_000],
    [10_000, 2000, getLastRowText],
  ]) {
    const [rows, texts] = [createTranscript('prose', rowCount), createTokens(tokenCount)];
    const verifyAndGetTime = ({ time, text }) => {
      assertSameResult(text, texts.join(''), 'the answer');
      return time;
    };
    const streamWithCore = async () => {
      const { chat } = await loadHistory(core, rows);
      const time = verifyAndGetTime(streamTokens(chat, texts, readText));
      chat.delete();
      return time;
    };
    const [turnkeep, peer] = await measureMedians(
      [streamWithCore, async () => verifyAndGetTime(await streamWithSdk(rows, texts))],
      {
        rounds: tokenCount > 2000 ? 3 : 11,
        warmUpRounds: tokenCount > 2000 ? 0 : 8,
      },
    );
    const sizes = `${rowCount.toLocaleString('en')} rows, ${tokenCount.toLocaleString('en')}-token answer`;
    const work = `Token and ${readText ? '`view.rows`' : 'view'}, ${sizes}`;
    // `view.live` is all that a token changes, and has the target. `view.rows` copies the window.
    figures.push({ work, peerName: 'AI SDK', peer, turnkeep, ...(!readText && { ratio: 10 }) });
  }
  await core.close();
  return figures;
}
