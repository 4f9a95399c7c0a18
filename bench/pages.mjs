// User-visible latency and CPU time of whole pages. A site is `{ url, Page, hasTurnkeep }`.
// Each figure has one time for each site, and a target `ratio` for the throttled link.
import { setTimeout as sleep } from 'node:timers/promises';
import { createMainThreadTimer } from './browser.mjs';
import { createMarkdown, createMarkdownTurns } from './markdown.mjs';
import { assertSameResult, getMedian, measureMedians, sampleAlternately } from './measure.mjs';

const ROUNDS = { rounds: 3, warmUpRounds: 0 };
const VISIT_ROUNDS = { rounds: 5, warmUpRounds: 0 };
const HOVER_MS = 150;
const PRESS_MS = 70;
/** More than a page fetches ahead of a visit. */
const RECENT_COUNT = 8;
const TOKEN_INTERVAL_MS = 20;
/** Covers the download of a whole transcript, which can follow the frame without Stop. */
const ENDING_WINDOW_MS = 3000;
const TYPED_TEXT = 'Check the cached token before the next request. ';

/** Runs in every page. `waitForFrame` gives the time of the first frame in which a condition holds. */
function watchPaints(firstText) {
  addEventListener('pointerup', (event) => Object.assign(window, { clickedAt: event.timeStamp }), true);
  window.waitForFrame = (isShown) =>
    new Promise((resolve) => {
      const checkFrame = () => {
        if (isShown()) scheduler.postTask(() => resolve(performance.now()), { priority: 'user-blocking' });
        else requestAnimationFrame(checkFrame);
      };
      requestAnimationFrame(checkFrame);
    });
  window.waitForText = (text) =>
    waitForFrame(() => document.querySelector('#msgInner, .transcript')?.textContent.includes(text));
  window.initialPaintTime = waitForText(firstText);
}

async function seedConversation(server, name, turnCount = 40) {
  const lastRowText = `The end of ${name}.`;
  const rows = createMarkdownTurns(turnCount);
  rows.at(-1).content += lastRowText;
  return { ...(await server.seed(name, rows)), lastRowText };
}

async function createTab(browser, { url, Page, hasTurnkeep }, { lastRowText }) {
  const context = await browser.newContext({ baseURL: `${url}/`, viewport: { width: 1280, height: 900 } });
  await context.addInitScript(watchPaints, lastRowText);
  return new Page(await context.newPage(), hasTurnkeep);
}

const closeTab = (tab) => tab.page.context().close();

// Lets a page finish what it does after painting, so that the next sample does not include it.
const waitForIdle = () => sleep(600);

/** Calls `measure` with a tab of each site, all on `conversation`, and returns its result. */
async function runInTabs(browser, sites, conversation, measure) {
  const tabs = [];
  for (const site of sites) {
    tabs.push(await createTab(browser, site, conversation));
    await tabs.at(-1).visit(conversation);
  }
  await waitForIdle();
  const result = await measure((action) => tabs.map((tab) => () => action(tab)));
  for (const tab of tabs) await closeTab(tab);
  return result;
}

/** Returns the time from the pointer's release in `click` to the frame that shows `text`. */
async function measureClick(tab, text, click) {
  await tab.page.evaluate(
    (expected) => void Object.assign(window, { paintTime: waitForText(expected) }),
    text,
  );
  await click();
  return tab.page.evaluate(async () => (await window.paintTime) - window.clickedAt);
}

/** Splits samples that are arrays into one median for each index. */
const getMedians = (samples, index) =>
  samples.map((results) => getMedian(results.map((each) => each[index])));

export async function measurePageLoad({ browser, server }, sites) {
  const conversation = await seedConversation(server, 'Load');
  async function measureLoads(site) {
    const tab = await createTab(browser, site, conversation);
    const getPaintTime = () => tab.page.evaluate(() => window.initialPaintTime);
    await tab.page.goto(`session/${conversation.id}`, { waitUntil: 'commit' });
    const coldTime = await getPaintTime();
    if (await tab.page.locator('link[rel=manifest]').count())
      await tab.page.evaluate(() => navigator.serviceWorker.ready.then(() => {}));
    await waitForIdle();
    await tab.page.reload({ waitUntil: 'commit' });
    const reloadTime = await getPaintTime();
    await closeTab(tab);
    return [coldTime, reloadTime];
  }
  const samples = await sampleAlternately(
    sites.map((site) => () => measureLoads(site)),
    ROUNDS,
  );
  return [
    { work: 'Cold load, to the last row', times: getMedians(samples, 0), ratio: 1.2 },
    { work: 'Reload, to the last row', times: getMedians(samples, 1), ratio: 1.5 },
  ];
}

export async function measureVisits({ browser, server }, sites) {
  const conversations = [];
  for (let index = 0; index < VISIT_ROUNDS.rounds + RECENT_COUNT; index++)
    conversations.push(await seedConversation(server, `Visit ${index}`));
  const home = await seedConversation(server, 'Home');
  return runInTabs(browser, sites, home, async (bindToTabs) => {
    const measureInOrder = (list, click) => {
      const visitCounts = new Map();
      const measureNext = async (tab) => {
        const index = visitCounts.get(tab) ?? 0;
        visitCounts.set(tab, index + 1);
        const time = await measureClick(tab, list[index].lastRowText, () =>
          click(tab.sidebarRow(list[index])),
        );
        await waitForIdle();
        return time;
      };
      return measureMedians(bindToTabs(measureNext), { ...VISIT_ROUNDS, rounds: list.length });
    };
    const clickAtOnce = (row) => row.click();
    const clickAfterHover = async (row) => {
      await row.hover();
      await sleep(HOVER_MS);
      await row.click({ delay: PRESS_MS });
    };
    const recent = conversations.slice(-3).reverse();
    const older = conversations.slice(0, VISIT_ROUNDS.rounds);
    return [
      {
        work: 'First visit, to a recent conversation',
        times: await measureInOrder(recent, clickAtOnce),
        ratio: 2,
      },
      { work: 'First visit, to an older one', times: await measureInOrder(older, clickAfterHover), ratio: 2 },
      { work: 'Return to a conversation', times: await measureInOrder(older, clickAtOnce), ratio: 4 },
    ];
  });
}

async function measureTyping(tab, delay) {
  await tab.composer.focus();
  const measureCpuTime = await createMainThreadTimer(tab.page);
  const time = await measureCpuTime(() => tab.page.keyboard.type(TYPED_TEXT, { delay }));
  assertSameResult(await tab.composer.inputValue(), TYPED_TEXT, 'the draft');
  await tab.type('');
  return time / TYPED_TEXT.length;
}

/** Returns the mean time from a key press to the frame that shows it. */
async function measureKeyLatency(tab) {
  await tab.composer.focus();
  await tab.page.evaluate(() => {
    window.keyLatencies = [];
    document.activeElement.onkeydown = ({ timeStamp }) =>
      void keyLatencies.push(waitForFrame(() => true).then((time) => time - timeStamp));
  });
  await tab.page.keyboard.type(TYPED_TEXT, { delay: 50 });
  const latencies = await tab.page.evaluate(() => Promise.all(window.keyLatencies));
  await tab.type('');
  return latencies.reduce((sum, latency) => sum + latency) / latencies.length;
}

let promptCount = 0;

/** Returns the agent's run, and the time from the click on Send to the frame that shows the prompt. */
async function startTurn(tab, agent, conversation) {
  const prompt = `Go on with step ${++promptCount}.`;
  await tab.type(prompt);
  await waitForIdle();
  const sendTime = await measureClick(tab, prompt, () => tab.submit());
  return { sendTime, run: await agent.nextRun(conversation) };
}

/** Ends the agent's answer. Returns the Unix time of the first frame without Stop. */
async function endTurn(tab, run) {
  const stopButton = await tab.stopButton.elementHandle();
  await stopButton.evaluate((button) => {
    const { action } = button.dataset;
    const isIdle = () => !button.checkVisibility() || button.dataset.action !== action;
    window.idleTime = waitForFrame(isIdle).then((time) => performance.timeOrigin + time);
  });
  await run.finish();
  return tab.page.evaluate(() => window.idleTime);
}

/** Sends 19 KB of Markdown at 1.5 KB a second, until that or `signal` ends. */
async function streamAnswer(run, text, signal) {
  const tokens = text.match(/.{1,5}/gs);
  const startedAt = performance.now();
  for (let step = 0; step * 6 < tokens.length && !signal?.aborted; step++) {
    await run.say(...tokens.slice(step * 6, step * 6 + 6));
    await sleep(startedAt + (step + 1) * TOKEN_INTERVAL_MS - performance.now());
  }
}

/** Each site gets a conversation of its own, since a turn in one tab would also show in the other. */
async function sampleOwnConversations({ browser, server }, sites, turnCount, measure) {
  const results = [];
  for (const site of sites) {
    const conversation = await seedConversation(server, 'Turns', turnCount);
    const run = (bindToTabs) => bindToTabs((tab) => measure(tab, conversation))[0]();
    results.push(await runInTabs(browser, [site], conversation, run));
    await server.delete(conversation.id);
  }
  return (name) => results.map((result) => result[name]);
}

export async function measureStreaming(context, sites) {
  const text = `${createMarkdown(19_000)}Finished.`;
  const getTimes = await sampleOwnConversations(context, sites, 40, async (tab, conversation) => {
    const keystroke = await measureTyping(tab, 30);
    const sendTimes = [];
    const sendPrompt = async () => {
      const { run, sendTime } = await startTurn(tab, context.agent, conversation);
      sendTimes.push(sendTime);
      return run;
    };
    for (let round = 0; round < 3; round++) {
      const run = await sendPrompt();
      await run.say('Done.');
      await endTurn(tab, run);
    }

    const run = await sendPrompt();
    const measureCpuTime = await createMainThreadTimer(tab.page);
    const streaming = await measureCpuTime(async () => {
      await streamAnswer(run, text);
      await endTurn(tab, run);
      await waitForIdle();
    });
    const shownText = await tab.rows.last().textContent();
    const countWords = (source) => source.match(/timeout|Finished/g).length;
    assertSameResult(countWords(shownText), countWords(text), 'the answer on screen');

    const interruptedRun = await sendPrompt();
    const typing = new AbortController();
    const [, keyLatency] = await Promise.all([
      streamAnswer(interruptedRun, text, typing.signal),
      measureKeyLatency(tab).finally(() => typing.abort()),
    ]);
    await endTurn(tab, interruptedRun);
    return { keystroke, send: getMedian(sendTimes), streaming, keyLatency };
  });
  return [
    { work: 'Send, click to row painted', times: getTimes('send'), ratio: 2 },
    { work: 'A streamed answer of 19 KB, main thread', times: getTimes('streaming'), ratio: 2 },
    { work: 'A keystroke, main thread', times: getTimes('keystroke'), ratio: 1 },
    { work: 'A keystroke during that answer, to its frame', times: getTimes('keyLatency'), ratio: 2 },
  ];
}

export async function measureEnding(context, sites) {
  const getTimes = await sampleOwnConversations(context, sites, 1000, async (tab, conversation) => {
    const { run } = await startTurn(tab, context.agent, conversation);
    await run.say(createMarkdown(600));
    await waitForIdle();
    await tab.page.evaluate(() => {
      window.busyUntil = 0;
      new PerformanceObserver((list) => {
        const { startTime, duration } = list.getEntries().at(-1);
        window.busyUntil = performance.timeOrigin + startTime + duration;
      }).observe({ type: 'longtask' });
    });
    const finishedAt = Date.now();
    const stopGoneAt = await endTurn(tab, run);
    await sleep(ENDING_WINDOW_MS);
    const busyUntil = await tab.page.evaluate(
      () => new Promise((resolve) => setTimeout(() => resolve(busyUntil), 100)),
    );
    return { stopGone: stopGoneAt - finishedAt, idle: Math.max(stopGoneAt, busyUntil) - finishedAt };
  });
  return [
    { work: 'End of a turn to the last long task, 1,000 turns', times: getTimes('idle'), ratio: 3 },
    { work: 'End of that turn to the frame without Stop', times: getTimes('stopGone'), ratio: 3 },
  ];
}
