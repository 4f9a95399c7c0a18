// What a user waits for with a dead link, a second device, or many windows. A site is `{ name, url, Page }`.
import { setTimeout as sleep } from 'node:timers/promises';
import { createTranscript } from './inputs.mjs';
import { measureMedians } from './measure.mjs';
import { support } from './processes.mjs';
import { formatBytes } from './report.mjs';

const ROUNDS = { rounds: 5, warmUpRounds: 1 };
const SETTLE_MS = 600;

const waitForText = ({ page }, text) =>
  page.waitForFunction(
    (expected) => document.querySelector('#msgInner, .transcript').textContent.includes(expected),
    text,
    { polling: 10 },
  );

async function measureWait(action) {
  const start = performance.now();
  await action();
  return performance.now() - start;
}

/** Returns the median times from the click on Send, and on Stop, to the arrival of that request at the agent. */
async function measureSendAndStop({ agent, server }, chat, conversation) {
  let run;
  const pollUntil = async (isDone) => {
    while (!(await isDone())) await sleep(5);
  };
  const measureSend = async () => {
    const runCount = (await agent.runs(conversation)).length;
    await chat.type('Go on');
    await sleep(SETTLE_MS);
    const time = await measureWait(async () => {
      await chat.submit();
      await pollUntil(async () => (await agent.runs(conversation)).length > runCount);
    });
    run = await agent.nextRun(conversation);
    return time;
  };
  const measureStop = async () => {
    await run.say('Working ');
    await sleep(SETTLE_MS);
    const time = await measureWait(async () => {
      await chat.stopButton.click();
      await pollUntil(async () => (await agent.stops(conversation)).at(-1));
    });
    await server.waitUntilIdle(conversation);
    await chat.stopButton.waitFor({ state: 'hidden' });
    return time;
  };
  return measureMedians([measureSend, measureStop], ROUNDS);
}

async function measureEndingBytes({ agent, server }, url, turnCount) {
  const conversation = await server.seed('Long', createTranscript('prose', 2 * turnCount));
  const { stream_id } = await server.post('chat/start', { session_id: conversation.id, message: 'Go on' });
  await (await agent.nextRun(conversation)).finish('The end');
  await server.waitUntilIdle(conversation);
  const readBytes = async (headers) =>
    (await (await fetch(`${url}/api/chat/stream?replay=1&stream_id=${stream_id}`, { headers })).arrayBuffer())
      .byteLength;
  return {
    work: `A short turn's stream after ${turnCount.toLocaleString('en')} turns`,
    peerName: 'stock stream',
    turnkeep: await readBytes({ 'Turnkeep-Client': 'bench' }),
    peer: await readBytes({}),
    unit: formatBytes,
  };
}

export const measureEndings = async (clients, url) => [
  await measureEndingBytes(clients, url, 40),
  { ...(await measureEndingBytes(clients, url, 1000)), ratio: 20 },
];

export async function measureLink(browser, clients, { name, url, Page }) {
  const { server, agent } = clients;
  const link = new support.Link(url);
  await link.start();
  const [laptop, phone] = [
    await browser.newContext({ baseURL: link.url }),
    await browser.newContext({ baseURL: url }),
  ];
  const seedConversation = () => server.seed('Link', createTranscript('prose', 4));
  async function openWindow(context, conversation) {
    const chat = new Page(await context.newPage(), true);
    await chat.visit(conversation);
    return chat;
  }

  const shared = await seedConversation();
  const [first, second] = [await openWindow(laptop, shared), await openWindow(phone, shared)];
  let round = 0;
  let run;
  const measureFollow = async () => {
    await second.type(`Prompt ${++round}`);
    const time = await measureWait(() =>
      Promise.all([second.submit(), waitForText(first, `Prompt ${round}`)]),
    );
    run = await agent.nextRun(shared);
    return time;
  };
  const measureResume = async () => {
    await run.say(`Before ${round} . `);
    await waitForText(first, `Before ${round}`);
    link.silenceConnections();
    const time = await measureWait(() =>
      Promise.all([run.finish(`After ${round} .`), waitForText(first, `After ${round}`)]),
    );
    for (const { stopButton } of [first, second]) await stopButton.waitFor({ state: 'hidden' });
    await sleep(3 * SETTLE_MS);
    return time;
  };
  const [follow, resume] = await measureMedians([measureFollow, measureResume], {
    rounds: 3,
    warmUpRounds: 0,
  });
  await phone.close();

  const [idleSend, idleStop] = await measureSendAndStop(clients, first, shared);
  const busyConversations = [];
  for (let index = 0; index < 50; index++) {
    busyConversations.push(await seedConversation());
    await server.post('chat/start', { session_id: busyConversations[index].id, message: 'Work' });
    if (index < 9) await openWindow(laptop, busyConversations[index]);
  }
  await first.page.bringToFront();
  const [busySend, busyStop] = await measureSendAndStop(clients, first, shared);
  await laptop.close();
  link.close();
  for (const conversation of busyConversations) await agent.cancelRuns(conversation);

  return [
    { work: 'a prompt shows on a second device', turnkeep: follow, limit: 1000 },
    { work: 'an answer resumes after a silent link', turnkeep: resume, limit: 10_000 },
    { work: 'Send reaches the agent, idle', turnkeep: idleSend },
    { work: 'Send, with 10 windows and 50 running turns', turnkeep: busySend },
    { work: 'Stop reaches the agent, idle', turnkeep: idleStop },
    { work: 'Stop, with 10 windows and 50 running turns', turnkeep: busyStop },
  ].map((figure) => ({ ...figure, work: `${name}: ${figure.work}` }));
}
