// The events of one run so far. Every tab decodes the same log, and so numbers the core's events alike.
import type { StreamEvent } from 'turnkeep';
import { parseEvent } from './event-parser.ts';
import type { Decoder, Protocol, ProtocolEvent, Transcript } from './protocol.ts';

/** The entry that precedes a replay of the run from its start. Any other entry is one event's JSON. */
export const REPLAY_MARKER = '';

export class RunLog<M, State> {
  entryCount = 0;
  /** Gets each new entry, in the tab that stores them. */
  onEntry: ((entry: string) => void) | undefined;
  /** The core's events since the last replay. `seq` is the index plus one. */
  events: StreamEvent[] = [];
  decoder: Decoder<M, State>;
  /** How many protocol events `decoder` has applied, and the most that any decoder has. */
  appliedCount = 0;
  maxAppliedCount = 0;
  #furthestDecoder: Decoder<M, State>;
  readonly #createDecoder: () => Decoder<M, State>;

  constructor(
    readonly runId: string,
    protocol: Protocol<M, State>,
    base: Transcript<M, State>,
  ) {
    this.#createDecoder = () =>
      protocol.createDecoder(base, runId, (event) => {
        event.seq = this.events.push(event);
      });
    this.decoder = this.#furthestDecoder = this.#createDecoder();
  }

  /** Throws, and logs nothing, if the event violates the protocol. Returns whether it is new, and not replayed. */
  appendEvent(json: string, event: ProtocolEvent): boolean {
    this.decoder.applyEvent(event);
    this.#addEntry(json);
    if (++this.appliedCount <= this.maxAppliedCount) return false;
    this.maxAppliedCount = this.appliedCount;
    this.#furthestDecoder = this.decoder;
    return true;
  }

  beginReplay(): void {
    this.#addEntry(REPLAY_MARKER);
    this.events = [];
    this.appliedCount = 0;
    this.decoder = this.#createDecoder();
  }

  appendStoredEntries(entries: string[]): void {
    for (const entry of entries) {
      if (entry === REPLAY_MARKER) this.beginReplay();
      else this.appendEvent(entry, parseEvent(entry));
    }
  }

  /** A replay that broke off early does not shorten the answer. */
  getTranscript(): Transcript<M, State> {
    return (this.decoder.ending ? this.decoder : this.#furthestDecoder).getTranscript();
  }

  #addEntry(entry: string): void {
    this.entryCount++;
    this.onEntry?.(entry);
  }
}
