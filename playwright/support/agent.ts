import { randomUUID } from 'node:crypto';
import { type APIRequestContext, expect } from '@playwright/test';
import type { AuxiliaryKind } from './auxiliary.ts';
import type { ModelRequest } from './completion.ts';
import { pollIntervalsMs, Run } from './run.ts';
import type { RunRecord } from './run-record.ts';
import { type Conversation, Server } from './server.ts';
import { backend, gatewayUrl } from './settings.ts';

export { Run, type ToolCall, type ToolResult } from './run.ts';

type Owner = Pick<Conversation, 'id'>;

/** One model request without tools, which stays unanswered until `reply`. */
export interface HeldCompletion {
  waitForRequest(): Promise<ModelRequest>;
  /** Sends `text`, or the default reply. If called before the request arrives, it scripts the reply. */
  reply(text?: string): Promise<void>;
}

/** The reply of the judge of a `/goal`. */
export function formatVerdict(verdict: 'done' | 'continue', reason = 'Scripted verdict.'): string {
  return JSON.stringify({ verdict, reason });
}

/** A test's client of the scripted server. */
export class Agent {
  readonly #http: APIRequestContext;
  readonly #timeoutMs: number;
  readonly #nextRunIndexes = new Map<string, number>();
  readonly #runsByPrompt: Run[] = [];
  readonly #holdUrls: string[] = [];

  /** `timeoutMs` limits each wait for a request. The default covers a server's first turn, which imports the agent. */
  constructor(http: APIRequestContext, timeoutMs = 30_000) {
    this.#http = http;
    this.#timeoutMs = timeoutMs;
  }

  /** Every run that was started for the conversation, oldest first. */
  runs({ id }: Owner): Promise<RunRecord[]> {
    return this.#queryRuns({ conversation: id });
  }

  async prompts(conversation: Owner): Promise<string[]> {
    return (await this.runs(conversation)).map((run) => run.prompt);
  }

  /** For each run, whether the server asked to stop it. */
  async stops(conversation: Owner): Promise<boolean[]> {
    await this.detectStop(conversation);
    return (await this.runs(conversation)).map((run) => run.stopped);
  }

  /**
   * Hermes Agent does not tell the model of a stop. This marks the conversation's open run as stopped if the
   * chat server reports no active stream. It does nothing on the gateway, which receives a stop request.
   */
  async detectStop(conversation: Owner): Promise<void> {
    const openRun = backend === 'agent' && (await this.runs(conversation)).find((run) => !run.ended);
    if (!openRun || (await new Server(this.#http).getActiveStreamId(conversation.id))) return;
    await this.#http.post(`${gatewayUrl}/v1/runs/${openRun.id}/stop`, { failOnStatusCode: true });
  }

  /** Agent backend: the full request of every round of the conversation, oldest first. */
  async getModelRequests(conversation: Owner): Promise<ModelRequest[]> {
    const runs = (await this.runs(conversation)).map((record) => new Run(this.#http, record));
    return (await Promise.all(runs.map((run) => run.getModelRequests()))).flat();
  }

  /** Waits for the first run of the conversation that this method has not returned yet. */
  async nextRun(conversation: Owner): Promise<Run> {
    const index = this.#nextRunIndexes.get(conversation.id) ?? 0;
    this.#nextRunIndexes.set(conversation.id, index + 1);
    const getRecord = async (): Promise<RunRecord | undefined> => (await this.runs(conversation))[index];
    return new Run(this.#http, await this.#waitForValue(`the agent receives prompt ${index + 1}`, getRecord));
  }

  /**
   * Waits for an open run, in any session, whose prompt contains `substring`. It finds the runs of `/btw`,
   * `/background`, the CLI and the API server. Parallel tests need distinct values of `substring`.
   */
  async waitForRun(substring: string): Promise<Run> {
    const isNew = ({ id, ended }: RunRecord): boolean =>
      !ended && !this.#runsByPrompt.some((run) => run.record.id === id);
    const record = await this.#waitForValue(`the agent receives a prompt with "${substring}"`, async () =>
      (await this.#queryRuns({ prompt: substring })).find(isNew),
    );
    const run = new Run(this.#http, record);
    this.#runsByPrompt.push(run);
    return run;
  }

  /** Agent backend: holds the next request of `kind` that has `substring` in one of its messages. */
  async holdCompletion(kind: AuxiliaryKind, substring: string): Promise<HeldCompletion> {
    const url = `${gatewayUrl}/script/holds/${randomUUID()}`;
    await this.#http.put(url, { data: { kind, substring }, failOnStatusCode: true });
    this.#holdUrls.push(url);
    const getRequest = async (): Promise<ModelRequest | undefined> =>
      (await (await this.#http.get(url)).json()).request;
    return {
      waitForRequest: () => this.#waitForValue(`the model receives a ${kind} request`, getRequest),
      reply: async (text) => {
        await this.#http.post(`${url}/reply`, { data: { text }, failOnStatusCode: true });
      },
    };
  }

  /** Ends the conversation's open runs, so that the server frees its workers. */
  async cancelRuns(conversation: Owner): Promise<void> {
    for (const record of await this.runs(conversation)) {
      if (!record.ended) await new Run(this.#http, record).emit({ event: 'run.cancelled' });
    }
  }

  /** Releases the holds, and ends the runs that `waitForRun` returned. */
  async dispose(): Promise<void> {
    for (const url of this.#holdUrls.splice(0)) await this.#http.delete(url);
    for (const run of this.#runsByPrompt.splice(0)) await run.emit({ event: 'run.cancelled' });
  }

  async #waitForValue<T>(message: string, getValue: () => Promise<T | undefined>): Promise<T> {
    let value: T | undefined;
    const hasValue = async (): Promise<boolean> => {
      value = await getValue();
      return value !== undefined;
    };
    await expect.poll(hasValue, { message, intervals: pollIntervalsMs, timeout: this.#timeoutMs }).toBe(true);
    return value as T;
  }

  async #queryRuns(params: Record<string, string>): Promise<RunRecord[]> {
    return (await this.#http.get(`${gatewayUrl}/script/runs`, { params })).json();
  }
}
