import type { APIRequestContext } from '@playwright/test';
import type { ChatPage } from '../pages/chat.ts';
import { type Agent, Run } from '../support/agent.ts';
import type { RunRecord } from '../support/run-record.ts';
import type { Message, Server } from '../support/server.ts';
import { written } from '../support/transcripts.ts';
import { ConversationModel } from './conversation-model.ts';
import {
  checkDraftKept,
  checkFrame,
  checkOwner,
  checkQuiescentState,
  checkRewrites,
  checkServerRecords,
  hasArrived,
  type Violation,
} from './invariants.ts';
import { extractMarkers } from './markers.ts';
import type { Exchange, Frame, HeldRequest } from './probe.ts';

/** The timeout for an invariant that must hold eventually. Only a failing run waits that long. */
const CONVERGENCE_TIMEOUT_MS = 10_000;
/** Two more than a page shows at first. */
const LONG_TURN_COUNT = 17;
const SHORT_TURN_COUNT = 3;

export interface Fixtures {
  chat: ChatPage;
  server: Server;
  agent: Agent;
  request: APIRequestContext;
}

/** One run's conversations, their reference models, and the checks after each step. */
export class Simulation {
  readonly fixtures: Fixtures;
  readonly models: ConversationModel[];
  /** The conversation that the user last asked for. */
  current: ConversationModel;
  frame!: Frame;
  held: HeldRequest[] = [];
  /** Conversations whose records may have changed with no request of the page. */
  readonly changed = new Set<ConversationModel>();
  readonly #seed: number;
  /** The last frame of this visit. There is none while the last visit may still be on screen. */
  #previousFrame: Frame | undefined;

  constructor(fixtures: Fixtures, seed: number) {
    this.fixtures = fixtures;
    this.#seed = seed;
    this.models = [...(seed % 4 ? 'AB' : 'ABC')].map((letter) => new ConversationModel(`${letter}${seed}`));
    this.current = this.models[0] as ConversationModel;
  }

  /** Creates the conversations and opens the first. */
  async seedConversations(): Promise<void> {
    const { chat } = this.fixtures;
    await chat.page.evaluate((seed) => probe.filterSidebar(seed), this.#seed);
    for (const model of this.models)
      await this.#seedConversation(model, model === this.current && !(this.#seed % 3));
    for (const { conversation } of this.models.toReversed()) await chat.refreshSidebarFor(conversation);
    await this.openConversation(this.current);
  }

  async openConversation(model: ConversationModel): Promise<void> {
    this.beginVisit(model);
    await this.fixtures.chat.page.evaluate(() => probe.discardFramesOnClick());
    await this.fixtures.chat.click(model.conversation);
  }

  beginVisit(model: ConversationModel): void {
    this.current = model;
    this.#previousFrame = undefined;
    model.hasFailedRead = false;
  }

  /** A request that names only a turn may belong to any conversation. */
  findModels({ conversationId }: Exchange): ConversationModel[] {
    return this.models.filter(({ conversation }) => [conversation.id, ''].includes(conversationId));
  }

  getRun(model: ConversationModel): Run {
    return new Run(this.fixtures.request, model.running as RunRecord);
  }

  /** Throws at once for an invalid frame, and after CONVERGENCE_TIMEOUT_MS if the page does not converge. */
  async checkInvariants(): Promise<void> {
    const deadline = Date.now() + CONVERGENCE_TIMEOUT_MS;
    for (;;) {
      await this.#collectReport();
      const { current, frame } = this;
      // A draft write blocks only a rewrite.
      const blocksConvergence = ({ kind }: HeldRequest): boolean =>
        kind !== 'draft' || current.rewrites.length > 0;
      const isDisturbed =
        current.hasFailedRead ||
        this.held.some((held) => blocksConvergence(held) && this.findModels(held).includes(current));
      const violation =
        checkOwner(current, frame) ??
        checkDraftKept(current, frame) ??
        (isDisturbed ? undefined : checkQuiescentState(current, frame));
      if (!violation) return this.#dismissNotices();
      if (Date.now() > deadline) this.#throwIfViolated(violation);
      // The server may save a turn a moment after it has ended it.
      this.changed.add(current);
      // Rows that appear to be missing may be collapsed.
      await this.fixtures.chat.expectUnfolded([]);
    }
  }

  /** A notice may cover what the next step clicks. */
  async #dismissNotices(): Promise<void> {
    for (const text of this.frame.notices) {
      if (text.includes('Turnkeep')) this.#throwIfViolated(`The page says: ${text}`);
      await this.fixtures.chat.notice(text).getByLabel('Dismiss').click();
    }
  }

  async #collectReport(): Promise<void> {
    const { frames, served, held, unfinishedPaths } = await this.fixtures.chat.page.evaluate(() =>
      probe.collectReport(),
    );
    this.held = held;
    if (unfinishedPaths.length)
      this.#throwIfViolated(`Converges: these requests did not finish: ${unfinishedPaths}`);
    for (const model of this.models) {
      const ownExchanges = served.filter(
        (exchange) => !/read|stream|upload/.test(exchange.kind) && this.findModels(exchange).includes(model),
      );
      if (this.changed.delete(model) || ownExchanges.length) await this.#refreshModel(model, ownExchanges);
    }
    for (const frame of frames) {
      this.frame = frame;
      if (!this.#previousFrame && !hasArrived(this.current, frame)) continue;
      this.#throwIfViolated(checkFrame(this.current, frame, this.#previousFrame));
      this.#previousFrame = frame;
    }
  }

  /** Reads the agent's and the server's records, once the two agree on whether a turn is running. */
  async #refreshModel(model: ConversationModel, served: Exchange[]): Promise<void> {
    const { agent, server } = this.fixtures;
    const deadline = Date.now() + CONVERGENCE_TIMEOUT_MS;
    for (;;) {
      if (model.mayPause) await agent.detectStop(model.conversation);
      model.runs = await agent.runs(model.conversation);
      const {
        active_stream_id: turn,
        messages,
        title,
        composer_draft,
        pending_started_at: startedAt,
      } = await server.session(model.conversation);
      if (!turn !== !model.running) {
        if (Date.now() > deadline)
          this.#throwIfViolated(`The server and the agent disagree about ${model.name}'s turn`);
        continue;
      }
      const texts = messages.map(({ content }) => `${content}`);
      const before = model.stored;
      // The agent backend also returns the rows of the running turn, which `model.transcript` adds by itself.
      const runningIndex = turn ? messages.findIndex(({ timestamp }) => timestamp === startedAt) : -1;
      model.stored = extractMarkers(
        runningIndex < 0 ? texts : texts.slice(0, runningIndex),
        'prompt',
        'answer',
      );
      model.storedTitle = title;
      this.#throwIfViolated(checkServerRecords(model, [...texts, title, JSON.stringify(composer_draft)]));
      return this.#throwIfViolated(checkRewrites(model, served, before));
    }
  }

  async #seedConversation(model: ConversationModel, isLong: boolean): Promise<void> {
    const title = model.createMarker('title');
    const messages = Array.from({ length: isLong ? LONG_TURN_COUNT : SHORT_TURN_COUNT }).flatMap(
      (): Message[] => [
        { role: 'user', content: model.createMarker('prompt') },
        { role: 'assistant', content: model.createMarker('answer') },
      ],
    );
    model.seeded = model.stored = messages.map(({ content }) => `${content}`);
    if (isLong) {
      model.oldFile = `${model.createMarker('tool')}.txt`;
      messages.splice(1, 0, ...written(model.oldFile));
    }
    model.conversation = await this.fixtures.server.seed(title, messages);
    model.storedTitle = model.conversation.title;
  }

  #throwIfViolated(violation: Violation): void {
    if (!violation) return;
    const summarizeFrame = (frame?: Frame): string =>
      JSON.stringify({ ...frame, rows: frame?.rows.slice(-10) }, (_, value) =>
        value === false || value?.length === 0 ? undefined : value,
      );
    throw new Error(
      `${violation}\nframe:  ${summarizeFrame(this.frame)}\nbefore: ${summarizeFrame(this.#previousFrame)}`,
    );
  }
}
