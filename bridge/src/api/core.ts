// The public types of `createCore`.
import type { ModuleSource } from '../module/load.js';
import type { Chat } from './chat.js';
import type { Format } from './format.js';
import type { Message } from './view.js';

export interface FileTool {
  /** Matches alone, and after a prefix such as `mcp__server__`. */
  name: string;
  /** By default `write`. A diff in the result of a `read` tool is not evidence of a change. */
  action?: 'write' | 'delete' | 'move' | 'read';
  /** The argument with the path or paths; for `move`, the new path. By default, those of the known tools. */
  pathArgument?: string;
  /** For `move`, the argument with the old path. */
  fromArgument?: string;
}

export interface Options<HostMessage = Message> {
  /** The shape of the server's messages. By default OpenAI's chat messages, Anthropic's or Hermes's. */
  format?: Format<HostMessage> | undefined;
  /** The host's own tools that change files or show them, besides those of the known agents. */
  fileTools?: readonly FileTool[] | undefined;
  /** Where turnkeep.wasm is. By default, beside this script. */
  module?: ModuleSource | undefined;
  /** Stored data is partitioned by profile. A promise lets the module load meanwhile. */
  profile?: string | Promise<string>;
  /** False keeps everything in memory, as Node always does. */
  storage?: boolean;
  onProblem?: (problem: Problem) => void;
}

export interface Core<HostMessage = Message> {
  /** Puts a conversation on screen. Without an id it is a new one. `rows` narrows the window. */
  open(id?: string, options?: { rows?: number }): Chat<HostMessage>;
  chat(id?: string): Chat<HostMessage>;
  /** While offline, submitted messages wait in the queue. */
  setOnline(online: boolean): void;
  /** Runs several calls, and notifies subscribers once. */
  batch<Value>(calls: () => Value): Value;
  /** Replaces this profile's data with another's. It takes effect before it returns. */
  switchProfile(profile: string): Promise<void>;
  /** Deletes all stored data, of every profile and in every tab. */
  signOut(): Promise<void>;
  /** Stores what is pending, and ends all timers and streams. */
  close(): Promise<void>;
}

/** A failure to show to the user. After `trap` the core has restarted. */
export interface Problem {
  code: 'storage' | 'trap' | 'send' | 'stop' | 'stream';
  error: unknown;
  /** For `send`, `stop` and `stream`, the conversation. */
  conversationId?: string;
  /**
   * For `storage`, what is not kept: `all` input until storage works again, the bytes of one `file`, or one
   * damaged `record`. Each scope is reported once, and `file` once for each `fileName`.
   */
  scope?: 'all' | 'file' | 'record';
  fileName?: string;
}
