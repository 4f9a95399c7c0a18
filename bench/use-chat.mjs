// The reference page beside a React page on the AI SDK's `useChat`, with the same history, tokens and pace.
import { EventEmitter, once } from 'node:events';
import { readFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { setTimeout as sleep } from 'node:timers/promises';
import { createUIMessageStream, pipeUIMessageStreamToResponse } from 'ai';
import { build } from 'esbuild';
import { createMainThreadTimer } from './browser.mjs';
import { createRandom } from './inputs.mjs';
import { assertSameResult, measureMedians } from './measure.mjs';
import { startServer, support } from './processes.mjs';

const TOKENS_PER_SECOND = 100;
const TOKENS_PER_CHUNK = 2;
const ANSWER_TOKEN_COUNT = 300;
const SETTLE_MS = 400;
const ROUNDS = { rounds: 3, warmUpRounds: 0 };
const LAST_ROW_TEXT = 'The end of the history.';
const WORDS = 'the request fails when a **cached** token is reused, so we should check `load()` first'.split(
  ' ',
);

/** Returns the tokens of an answer with headings, paragraphs, lists and code. Each token is a word. */
function createMarkdownTokens(count, seed) {
  const { pickItem, nextInt } = createRandom(seed);
  const createWords = (length) => Array.from({ length }, () => pickItem(WORDS)).join(' ');
  const createLines = (prefix) =>
    Array.from({ length: 3 + nextInt(5) }, () => prefix + createWords(8)).join('\n');
  const blockFactories = [
    () => `## ${createWords(4)}\n\n${createWords(40 + nextInt(40))}`,
    () => createWords(30 + nextInt(60)),
    () => createLines('- '),
    () => `\`\`\`js\n${createLines('  ')}\n\`\`\``,
  ];
  const tokens = [];
  while (tokens.length < count) tokens.push(...`${pickItem(blockFactories)()}\n\n`.match(/\s*\S+\s*/g));
  return tokens;
}

const createHistory = (rowCount) =>
  Array.from({ length: rowCount }, (_, index) => ({
    role: index % 2 ? 'assistant' : 'user',
    content:
      index % 2
        ? createMarkdownTokens(150, index).join('') + (index === rowCount - 1 ? LAST_ROW_TEXT : '')
        : `Question ${index}: why does the request fail?`,
  }));

/** A side has a `url`, `seedHistory(rows)`, which gives the page's path, and `startAnswer(submit)`. */
async function startUseChatSide() {
  const { outputFiles } = await build({
    entryPoints: ['bench/use-chat-page.jsx'],
    bundle: true,
    minify: true,
    format: 'esm',
    jsx: 'automatic',
    write: false,
  });
  const responses = {
    '/': [
      'text/html',
      '<!doctype html><meta charset="utf-8"><link rel="stylesheet" href="app.css"><div id="app"></div><script type="module" src="app.js"></script>',
    ],
    '/app.js': ['text/javascript', outputFiles[0].text],
    '/app.css': ['text/css', readFileSync('web/app/app.css')],
  };
  const events = new EventEmitter();
  const server = createServer((request, response) => {
    if (request.method === 'POST') return request.resume().on('end', () => events.emit('prompt', response));
    const [contentType, body] = responses[request.url] ?? ['text/plain', ''];
    const cacheControl = request.url.startsWith('/app.') ? 'max-age=3600' : 'no-store';
    return response.writeHead(200, { 'Content-Type': contentType, 'Cache-Control': cacheControl }).end(body);
  });
  return {
    url: await startServer(server, 0),
    seedHistory(rows) {
      const messages = rows.map(({ role, content: text }, i) => ({
        id: `m${i}`,
        role,
        parts: [{ type: 'text', text }],
      }));
      responses['/api/messages'] = ['application/json', JSON.stringify(messages)];
      return '/';
    },
    async startAnswer(submit) {
      const [[response]] = await Promise.all([
        once(events, 'prompt', { signal: AbortSignal.timeout(30_000) }),
        submit(),
      ]);
      let writeChunk;
      const executeStream = ({ writer }) => {
        writeChunk = writer.write;
        return once(events, 'finish');
      };
      pipeUIMessageStreamToResponse({ response, stream: createUIMessageStream({ execute: executeStream }) });
      for (const chunk of [{ type: 'start' }, { type: 'text-start', id: 't' }]) writeChunk(chunk);
      return {
        say: (...tokens) => tokens.map((delta) => writeChunk({ type: 'text-delta', id: 't', delta })),
        finish() {
          for (const chunk of [{ type: 'text-end', id: 't' }, { type: 'finish' }]) writeChunk(chunk);
          events.emit('finish');
        },
      };
    },
  };
}

function createReferenceSide({ server, agent }, url) {
  let conversation;
  return {
    url,
    async seedHistory(rows) {
      conversation = await server.seed('Compared', rows);
      return `/session/${conversation.id}`;
    },
    startAnswer: (submit) => submit().then(() => agent.nextRun(conversation)),
  };
}

/** Runs in the page. Sets `lastRowTime` to the end of the first frame that shows `text` in the last row. */
function watchLastRow(text) {
  const recordTime = () => Object.assign(window, { lastRowTime: performance.now() });
  const checkFrame = () =>
    [...document.querySelectorAll('.text')].at(-1)?.textContent.includes(text)
      ? scheduler.postTask(recordTime, { priority: 'user-blocking' })
      : requestAnimationFrame(checkFrame);
  requestAnimationFrame(checkFrame);
}

async function measureOpen({ chat: { page }, path }) {
  await page.goto('about:blank');
  await page.goto(path);
  const time = await (await page.waitForFunction(() => window.lastRowTime)).jsonValue();
  await sleep(SETTLE_MS);
  return time;
}

async function measureKeystroke({ chat }) {
  const text = 'Check the cached token first. ';
  await chat.composer.focus();
  const measureCpuTime = await createMainThreadTimer(chat.page);
  const time = await measureCpuTime(() => chat.page.keyboard.type(text, { delay: 60 }));
  assertSameResult(await chat.composer.inputValue(), text, 'the draft');
  await chat.type('');
  await sleep(SETTLE_MS);
  return time / text.length;
}

/** Sends a prompt, and returns the function that streams `tokens` as its answer and waits for the turn's end. */
async function prepareAnswer({ chat, startAnswer }) {
  const run = await startAnswer(() => chat.send('Go on'));
  await sleep(SETTLE_MS);
  return async (tokens, onChunk) => {
    const startTime = performance.now();
    for (let index = 0; index < tokens.length; index += TOKENS_PER_CHUNK) {
      await sleep(Math.max(0, startTime + (1000 * index) / TOKENS_PER_SECOND - performance.now()));
      onChunk?.(index);
      await run.say(...tokens.slice(index, index + TOKENS_PER_CHUNK));
    }
    await run.finish();
    // A role locator would compute the accessible name of every button, on the thread that is being measured.
    await chat.page.waitForFunction(
      () => !document.querySelector('.composer').textContent.includes('Stop'),
      null,
      { polling: 50 },
    );
    await sleep(SETTLE_MS);
  };
}

async function measureAnswer(tab) {
  const streamAnswer = await prepareAnswer(tab);
  const measureCpuTime = await createMainThreadTimer(tab.chat.page);
  const time = await measureCpuTime(() => streamAnswer(createMarkdownTokens(ANSWER_TOKEN_COUNT, 0)));
  tab.answerText = (await tab.chat.rows.last().textContent()).trim();
  return time;
}

/** Returns the mean time from a key press to the end of the next frame, while an answer streams. */
async function measureKeyLatency(tab) {
  const { page, composer } = tab.chat;
  const streamAnswer = await prepareAnswer(tab);
  const latencyList = await composer.evaluateHandle((textArea) => {
    const latencies = [];
    textArea.onkeydown = ({ timeStamp }) => {
      const recordLatency = () => latencies.push(performance.now() - timeStamp);
      requestAnimationFrame(() => scheduler.postTask(recordLatency, { priority: 'user-blocking' }));
    };
    textArea.focus();
    return latencies;
  });
  const tokens = createMarkdownTokens(ANSWER_TOKEN_COUNT / 2, 0);
  await Promise.all([streamAnswer(tokens), page.keyboard.type('Check the cached token.', { delay: 60 })]);
  const latencies = await latencyList.jsonValue();
  return latencies.reduce((sum, latency) => sum + latency) / latencies.length;
}

/** Returns the longest time from a token's leaving the agent to the end of the first frame that shows it. */
async function measureTokenDelay(tab) {
  const streamAnswer = await prepareAnswer(tab);
  const tokens = Array.from({ length: 2 * TOKENS_PER_SECOND }, (_, index) => `t${index} `);
  const shownTimes = await tab.chat.page.evaluateHandle(() => {
    const times = [];
    const recordFrame = () => {
      const count = [...document.querySelectorAll('.text')].at(-1).textContent.match(/t\d+/g)?.length ?? 0;
      const recordTime = () => {
        while (times.length < count) times.push(Date.now());
      };
      scheduler.postTask(recordTime, { priority: 'user-blocking' });
    };
    new MutationObserver(() => requestAnimationFrame(recordFrame)).observe(
      document.querySelector('.transcript'),
      { subtree: true, childList: true, characterData: true },
    );
    return times;
  });
  const sentTimes = new Map();
  await streamAnswer(tokens, (index) => sentTimes.set(index, Date.now()));
  const times = await shownTimes.jsonValue();
  assertSameResult(times.length, tokens.length, 'the number of tokens shown');
  return Math.max(...[...sentTimes].map(([index, sentTime]) => times[index] - sentTime));
}

/** Returns `{ ratios, limits }`. `clients` and `appUrl` are those of the reference page on the scripted gateway. */
export async function compareWithUseChat(browser, clients, appUrl) {
  const tabs = [];
  for (const side of [createReferenceSide(clients, appUrl), await startUseChatSide()]) {
    const context = await browser.newContext({ baseURL: side.url, viewport: { width: 1280, height: 900 } });
    await context.addInitScript(watchLastRow, LAST_ROW_TEXT);
    // The peer has the reference page's class names, so one page object drives both.
    tabs.push({ ...side, chat: new support.AppPage(await context.newPage(), false) });
  }
  const ratios = [];
  async function compareTabs(work, measure) {
    const [turnkeep, peer] = await measureMedians(
      tabs.map((tab) => () => measure(tab)),
      ROUNDS,
    );
    ratios.push({ work: `Reference page: ${work}`, peerName: '`useChat` page', turnkeep, peer, ratio: 2 });
  }

  for (const rowCount of [20, 1000]) {
    const history = createHistory(rowCount);
    const size = `${rowCount.toLocaleString('en')} rows`;
    for (const tab of tabs) {
      tab.path = await tab.seedHistory(history);
      await measureOpen(tab);
    }
    if (rowCount > 20) {
      await compareTabs(`load to the last row, ${size}`, measureOpen);
      // The reference page loads only the newest rows by itself. From here on both pages hold them all.
      const [{ chat }] = tabs;
      await chat.jumpToStart();
      await chat.transcript.getByText('Question 0:').waitFor();
      await chat.transcript.evaluate((scroller) => scroller.scrollTo(0, 0));
    }
    await compareTabs(`a streamed answer, ${size}, main thread`, measureAnswer);
    assertSameResult(...tabs.map((tab) => tab.answerText), 'the answer on screen');
    await compareTabs(`a keystroke, ${size}, main thread`, measureKeystroke);
  }
  await compareTabs('key to frame during an answer, 1,000 rows', measureKeyLatency);
  const limits = [
    {
      work: "Reference page: a token's longest wait to show, 1,000 rows",
      turnkeep: await measureTokenDelay(tabs[0]),
      limit: 100,
    },
  ];
  for (const { chat } of tabs) await chat.page.context().close();
  return { ratios, limits };
}
