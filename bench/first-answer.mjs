// usage: first-answer.mjs turnkeep|sdk ROW_COUNT TOKEN_COUNT
// Streams one answer in this new process, with no warm-up, and prints the time of a token in milliseconds.
import { loadHistory, streamTokens } from './features.mjs';
import { createTokens, createTranscript } from './inputs.mjs';
import { assertSameResult } from './measure.mjs';

const [side, rowCount, tokenCount] = process.argv.slice(2);
const [rows, texts] = [createTranscript('prose', Number(rowCount)), createTokens(Number(tokenCount))];

async function streamWithCore() {
  const { createCore } = await import('../dist/turnkeep.js');
  const { chat } = await loadHistory(await createCore(), rows);
  return streamTokens(chat, texts);
}

const { time, text } = await (side === 'sdk'
  ? (await import('./ai-sdk.mjs')).streamWithSdk(rows, texts)
  : streamWithCore());
assertSameResult(text, texts.join(''), 'the answer');
console.log(time);
