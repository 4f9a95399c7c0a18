import type { Server } from '../support/server.ts';
import type { Action, PageState } from './actions/action.ts';
import type { Client, Observation } from './client.ts';
import { applySettings, getSettingsVariant, seedConversations } from './environment.ts';
import type { Comparison, Improvement, Step } from './improvements/improvement.ts';
import { improvements } from './improvements/index.ts';
import type { Sequence } from './sequence.ts';
import { formatDifference, getDifferingFields } from './snapshot.ts';

export interface SeedResult {
  /** Each action that was played, and whether a turn was running in the conversation on screen. */
  steps: { name: string; isDuringTurn: boolean }[];
  improvementNames: Set<string>;
  failures: string[];
}

type StepContext = Pick<Comparison, 'actionName' | 'history'>;

interface StepResult {
  observations: [Observation, Observation];
  appliedImprovements: Improvement[];
  /** Maps each differing field to its description. */
  differences: Map<string, string>;
}

/** A seed continues after a difference that is only on screen, since later steps may find others. */
function hasDiverged({ appliedImprovements, differences }: StepResult): boolean {
  const isOnServer = (field: string): boolean => /^(stored|model|address)/.test(field);
  return appliedImprovements.some(({ endsSeed }) => endsSeed) || [...differences.keys()].some(isOnServer);
}

/** How long a difference must last. The pages refresh parts of the screen on their own timers. */
const convergenceTimeoutMs = Number(process.env.CONVERGENCE_TIMEOUT_MS ?? 5_000);

/** Plays seeds on the stock page and on Turnkeep in lockstep. */
export class Player {
  readonly unknownControls = new Set<string>();
  readonly #server: Server;
  readonly #clients: [Client, Client];
  /** The settings with which the pages were loaded. Undefined forces a reload. */
  #loadedSettings?: string;
  /** The screen at the start of the first seed after a load. */
  #initialScreen?: string;

  constructor(server: Server, stock: Client, turnkeep: Client) {
    this.#server = server;
    this.#clients = [stock, turnkeep];
  }

  async playSeed(seed: number, sequence: Sequence): Promise<SeedResult> {
    const result: SeedResult = { steps: [], improvementNames: new Set(), failures: [] };
    try {
      await this.#playSteps(await this.#startSeed(seed), sequence, result);
    } catch (error) {
      this.#loadedSettings = undefined;
      result.failures.push(`  step ${result.steps.length} threw: ${(error as Error).message}`);
    }

    return result;
  }

  async #playSteps(initialStep: StepResult, sequence: Sequence, result: SeedResult): Promise<void> {
    const reportedFields = new Set<string>();
    const history: Step[] = [];
    for (let step = initialStep, stepIndex = 0; ; stepIndex++) {
      for (const [field, description] of step.differences) {
        if (reportedFields.has(field)) continue;
        result.failures.push(`  after step ${stepIndex} (${result.steps.at(-1)?.name}), ${description}`);
      }
      reportedFields.clear();
      for (const field of step.differences.keys()) if (field !== 'notices') reportedFields.add(field);
      if (hasDiverged(step)) return;
      const action = sequence.chooseAction(
        stepIndex,
        this.#createFilter(step),
        Boolean(this.#clients[0].heldTurn),
      );
      if (!action) return;
      result.steps.push({ name: action.name, isDuringTurn: Boolean(this.#clients[0].heldTurn) });
      if (action.needsReload) this.#loadedSettings = undefined;
      await this.#runOnBoth(async (client) => {
        await client.resetEvents();
        await action.play(client, sequence.createInput(stepIndex));
      });
      const [stock, turnkeep] = step.observations.map(({ snapshot }) => snapshot);
      history.push({ actionName: result.steps.at(-2)?.name ?? '', stock, turnkeep });
      const context = { actionName: action.name, history };
      step = await this.#compare(context, reportedFields);
      await this.#converge(step, result);
      const needsComparison = step.appliedImprovements.some(
        ({ converge, isServerOnly }) => converge && !isServerOnly,
      );
      if (needsComparison && !hasDiverged(step)) {
        step = await this.#compare(context, reportedFields);
        await this.#converge(step, result);
      }
    }
  }

  async #converge(step: StepResult, result: SeedResult): Promise<void> {
    for (const { name, converge } of step.appliedImprovements) {
      result.improvementNames.add(name);
      if (!hasDiverged(step)) await converge?.(...this.#clients);
    }
  }

  async deleteConversations(): Promise<void> {
    await this.#runOnBoth(async (client) => {
      await client.page.goto('about:blank');
      for (const id of await client.releaseConversations()) await this.#server.delete(id);
    });
  }

  /** Waits for both pages even if one fails, so that no step outlives its seed. */
  async #runOnBoth<Result>(run: (client: Client) => Promise<Result>): Promise<[Result, Result]> {
    const outcomes = await Promise.allSettled(this.#clients.map(run));
    const errors = outcomes.flatMap((outcome, index) =>
      outcome.status === 'rejected' ? [`${index ? 'turnkeep' : 'stock'}: ${outcome.reason.message}`] : [],
    );
    if (errors.length > 0) throw new Error(errors.join('\n  '));
    return outcomes.map((outcome) => (outcome as PromiseFulfilledResult<Result>).value) as [Result, Result];
  }

  async #seedClient(client: Client): Promise<string> {
    for (const [name, id] of await seedConversations(this.#server, client.workspace)) {
      client.addConversation(id, name);
    }
    return client.observeConversation('Alpha');
  }

  /** Opens new conversations. The pages are reloaded only if the last seed left something behind. */
  async #startSeed(seed: number): Promise<StepResult> {
    const variant = getSettingsVariant(seed);
    const describeScreens = ({ observations }: StepResult): string =>
      JSON.stringify(observations.map(({ snapshot }) => snapshot));

    if (this.#loadedSettings === JSON.stringify(variant)) {
      const step = await this.#switchConversations().catch(() => undefined);
      if (step && describeScreens(step) === this.#initialScreen) return step;
    }
    await this.deleteConversations();
    await applySettings(this.#server, variant);
    await this.#runOnBoth(async (client) => client.loadConversation(await this.#seedClient(client)));
    const step = await this.#compare({ actionName: '', history: [] });
    this.#loadedSettings = JSON.stringify(variant);
    this.#initialScreen = describeScreens(step);
    return step;
  }

  async #switchConversations(): Promise<StepResult> {
    await this.#runOnBoth(async (client) => {
      await client.resetControls();
      const oldIds = await client.releaseConversations();
      try {
        const id = await this.#seedClient(client);
        await client.markConversationsOwned();
        await client.page.evaluate('renderSessionList({ deferWhileInteracting: false })');
        await client.findSidebarRow(id).click();
        await client.waitUntilIdle();
      } finally {
        for (const id of oldIds) await this.#server.delete(id);
      }
      await client.page.locator('#sessionList .session-item').nth(3).waitFor({ state: 'detached' });
      await client.resetEvents();
    });
    return this.#compareOnce({ actionName: '', history: [] });
  }

  #createFilter({ observations, appliedImprovements }: StepResult): (action: Action) => boolean {
    const [stock] = this.#clients;
    const conversationName = stock.conversationNames.get(stock.conversationId);
    const state: PageState = {
      turn: stock.heldTurn,
      otherTurns: [...stock.turns.heldTurns.values()].filter((turn) => turn !== stock.heldTurn),
      conversationName,

      listedNames: observations[0].screen.listedIds.map((id) => stock.conversationNames.get(id) ?? ''),
    };
    const isAvailable = (trigger: string): boolean =>
      observations.every(({ screen }) => screen.availableTriggers.includes(trigger));
    const disabledNames = appliedImprovements.flatMap(({ disabledActions = [] }) => disabledActions);
    return ({ name, trigger, isEnabled }) =>
      !disabledNames.includes(name) && (!trigger || isAvailable(trigger)) && (isEnabled?.(state) ?? true);
  }

  /** Compares until no field differs, other than `reportedFields`, or until the timeout. */
  async #compare(context: StepContext, reportedFields = new Set<string>()): Promise<StepResult> {
    let step = await this.#compareOnce(context);
    const deadline = Date.now() + convergenceTimeoutMs;
    while (
      [...step.differences.keys()].some((field) => !reportedFields.has(field)) &&
      Date.now() < deadline
    ) {
      await Promise.race(this.#clients.map((client) => client.waitForChange()));
      step = await this.#compareOnce(context);
    }
    return step;
  }

  async #compareOnce(context: StepContext): Promise<StepResult> {
    const observations = await this.#runOnBoth((client) => client.observe());
    for (const { screen } of observations) {
      for (const control of screen.unknownControls) this.unknownControls.add(control);
    }
    const [stock, turnkeep] = observations.map(({ snapshot }) => structuredClone(snapshot));
    const acceptedFields: string[] = [];
    const appliedImprovements = improvements.filter((improvement) => {
      const before = JSON.stringify([stock, turnkeep, acceptedFields]);
      improvement.removeDifference({
        ...context,
        acceptedFields,
        stock,
        turnkeep,
        turnkeepScreen: observations[1].screen,
      });
      return JSON.stringify([stock, turnkeep, acceptedFields]) !== before;
    });
    const differences = new Map(
      getDifferingFields(stock, turnkeep)
        .filter((field) => !acceptedFields.includes(field))
        .map((field) => [field, formatDifference(field, stock[field], turnkeep[field])]),
    );
    return { observations, appliedImprovements, differences };
  }
}
