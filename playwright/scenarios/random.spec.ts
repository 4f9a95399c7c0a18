// Seeded random actions with held responses. RANDOM_RUNS and RANDOM_SEED set the count and the first
// seed. RANDOM_STEPS takes the steps that a failure prints, or fewer of them, in place of random ones.

import { AppPage } from '../pages/app.ts';
import { HermesPage } from '../pages/hermes.ts';
import { installProbe } from '../random/probe.ts';
import { RandomWalk } from '../random/random-walk.ts';
import { selectors } from '../random/selectors.ts';
import { type Fixtures, Simulation } from '../random/simulation.ts';
import { expect, test } from '../support/backend.ts';
import { disablePainting } from '../support/painting.ts';

const script = process.env.RANDOM_STEPS?.split(/\s*;\s*/);
const runCount = Number(process.env.RANDOM_RUNS ?? (script ? 1 : 6));
const firstSeed = Number(process.env.RANDOM_SEED ?? 1);

/** Runs share a page, because loading one costs more than a run. */
const RUNS_PER_PAGE = 25;
const RUN_TIMEOUT_MS = 90_000;

/** The reference model has no steers, and expects the text before a tool call to stay visible. */
const agentSettings = { default_message_mode: 'queue', worklog_details_expanded_default: true };

async function deleteConversations({ agent, server }: Fixtures, ids: string[]): Promise<void> {
  for (const id of ids) {
    await server.cancelTurn(id);
    await agent.cancelRuns({ id });
    await server.delete(id);
    server.owned.delete(id);
  }
}

/** Returns how the run failed, if it did. */
async function runSeed(fixtures: Fixtures, seed: number): Promise<string | undefined> {
  const { page } = fixtures.chat;
  const simulation = new Simulation(fixtures, seed);
  const walk = new RandomWalk(simulation, seed);
  const previousIds = [...fixtures.server.owned];
  const errors: Error[] = [];
  const recordError = (error: Error): number => errors.push(error);
  page.on('pageerror', recordError);
  try {
    await simulation.seedConversations();
    await simulation.checkInvariants();
    await deleteConversations(fixtures, previousIds);
    await (script ? walk.replaySteps(script) : walk.performRandomSteps());
    await walk.drainPendingWork();
    if (errors[0]) throw new Error(`Uncaught in the page: ${errors[0].stack}`);
    return undefined;
  } catch (error) {
    return `RANDOM_SEED=${seed} RANDOM_STEPS='${walk.steps.join('; ')}'\n${(error as Error).message}`;
  } finally {
    page.off('pageerror', recordError);
  }
}

for (let first = firstSeed; first < firstSeed + runCount; first += RUNS_PER_PAGE) {
  const last = Math.min(first + RUNS_PER_PAGE, firstSeed + runCount) - 1;

  test(`random actions, seeds ${first} to ${last}`, async ({
    page,
    request,
    server,
    agent,
    host,
    backend,
    hasTurnkeep,
  }) => {
    test.skip(!hasTurnkeep, 'The invariants are what Turnkeep promises');
    test.setTimeout(RUN_TIMEOUT_MS * (last - first + 1));
    const chat = new (host === 'hermes' ? HermesPage : AppPage)(page, hasTurnkeep);
    await page.addInitScript(disablePainting);
    await page.addInitScript(installProbe, {
      selectors: selectors[host],
      settings: backend === 'agent' ? agentSettings : {},
    });
    await chat.visit();
    const failedSeeds: number[] = [];
    for (let seed = first; seed <= last; seed++) {
      const failure = await runSeed({ chat, server, agent, request }, seed);
      if (!failure) continue;
      console.log(`${failure}\n`);
      failedSeeds.push(seed);
      await chat.reload();
    }
    expect(failedSeeds, 'seeds that broke an invariant; their steps are printed above').toEqual([]);
  });
}
