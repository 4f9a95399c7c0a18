// The public types of a message format.
import type { Segment } from './view.js';

/** Maps a host's messages to what the core needs, and makes the messages of the rows that are not stored yet. */
export interface Format<HostMessage> {
  /** Names the format in errors. */
  readonly name: string;
  /** Gets any object. Returning undefined or throwing refuses the message with `bad-input`. */
  readMessage(message: HostMessage): MessageFields | undefined;
  createPrompt(prompt: LocalPrompt): HostMessage;
  /** Called when `view.rows` is read after a change. `previous` is the row's last message. */
  createAnswer(answer: LocalAnswer, previous?: HostMessage): HostMessage;
  /** Returns the message of a `gap` row. By default it is an empty answer. */
  createGap?(): HostMessage;
  /** Returns the message of a row that has a newer copy. By default it is `newer`. */
  mergeMessages?(older: HostMessage, newer: HostMessage): HostMessage;
}

export interface MessageFields {
  role: 'user' | 'assistant' | 'tool' | 'other';
  /** The text parts joined, without reasoning. For the role `tool`, the result. */
  text?: string | undefined;
  /** The server's id, or the client's where the server echoes it. Two messages with one id are one row. */
  id?: string | undefined;
  /** A number in the server's store. Unlike `id`, it only tells two messages apart. */
  rowId?: number | undefined;
  /** Unix time, in any unit from seconds to nanoseconds. */
  timestamp?: number | undefined;
  /** The id of the turn or its stream. */
  turnId?: string | undefined;
  /** An assistant's calls, with their outcomes if the message holds them. */
  calls?: readonly ToolCall[] | undefined;
  /** The id of the call that `text` answers. */
  resultOf?: string | undefined;
  /** The results of a `tool` message that has several. */
  results?: readonly ToolCall[] | undefined;
  /** The result is a failure, or the answer is an error. */
  failed?: boolean | undefined;
  /** The server has shortened `text`. */
  clipped?: boolean | undefined;
  /** The server marks this prompt as that of the running turn. */
  active?: boolean | undefined;
  /** The agent began this prompt's turn by itself. */
  byAgent?: boolean | undefined;
}

/** `args` and `result` are text, or any JSON value. */
export interface ToolCall {
  id?: string | undefined;
  name?: string | undefined;
  args?: unknown;
  result?: unknown;
  /** By default, whether there is a `result`. */
  done?: boolean | undefined;
  failed?: boolean | undefined;
}

export interface LocalPrompt {
  readonly id: string;
  readonly text: string;
  /** The names of its files. */
  readonly attachments: readonly string[];
}

export interface LocalAnswer {
  readonly id: string;
  readonly text: string;
  readonly segments: readonly Segment[];
  /** The answer is still growing. */
  readonly isLive: boolean;
}
