import { actions } from './actions/index.ts';
import { getSettingsVariant } from './environment.ts';
import { improvements } from './improvements/index.ts';
import type { SeedResult } from './player.ts';

export function formatSeed(seed: number, { steps, failures }: SeedResult): string {
  const names = steps.map(({ name }) => name).join(', ');
  if (failures.length === 0) return `ok   seed ${seed}: ${names}`;
  const replay = `FIRST_SEED=${seed} SEED_COUNT=1, settings ${JSON.stringify(getSettingsVariant(seed))}`;
  return `FAIL seed ${seed}: ${names}\n${failures.join('\n')}\n  replay: ${replay}`;
}

export function listUnplayedActions(results: SeedResult[]): string[] {
  const playedNames = new Set(results.flatMap(({ steps }) => steps.map(({ name }) => name)));
  return actions.map(({ name }) => name).filter((name) => !playedNames.has(name));
}

export function formatSummary(results: SeedResult[]): string {
  const steps = results.flatMap((result) => result.steps);
  const countSeeds = (name: string): number =>
    results.filter((result) => result.improvementNames.has(name)).length;
  return [
    `${results.length} seeds, ${results.filter(({ failures }) => failures.length > 0).length} failed`,
    `${steps.length} steps, ${steps.filter(({ isDuringTurn }) => isDuringTurn).length} during a turn`,
    `${actions.length - listUnplayedActions(results).length} of ${actions.length} actions played`,
    'Seeds with each intended improvement:',
    ...improvements.map(({ name }) => `${String(countSeeds(name)).padStart(6)}  ${name}`),
  ].join('\n');
}
