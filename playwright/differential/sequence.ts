import { createHash } from 'node:crypto';
import type { Action, ActionInput } from './actions/action.ts';
import { actions, getAction } from './actions/index.ts';

const stepCount = 6;

/** A number in [0, 1) that depends only on `key`. */
function getFraction(key: string): number {
  return createHash('sha256').update(key).digest().readUInt32BE() / 2 ** 32;
}

function expandSetup(action: Action): Action[] {
  return [...(action.setup ?? []).map(getAction).flatMap(expandSetup), action];
}

/**
 * Chooses a seed's actions. Each seed starts with one action and its setup, so that as many consecutive seeds as
 * there are actions play them all. The rest is a weighted random choice among the enabled actions.
 */
export class Sequence {
  readonly #seed: number;
  readonly #plannedActions: Action[];
  readonly #stepCount: number;

  /** With `actionNames`, plays exactly those. */
  constructor(seed: number, actionNames?: string[]) {
    this.#seed = seed;
    this.#plannedActions =
      actionNames?.map(getAction) ?? expandSetup(actions[seed % actions.length] as Action);
    this.#stepCount = actionNames?.length ?? Math.max(stepCount, this.#plannedActions.length + 2);
  }

  /** Returns undefined after the last step. */
  chooseAction(
    stepIndex: number,
    isEnabled: (action: Action) => boolean,
    isDuringTurn: boolean,
  ): Action | undefined {
    if (stepIndex >= this.#stepCount) return undefined;
    const planned = this.#plannedActions[stepIndex];
    if (planned && isEnabled(planned)) return planned;
    const getWeight = (action: Action): number =>
      (isDuringTurn ? action.weightDuringTurn : undefined) ?? action.weight ?? 1;
    const candidates = actions.filter(isEnabled).flatMap((action) => Array(getWeight(action)).fill(action));
    return candidates[Math.floor(getFraction(`${this.#seed} ${stepIndex}`) * candidates.length)];
  }

  createInput(stepIndex: number): ActionInput {
    const fraction = getFraction(`${this.#seed} ${stepIndex} input`);
    return {
      text: `step ${stepIndex + 1}`,
      pickItem: <Item>(items: readonly Item[]) => items[Math.floor(fraction * items.length)] as Item,
    };
  }
}
