// Two devices send to one conversation through links that delay, stall and cut. Every prompt must run once.
import type { ChatPage } from '../pages/chat.ts';
import { SeededRandom } from '../random/random.ts';
import type { Agent } from '../support/agent.ts';
import type { Conversation } from '../support/server.ts';
import { plainTurns } from '../support/transcripts.ts';
import { expect, test } from './fixtures.ts';
import type { Fault } from './link.ts';

const sendCount = Number(process.env.CHAOS_SENDS ?? 0);
const usesReferencePage = process.env.CHAOS_PAGE === 'app';
const SENDS_PER_CONVERSATION = 50;
const MAX_QUEUE_LENGTH = 2;
/** Covers several faults in a row, each of which can take a timeout to detect. */
const PROGRESS = { timeout: 120_000, intervals: [200] };

function drawFault(random: SeededRandom): Fault {
  const draw = random.nextFloat();
  if (draw < 0.001) return { type: 'silence' };
  if (draw < 0.015) return { type: 'cut' };
  return draw < 0.05 ? { type: 'delay', delayMs: 400 * random.nextFloat() } : { type: 'forward' };
}

async function sendPrompts(chat: ChatPage, prompts: string[]): Promise<void> {
  for (const prompt of prompts) {
    await expect.poll(() => chat.queue.count(), PROGRESS).toBeLessThan(MAX_QUEUE_LENGTH);
    await chat.type(prompt);
    await chat.composer.press('Enter');
  }
}

async function answerPrompts(agent: Agent, conversation: Conversation, count: number): Promise<void> {
  for (let index = 0; index < count; index++) {
    await expect.poll(async () => (await agent.runs(conversation)).length, PROGRESS).toBeGreaterThan(index);
    const run = await agent.nextRun(conversation);
    await run.say('Answer ');
    await run.finish('number ', `${index}`);
  }
}

test.use({ isPainted: false, usesReferencePage });

for (let seed = 1; seed <= sendCount / SENDS_PER_CONVERSATION; seed++) {
  test(`chaos, conversation ${seed}`, async ({ addDevice, agent, server, host }) => {
    test.setTimeout(600_000);
    const steersByDefault = host === 'hermes' && !usesReferencePage;
    if (steersByDefault) await server.post('settings', { default_message_mode: 'queue' });
    const conversation = await server.seed('Chaos', plainTurns('Chaos', 1));
    const random = new SeededRandom(seed);
    const faultCounts = { forward: 0, delay: 0, cut: 0, silence: 0 };
    const devices = [];
    for (const name of ['Laptop', 'Phone']) {
      const { link, openWindow } = await addDevice();
      const { chat } = await openWindow(conversation);
      // Both devices also send the same text, which only a key can tell apart.
      const prompts = Array.from({ length: SENDS_PER_CONVERSATION / 2 }, (_, index) =>
        index % 4 ? `${name} ${index}` : 'Go on',
      );
      devices.push({ link, chat, prompts });
    }
    if (steersByDefault) await server.post('settings', { default_message_mode: 'steer' });
    for (const { link } of devices) {
      link.chooseFault = () => {
        const fault = drawFault(random);
        faultCounts[fault.type]++;
        return fault;
      };
    }
    await Promise.all([
      answerPrompts(agent, conversation, SENDS_PER_CONVERSATION),
      ...devices.map(({ chat, prompts }) => sendPrompts(chat, prompts)),
    ]);
    await server.waitUntilIdle(conversation);
    console.log(JSON.stringify(faultCounts));

    const transcript = await server.transcript(conversation);
    for (const { chat } of devices) {
      await expect(async () => {
        await expect(chat.stopButton.or(chat.queue).or(chat.unsent)).toHaveCount(0);
        await chat.expectLastRows(transcript.slice(-Math.max(await chat.rows.count(), 30)));
      }).toPass(PROGRESS);
      await chat.expectDraft('');
    }
    const received = await agent.prompts(conversation);
    expect(received.toSorted()).toEqual(devices.flatMap(({ prompts }) => prompts).toSorted());
    expect(transcript.slice(2)).toEqual(
      received.flatMap((prompt, index) => [prompt, `Answer number ${index}`]),
    );
  });
}
