// The messages of a thread during a run. A message is copied before its first change, because the core holds the original.
import type { AgUiMessage, AgUiToolCall } from 'turnkeep/formats/ag-ui';

export class MessageList {
  items: AgUiMessage[];
  /** The messages that this list has made or copied, and so may change, by id. */
  readonly #ownMessages = new Map<string, AgUiMessage>();

  constructor(messages: AgUiMessage[]) {
    this.items = [...messages];
  }

  editMessageAt(index: number): AgUiMessage | undefined {
    const message = this.items[index];
    if (!message || this.#ownMessages.get(message.id) === message) return message;
    const copy = structuredClone(message);
    this.items[index] = copy;
    if (copy.role !== 'tool') this.#ownMessages.set(copy.id, copy);
    return copy;
  }

  /** Some servers give a tool result the id of its call's message, so a result is never found by id alone. */
  editMessage(id: string): AgUiMessage | undefined {
    return (
      this.#ownMessages.get(id) ??
      this.editMessageAt(this.items.findLastIndex((message) => message.id === id && message.role !== 'tool'))
    );
  }

  insertMessage(message: AgUiMessage, index = this.items.length): AgUiMessage {
    this.items.splice(index, 0, message);
    if (message.role !== 'tool') this.#ownMessages.set(message.id, message);
    return message;
  }

  /** Returns the index of the last message that has this call, or -1. */
  findIssuerIndex(callId: string): number {
    return this.items.findLastIndex(({ toolCalls }) => toolCalls?.some(({ id }) => id === callId));
  }

  findCall(callId: string): AgUiToolCall | undefined {
    return this.items[this.findIssuerIndex(callId)]?.toolCalls?.find(({ id }) => id === callId);
  }

  editCall(callId: string): AgUiToolCall | undefined {
    this.editMessageAt(this.findIssuerIndex(callId));
    return this.findCall(callId);
  }
}
