import type { ServerResponse } from 'node:http';
import { CompletionWriter, getMessageText, type ModelMessage, type ModelRequest } from './completion.ts';
import {
  createRunRecord,
  type Frame,
  type RunRecord,
  type ScriptedRun,
  terminalEvents,
} from './run-record.ts';

/** Matches the user messages that Hermes Agent inserts during a turn. They do not start a run. */
const syntheticMessagePattern =
  /^(\[System: .*\]$|\[Your active task list|\[CONTEXT COMPACTION|You just executed tool calls)/s;
/** Hermes WebUI starts each prompt with this line. The agent joins consecutive user messages, so it can recur. */
const workspacePrefixPattern = /^\[Workspace::v1: .*\]\n/m;

function isSynthetic(message: ModelMessage): boolean {
  const text = getMessageText(message);
  return message.role === 'user' && syntheticMessagePattern.test(text) && !workspacePrefixPattern.test(text);
}

function getSessionId({ messages }: ModelRequest): string {
  return /^(?:- )?Session ID: (\S+)$/m.exec(getMessageText(messages[0]))?.[1] ?? '';
}

function getPrompt({ messages }: ModelRequest): string {
  const prompts = messages.filter((message) => message.role === 'user' && !isSynthetic(message));
  return getMessageText(prompts.at(-1)).split(workspacePrefixPattern).at(-1) ?? '';
}

/**
 * The model's side of one turn of Hermes Agent. A turn has one request per round, and a tool call ends a
 * round. Frames are buffered while no request is open.
 */
export class ModelRun implements ScriptedRun {
  readonly record: RunRecord;
  readonly requests: ModelRequest[] = [];
  readonly #frames: Frame[] = [];
  #writer?: CompletionWriter;
  #pendingToolCallId?: string;
  #promptTokenCount?: number;

  constructor(request: ModelRequest) {
    const { messages: _messages, tools: _tools, ...parameters } = request;
    const conversationId = getSessionId(request);
    this.record = createRunRecord({ conversationId, prompt: getPrompt(request), request: parameters });
  }

  /** Whether `request` is a further round of this run: it has the pending tool result, or is a recovery attempt. */
  isContinuedBy(request: ModelRequest): boolean {
    const lastMessage = request.messages.filter((message) => !isSynthetic(message)).at(-1);
    if (lastMessage?.role === 'tool') {
      const ownIds = [this.#pendingToolCallId, ...this.record.completedToolCallIds];
      return ownIds.includes(lastMessage.tool_call_id ?? '');
    }
    return lastMessage?.role === 'assistant' && getSessionId(request) === this.record.conversationId;
  }

  startRound(request: ModelRequest, response: ServerResponse): void {
    this.requests.push(request);
    if (this.#pendingToolCallId) this.record.completedToolCallIds.push(this.#pendingToolCallId);
    this.#pendingToolCallId = undefined;
    this.#writer = new CompletionWriter(request, response);
    response.on('close', () => {
      if (!response.writableEnded) this.stop();
    });
    this.#flush();
  }

  emit(frame: Frame): void {
    if (this.record.ended) return;
    this.record.ended = terminalEvents.includes(frame.event);
    this.#frames.push(frame);
    this.#flush();
  }

  stop(): void {
    this.record.stopped = true;
    this.emit({ event: 'run.cancelled' });
  }

  #flush(): void {
    while (this.#writer && this.#frames[0]) {
      const frame = this.#frames[0];
      // The terminal frame stays in the buffer, so that it also answers the agent's recovery attempts.
      if (!terminalEvents.includes(frame.event)) this.#frames.shift();
      this.#writeFrame(this.#writer, frame);
    }
  }

  #writeFrame(writer: CompletionWriter, frame: Frame): void {
    switch (frame.event) {
      case 'message.delta':
        writer.writeDelta({ content: String(frame.delta) });
        return;
      case 'reasoning.available':
        writer.writeDelta({ reasoning_content: String(frame.text) });
        return;
      case 'model.usage':
        this.#promptTokenCount = Number(frame.prompt_tokens);
        return;
      case 'tool.started': {
        const id = String(frame.tool_call_id);
        const call = { name: frame.tool, arguments: JSON.stringify(frame.args) };
        this.#pendingToolCallId = id;
        writer.writeDelta({ tool_calls: [{ index: 0, id, type: 'function', function: call }] });
        writer.end(this.#promptTokenCount);
        break;
      }
      case 'run.completed':
        writer.end(this.#promptTokenCount);
        break;
      case 'run.failed':
      case 'run.cancelled':
        writer.fail(String(frame.error ?? 'The test cancelled the run'));
        break;
      default:
        return;
    }
    this.#writer = undefined;
    this.#promptTokenCount = undefined;
  }
}
