import { expect, test } from '@playwright/test';
import { Server } from '../support/server.ts';
import { hermesUrl, turnkeepPort } from '../support/settings.ts';
import { actions } from './actions/index.ts';
import { Client } from './client.ts';
import { knownControlSelector, listUnknownCommands } from './coverage.ts';
import { createEnvironment } from './environment.ts';
import { Player } from './player.ts';
import { installProbe } from './probe.ts';
import { formatSeed, formatSummary, listUnplayedActions } from './report.ts';
import { controlSelector } from './screen.ts';
import { Sequence } from './sequence.ts';

function readInteger(name: string, defaultValue: number, minimum: number): number {
  const value = Number(process.env[name] || defaultValue);
  if (Number.isSafeInteger(value) && value >= minimum) return value;
  throw new Error(`${name} is "${process.env[name]}"; expected an integer of at least ${minimum}`);
}

const firstSeed = readInteger('FIRST_SEED', 1, 0);
/** `ACTIONS` replaces the random sequences: `[SEED:] NAME, NAME`, with semicolons between sequences. */
const scripts = process.env.ACTIONS?.split(';').map((script) => {
  const [, seed, names = ''] = /^\s*(?:(\d+):)?(.*)$/s.exec(script) ?? [];
  return { seed: seed ? Number(seed) : undefined, actionNames: names.split(',').map((name) => name.trim()) };
});
const seedCount = scripts?.length ?? readInteger('SEED_COUNT', 5, 1);

test.use({ baseURL: hermesUrl });

test(`stock and Turnkeep agree on ${seedCount} seeds from ${firstSeed}`, async ({
  browser,
  request,
}, testInfo) => {
  const server = new Server(request);
  const environment = await createEnvironment(server);
  const triggers = actions.flatMap(({ trigger }) => trigger ?? []);
  const createClient = async (baseURL: string, workspace: string, hasTurnkeep: boolean): Promise<Client> => {
    const context = await browser.newContext({ baseURL });
    await context.addInitScript(installProbe, { controlSelector, knownControlSelector });
    const page = await context.newPage();
    return new Client({ page, baseURL, http: request, hasTurnkeep, workspace, triggers });
  };
  const stock = await createClient(hermesUrl as string, environment.workspaces[0], false);
  const turnkeep = await createClient(
    `http://127.0.0.1:${await turnkeepPort()}`,
    environment.workspaces[1],
    true,
  );
  const player = new Player(server, stock, turnkeep);

  const results = [];
  const failedSeeds = [];
  try {
    for (let index = 0; index < seedCount; index++) {
      const seed = scripts?.[index]?.seed ?? firstSeed + index;
      const sequence = new Sequence(seed, scripts?.[index]?.actionNames);
      // Outside a step, each call of Playwright's takes time in proportion to the calls before it.
      const result = await test.step(`seed ${seed}`, () => player.playSeed(seed, sequence));
      results.push(result);
      console.log(formatSeed(seed, result));
      if (result.failures.length === 0) continue;
      failedSeeds.push(seed);
      const style = 'html { opacity: 1 !important }';
      await stock.page.screenshot({ style, path: testInfo.outputPath(`${seed}-stock.png`) });
      await turnkeep.page.screenshot({ style, path: testInfo.outputPath(`${seed}-turnkeep.png`) });
    }
    expect.soft(await listUnknownCommands(stock.page), 'commands neither played nor excluded').toEqual([]);
  } finally {
    await player.deleteConversations();
    await environment.restore();
  }

  console.log(formatSummary(results));
  expect.soft([...player.unknownControls], 'controls neither played nor excluded').toEqual([]);
  if (seedCount >= actions.length)
    expect.soft(listUnplayedActions(results), 'actions never played').toEqual([]);
  expect(failedSeeds, 'seeds with a difference').toEqual([]);
});
