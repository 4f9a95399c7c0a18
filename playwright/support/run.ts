import { randomUUID } from 'node:crypto';
import { type APIRequestContext, expect } from '@playwright/test';
import { getMessageText, type ModelRequest } from './completion.ts';
import type { Frame, RunRecord } from './run-record.ts';
import { backend, gatewayUrl } from './settings.ts';

export interface ToolCall {
  tool: string;
  tool_call_id: string;
}

/** What the gateway reports. On the agent backend the tool executes, and this is ignored. */
export interface ToolResult {
  /** A gateway may repeat the call's arguments or leave them out. */
  args?: object;
  preview?: string;
  error?: boolean;
}

export const pollIntervalsMs = [25, 50, 100];
const toolTimeoutMs = 30_000;

/** The agent's side of one turn, driven a step at a time. */
export class Run {
  /** The record at the time when the run was fetched. */
  readonly record: RunRecord;
  readonly #http: APIRequestContext;
  readonly #url: string;

  constructor(http: APIRequestContext, record: RunRecord) {
    this.#http = http;
    this.#url = `${gatewayUrl}/script/runs/${record.id}`;
    this.record = record;
  }

  get prompt(): string {
    return this.record.prompt;
  }

  async emit(...frames: Frame[]): Promise<void> {
    await this.#http.post(`${this.#url}/frames`, { data: frames, failOnStatusCode: true });
  }

  /** Streams each text as one token. */
  say(...texts: string[]): Promise<void> {
    return this.emit(...texts.map((delta) => ({ event: 'message.delta', delta })));
  }

  streamReasoning(text: string): Promise<void> {
    return this.emit({ event: 'reasoning.available', text });
  }

  async startTool(tool: string, args: object, callId = `call_${randomUUID()}`): Promise<ToolCall> {
    const call = { tool, tool_call_id: callId };
    await this.emit({ event: 'tool.started', ...call, args });
    return call;
  }

  /** Starts a terminal command that runs until `completeTool`, on either backend. */
  startBlockingTool(): Promise<ToolCall> {
    const callId = `call_${randomUUID()}`;
    return this.startTool('terminal', { command: `curl -s ${gatewayUrl}/script/barriers/${callId}` }, callId);
  }

  /** On the agent backend, waits until the tool has executed and the model has its result. */
  async completeTool(call: ToolCall, result: ToolResult = {}): Promise<void> {
    if (backend === 'gateway') return this.emit({ event: 'tool.completed', ...call, ...result });
    await this.#http.delete(`${gatewayUrl}/script/barriers/${call.tool_call_id}`);
    const getCompletedIds = async (): Promise<string[]> =>
      ((await (await this.#http.get(this.#url)).json()) as RunRecord).completedToolCallIds;
    await expect
      .poll(getCompletedIds, {
        message: `the model receives the result of ${call.tool}`,
        intervals: pollIntervalsMs,
        timeout: toolTimeoutMs,
      })
      .toContain(call.tool_call_id);
  }

  async useTool(tool: string, args: object, result?: ToolResult): Promise<void> {
    await this.completeTool(await this.startTool(tool, args), result);
  }

  async finish(...lastTexts: string[]): Promise<void> {
    await this.say(...lastTexts);
    await this.emit({ event: 'run.completed', usage: {} });
  }

  /** Ends the run with a provider error. */
  fail(error: string): Promise<void> {
    return this.emit({ event: 'run.failed', error });
  }

  /** Calls a command that needs approval. The default one removes a path that does not exist. */
  async requestApproval(command = 'rm -r ./absent-directory'): Promise<ToolCall> {
    const call = await this.startTool('terminal', { command });
    // Hermes Agent asks by itself, and the model server ignores this frame.
    const choices = ['once', 'session', 'always', 'deny'];
    await this.emit({ event: 'approval.request', command, description: 'recursive delete', choices });
    return call;
  }

  /** Agent backend: shows a clarify card. */
  askQuestion(question: string, choices?: string[]): Promise<ToolCall> {
    return this.startTool('clarify', { question, choices });
  }

  /** Agent backend: reports a nearly full context in a tool round. The conversation needs about 30 turns. */
  async triggerCompression(): Promise<void> {
    await this.emit({ event: 'model.usage', prompt_tokens: 120_000 });
    await this.completeTool(await this.startTool('terminal', { command: 'true' }));
  }

  /** Agent backend: the full body of each round's request, oldest first. */
  async getModelRequests(): Promise<ModelRequest[]> {
    return (await this.#http.get(`${this.#url}/requests`, { failOnStatusCode: true })).json();
  }

  /** Agent backend: completes `call` and returns its result as the model received it. */
  async getToolResult(call: ToolCall): Promise<string> {
    await this.completeTool(call);
    const messages = (await this.getModelRequests()).flatMap((request) => request.messages);
    return getMessageText(messages.find((message) => message.tool_call_id === call.tool_call_id));
  }
}
