// What is stored of one conversation.
import type { Ending, RunRequest, Transcript } from './protocol.ts';

export interface RunRecord<M, State> {
  id: string;
  /** The id of the tab that holds the connection. */
  owner: string;
  kind: RunRequest<M, State>['kind'];
  options: unknown;
  /** The transcript that the request carries. It is present until the server has accepted the request. */
  proposed?: Transcript<M, State> | undefined;
  isStopping?: boolean | undefined;
}

export interface EndedRun {
  id: string;
  ending: Ending;
  /** The number of leading messages that the run left as they were. */
  unchangedCount: number;
  options: unknown;
}

/** What the transcript holds of a server's history. */
export interface ServerHistory {
  /** Of the newest page, when it was last read. */
  digest: number;
  /** The number of leading messages that came from the server. */
  syncedCount: number;
  /** The cursor of the page before the transcript's first message. Undefined if the server does not page. */
  olderCursor: string | null | undefined;
  /** Where the newest page begins, unless it is the only one. */
  newestPage: { firstId: string; olderCursor: string } | undefined;
}

export interface ThreadRecord<M, State> {
  revision: string;
  /** During a run this is what the request carried. The run's events are in the log. */
  transcript: Transcript<M, State>;
  /** The runs that were stopped or failed, by the id of their last message. */
  endings: Record<string, Ending>;
  run?: RunRecord<M, State> | undefined;
  lastRun?: EndedRun | undefined;
  /** The first message that an edit or a retry has removed, until the new prompt is accepted. */
  replacedId?: string | undefined;
  server?: ServerHistory | undefined;
}

export const createEmptyRecord = <M, State>(): ThreadRecord<M, State> => ({
  revision: '',
  transcript: { messages: [] },
  endings: {},
});

/** Returns a version 4 UUID, which some servers require. `crypto.randomUUID` needs a secure context. */
export function createId(): string {
  const digits = crypto.getRandomValues(new Uint8Array(36));
  return 'xxxxxxxx-xxxx-4xxx-yxxx-xxxxxxxxxxxx'.replace(/[xy]/g, (placeholder, index) => {
    const digit = (digits[index] as number) & 15;
    return (placeholder === 'x' ? digit : (digit & 3) | 8).toString(16);
  });
}
