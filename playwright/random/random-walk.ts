import { type Action, listPossibleActions } from './actions.ts';
import type { ConversationModel } from './conversation-model.ts';
import type { Phase, RequestKind } from './probe.ts';
import { SeededRandom } from './random.ts';
import type { Simulation } from './simulation.ts';

const STEP_COUNT = 10;
const HOLD_PROBABILITY = 0.55;

/**
 * One run. A step is an action's name, optionally followed by a hold, as in `send, hold start reply`.
 */
export class RandomWalk {
  /** The steps taken so far, in the form that `replaySteps` accepts. */
  readonly steps: string[] = [];
  readonly #simulation: Simulation;
  readonly #random: SeededRandom;

  constructor(simulation: Simulation, seed: number) {
    this.#simulation = simulation;
    this.#random = new SeededRandom(seed);
  }

  async performRandomSteps(): Promise<void> {
    const random = this.#random;
    while (this.steps.length < STEP_COUNT) {
      const { name, causes = [] } = this.#chooseAction(listPossibleActions(this.#simulation));
      const shouldHold = causes.length > 0 && random.nextFloat() < HOLD_PROBABILITY;
      await this.#performStep(
        shouldHold
          ? `${name}, hold ${random.pickItem(causes)} ${random.pickItem(['request', 'reply'])}`
          : name,
      );
    }
  }

  async replaySteps(steps: string[]): Promise<void> {
    for (const step of steps) await this.#performStep(step);
  }

  /** Releases all held requests in random order, ends every turn, and opens each conversation. */
  async drainPendingWork(): Promise<void> {
    const simulation = this.#simulation;
    await simulation.fixtures.chat.page.evaluate(() => probe.disarmHolds());
    await simulation.checkInvariants();
    while (simulation.held.length) {
      const releases = listPossibleActions(simulation).filter(({ name }) => name.startsWith('release'));
      await this.#performStep(this.#chooseAction(releases).name);
    }
    // The conversation on screen comes first, before a new visit can repair it.
    const last = simulation.current;
    const needsReread = last.hasFailedRead;
    await this.#finishTurns(last);
    for (const model of [
      ...simulation.models.filter((other) => other !== last),
      ...(needsReread ? [last] : []),
    ]) {
      await this.#performStep(`open ${model.name[0]}`);
      await this.#finishTurns(model);
    }
  }

  async #finishTurns(model: ConversationModel): Promise<void> {
    while (model.running) await this.#performStep(`finish ${model.name[0]}`);
  }

  #chooseAction(actions: Action[]): Action {
    let remainingWeight = this.#random.nextFloat() * actions.reduce((sum, { weight }) => sum + weight, 0);
    return actions.find(({ weight }) => {
      remainingWeight -= weight;
      return remainingWeight < 0;
    }) as Action;
  }

  async #performStep(step: string): Promise<void> {
    const simulation = this.#simulation;
    const [name, hold] = step.split(', hold ');
    const action = listPossibleActions(simulation).find((candidate) => candidate.name === name);
    this.steps.push(step);
    if (!action) throw new Error(`"${name}" is not possible here`);
    if (hold)
      await simulation.fixtures.chat.page.evaluate(
        (args) => probe.armHold(...args),
        hold.split(' ') as [RequestKind, Phase],
      );
    await action.perform();
    await simulation.checkInvariants();
  }
}
