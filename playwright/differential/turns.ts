import type { APIRequestContext } from '@playwright/test';
import { Agent, Run, type ToolCall } from '../support/agent.ts';
import { backend } from '../support/settings.ts';

/** A running turn, which the scripted server holds open until an action ends it. */
export interface HeldTurn {
  streamId: string;
  run: Run;
  /** The last text that was streamed. */
  lastText: string;
  /** A tool call that has no result yet. */
  pendingCall?: ToolCall & { kind: 'tool' | 'approval' | 'question' };
}

export async function streamText(turn: HeldTurn, text: string): Promise<void> {
  turn.lastText = text;
  // The page holds back the last character of live text, so a zero-width space takes that position.
  await turn.run.say(`${text}.\u200b `);
}

/** Plays the model for one page's conversations: starts each answer, and records what the model received. */
export class TurnTracker {
  readonly heldTurns = new Map<string, HeldTurn>();
  readonly #http: APIRequestContext;
  readonly #agent: Agent;
  readonly #startedRunIds = new Set<string>();

  constructor(http: APIRequestContext) {
    this.#http = http;
    this.#agent = new Agent(http);
  }

  /** Pairs the server's `streamId` with a run. Returns false while a turn is starting, ending or running a tool. */
  async syncTurn(id: string, streamId: string | null): Promise<boolean> {
    const turn = this.heldTurns.get(id);
    if (turn && turn.streamId !== streamId) {
      this.heldTurns.delete(id);
      // After Stop, the agent keeps its model request open.
      await turn.run.emit({ event: 'run.cancelled' });
      return false;
    }
    if (!streamId) return true;
    if (turn) return this.#isWaiting(id, turn);
    const run = await this.#takeNewRun(id);
    if (run) {
      const newTurn = { streamId, run, lastText: '' };
      this.heldTurns.set(id, newTurn);
      // If the gateway's last event overtakes its reply to a stop, the server stores nothing of the turn.
      if (backend === 'gateway') await run.emit({ event: 'script.stay_open_on_stop' });
      await streamText(newTurn, `Answer ${this.#startedRunIds.size} begins`);
    }
    return false;
  }

  /** Answers the run of a `/btw` or `/background` session, if it has arrived. */
  async answerSideTask(id: string): Promise<void> {
    const run = await this.#takeNewRun(id);
    await run?.finish('Side answer.');
  }

  /** One line for each parameter set and message that the model or the gateway received. */
  async describeRequests(id: string): Promise<string[]> {
    const lines = [];
    for (const record of await this.#agent.runs({ id })) {
      lines.push(`prompt: ${record.prompt}`, JSON.stringify(record.request));
      if (backend === 'gateway') {
        const {
          id: _id,
          conversationId: _conversationId,
          prompt: _prompt,
          request: _request,
          ...state
        } = record;
        lines.push(JSON.stringify(state));
        continue;
      }
      // Each round repeats the messages of the rounds before it.
      const lastRound = (await new Run(this.#http, record).getModelRequests()).at(-1);
      lines.push(...(lastRound?.messages ?? []).map((message) => JSON.stringify(message)));
    }
    return lines;
  }

  async cancelRuns(id: string): Promise<void> {
    const turn = this.heldTurns.get(id);
    if (turn) await this.#http.get('api/chat/cancel', { params: { stream_id: turn.streamId } });
    await this.#agent.cancelRuns({ id });
  }

  async #takeNewRun(id: string): Promise<Run | undefined> {
    const record = (await this.#agent.runs({ id })).find((run) => !this.#startedRunIds.has(run.id));
    if (!record) return undefined;
    this.#startedRunIds.add(record.id);
    return new Run(this.#http, record);
  }

  async #isWaiting(id: string, turn: HeldTurn): Promise<boolean> {
    const record = (await this.#agent.runs({ id })).find((run) => run.id === turn.run.record.id);
    const call = turn.pendingCall;
    if (!record || record.ended) return false;
    if (!call || call.kind === 'tool') return true;
    const path = call.kind === 'approval' ? 'api/approval/pending' : 'api/clarify/pending';
    const { pending } = await (await this.#http.get(path, { params: { session_id: id } })).json();
    if (pending) return true;
    if (backend === 'gateway' || record.completedToolCallIds.includes(call.tool_call_id)) {
      turn.pendingCall = undefined;
    }
    return false;
  }
}
