/** One event of the runs API, named by its `event` field. Tests script both backends with these. */
export type Frame = { event: string } & Record<string, unknown>;

/** What a test can learn about a run, which is the agent's side of one turn. */
export interface RunRecord {
  id: string;
  /** Empty if the request names no session. */
  conversationId: string;
  /** The user's text, without the workspace prefix that Hermes WebUI adds for the model. */
  prompt: string;
  /** Whether the client stopped the run. See `Agent.detectStop` for the agent backend. */
  stopped: boolean;
  ended: boolean;
  /** The IDs of the tool calls whose results the model has received. Always empty on the gateway. */
  completedToolCallIds: string[];
  /** The choices that the gateway has received for approval requests. Always empty on the agent backend. */
  approvalChoices: string[];
  /** The body of `POST /v1/runs`, or that of the first model request without `messages` and `tools`. */
  request: Record<string, unknown>;
}

export interface ScriptedRun {
  readonly record: RunRecord;
  emit(frame: Frame): void;
  stop(): void;
}

export const terminalEvents = ['run.completed', 'run.failed', 'run.cancelled'];

export function createRunRecord(fields: Pick<RunRecord, 'conversationId' | 'prompt' | 'request'>): RunRecord {
  return {
    id: crypto.randomUUID(),
    stopped: false,
    ended: false,
    completedToolCallIds: [],
    approvalChoices: [],
    ...fields,
  };
}
