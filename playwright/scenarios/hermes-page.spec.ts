// What Hermes WebUI's own page does must still work with Turnkeep.
import { spawn } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import type { Page } from '@playwright/test';
import type { Agent } from '../support/agent.ts';
import { calls, expect, test } from '../support/fixtures.ts';
import { turnWith, written } from '../support/transcripts.ts';

const cliCommand = process.env.HERMES_CLI_COMMAND;

/** Runs one turn of Hermes Agent's CLI with `toolCallCount` tool calls, and returns its session id. */
async function runCliTurn(agent: Agent, answer: string, toolCallCount: number, resumeId?: string) {
  const prompt = `CLI prompt ${randomUUID()}`;
  const cli = spawn(`${cliCommand} chat -Q ${resumeId ? `--resume ${resumeId}` : ''} -q '${prompt}' 2>&1`, {
    shell: true,
  });
  const output = cli.stdout.toArray();
  const exit = once(cli, 'exit');
  // The CLI can take longer to start than one wait lasts.
  const waitForRun = () => agent.waitForRun(prompt);
  const run = await waitForRun().catch(waitForRun).catch(waitForRun);
  for (let index = 0; index < toolCallCount; index++) {
    await run.say(`Step ${index}`);
    await run.completeTool(
      await run.startTool('todo', { todos: [{ id: `${index}`, content: 'Task', status: 'pending' }] }),
    );
  }
  await run.finish(answer);
  await exit;
  return /session_id: (\S+)/.exec((await output).join(''))?.[1] as string;
}

async function switchProfile(page: Page, name: string) {
  await page.locator('#profileChip').click();
  await page.locator('.profile-opt-name', { hasText: name }).click();
  await expect(page.locator('#profileChipLabel')).toHaveText(name);
  await expect(page.locator('#profileChip')).toBeEnabled();
}

test.describe('in Hermes WebUI', { tag: '@hermes-only' }, () => {
  test('an open CLI session of more than one page shows a new turn', { tag: '@agent-only' }, async ({
    chat,
    page,
    agent,
    server,
  }) => {
    test.skip(!cliCommand, 'HERMES_CLI_COMMAND is not set');
    test.slow();
    const id = await runCliTurn(agent, 'First CLI answer', 33);
    server.owned.add(id);
    await server.post('session/import_cli', { session_id: id });
    await page.goto(`session/${id}`);
    await expect(chat.rows.last()).toHaveText('First CLI answer');
    await expect(page.locator('#loadOlderIndicator')).toBeAttached();
    await runCliTurn(agent, 'Second CLI answer', 0, id);
    await expect(chat.rows.last()).toHaveText('Second CLI answer', { timeout: 40_000 });
  });

  test("a new chat's draft survives a switch of profile and back", { tag: '@agent-only' }, async ({
    chat,
    page,
    server,
    alpha,
  }) => {
    const name = `profile-${alpha.id}`;
    await server.post('profile/create', { name, clone_from: 'default', clone_config: true });
    try {
      await chat.visit(alpha);
      await chat.newChat();
      await chat.conversationId(alpha);
      await chat.attach('notes.txt');
      await chat.type('A long idea');
      await switchProfile(page, name);
      await switchProfile(page, 'default');
      await chat.expectDraft('A long idea', 'notes.txt');
    } finally {
      await server.post('profile/delete', { name });
    }
  });

  test('earlier turns keep their work log, and the prompt has its time, while a turn runs', async ({
    chat,
    page,
    turns,
    server,
  }) => {
    const work = await server.seed('Work', turnWith('Work', 1, written('a.txt')));
    await chat.visit(work);
    const earlierLog = page.locator('.assistant-turn:not(#liveAssistantTurn) .tool-worklog-summary');
    await expect(earlierLog).toHaveCount(1);
    await turns.start(work, 'Next', 'Working');
    await expect(earlierLog).toHaveCount(1);
    await expect(page.locator('[data-role="user"]', { hasText: 'Next' }).locator('.msg-time')).toHaveCount(1);
  });

  test('/new leaves no draft in the conversation where it was typed', async ({ chat, alpha }) => {
    await chat.visit(alpha);
    await chat.send('/new');
    await chat.conversationId(alpha);
    await chat.open(alpha);
    await chat.expectDraft('');
  });

  test('reasoning stays below the text that preceded it, after a return and a reload', async ({
    chat,
    page,
    turns,
    alpha,
    beta,
  }) => {
    const listEntries = async () =>
      (await page.locator('#liveAssistantTurn [data-anchor-scene-row="1"]').allTextContents())
        .join()
        .match(/First words|Second thoughts/g);
    await chat.visit(alpha);
    const run = await turns.start(alpha, 'Check it', 'First words');
    await run.streamReasoning('Second thoughts');
    await turns.stream(run, 'Last words');
    await expect.poll(listEntries).toEqual(['First words', 'Second thoughts']);
    await chat.open(beta);
    await chat.open(alpha);
    await expect.poll(listEntries).toEqual(['First words', 'Second thoughts']);
    await chat.reload();
    await expect.poll(listEntries).toEqual(['First words', 'Second thoughts']);
    await turns.finish(run, 'The end');
    await expect(chat.rows.last()).toHaveText('First words Last words The end');
  });

  for (const ending of ['failed', 'stopped']) {
    test(`a ${ending} turn's work log is the page's own, and is stored`, { tag: '@gateway-only' }, async ({
      chat,
      page,
      turns,
      server,
      alpha,
    }) => {
      await chat.visit(alpha);
      const run = await turns.start(alpha, 'Check it');
      await run.streamReasoning('Thinking first');
      await turns.stream(run, 'Then writing');
      await run.useTool('read_file', { path: 'a.txt' });
      await expect(page.locator('#liveAssistantTurn .tool-card-row').first()).toBeAttached();
      await (ending === 'failed' ? run.fail('The model fell over') : chat.stopButton.click());
      // The server stores nothing of a stopped turn if the gateway's last event overtakes its reply to the stop.
      const isLogMissing = async () => {
        const lastMessage = (await server.session(alpha)).messages.at(-1);
        return lastMessage?._error && !lastMessage._anchor_activity_scene;
      };
      await server.waitUntilIdle(alpha);
      await expect.poll(isLogMissing).toBeFalsy();
      await chat.expectUnfolded(['Then writing', 'a.txt']);
      const scene = page.locator('[data-anchor-settled-scene-owner="1"] [data-anchor-scene-row="1"]');
      for (const text of ['Thinking first', 'Then writing', 'a.txt'])
        await expect(scene.filter({ hasText: text })).toHaveCount(1);
    });
  }

  test('New chat keeps the conversation and its draft while the server is down', async ({
    chat,
    page,
    network,
    alpha,
  }) => {
    await chat.visit(alpha);
    await chat.type('Still mine');
    const outage = network.refuse({ name: 'any request', matches: () => true }, 502);
    await chat.newChat();
    await expect(page.locator('#offlineBanner')).toBeVisible();
    await expect(chat.title).toHaveText(alpha.title);
    outage.lift();
    await expect(page.locator('#offlineBanner')).toBeHidden();
    await chat.expectDraft('Still mine');
  });

  test("Turnkeep's labels are in the page's language", async ({ chat, page, turns, network, alpha }) => {
    network.amend<object>(calls.settings, (settings) => Object.assign(settings, { language: 'de' }));
    await chat.visit(alpha);
    await turns.start(alpha, 'First', 'Working');
    await chat.send('/queue Second');
    await expect(page.getByRole('button', { name: 'Jetzt senden' })).toBeVisible();
    await expect(page.getByRole('button', { name: 'Turnkeep-Status' })).toBeVisible();
  });
});
