import type { RunRecord } from '../support/run-record.ts';
import type { Conversation } from '../support/server.ts';
import { extractMarkers, formatMarker, type MarkerKind, subtractMarkers } from './markers.ts';

/** The reference model of one conversation. It records the user, the agent and the server, and reads nothing from Turnkeep. */
export class ConversationModel {
  readonly name: string;
  conversation!: Conversation;
  #markerCount = 0;

  /** The markers of the initial transcript. */
  seeded: string[] = [];
  /** A file written before the first page of rows. */
  oldFile: string | undefined;
  /** Each prompt and file marker that the user has entered and not erased, as often as it was entered. */
  entered: string[] = [];
  /** The entered markers that have not been submitted. */
  draft: string[] = [];
  /** The files that were submitted with each prompt marker. */
  readonly filesByPrompt = new Map<string, string[]>();
  lastSent = '';
  /** Markers sent before any row had loaded. They cannot be matched to a stored row until the server responds. */
  readonly sentBeforeLoad: string[] = [];
  /** The markers entered before the last command. */
  beforeCommand: string[] = [];

  /** The runs that the agent received. */
  runs: RunRecord[] = [];
  /** The answer markers, by run ID. */
  readonly answers = new Map<string, string[]>();
  /** The IDs of the runs that have streamed text since their last tool call. */
  readonly runsWithRoundText = new Set<string>();

  /** The markers of the server's transcript. */
  stored: string[] = [];
  storedTitle = '';
  /** The markers that undos and edits removed from it. */
  readonly removed: string[] = [];
  /** Requested rewrites that the server has not applied. `index` is the last prompt's position in `stored`. */
  readonly rewrites: { kind: 'undo' | 'edit'; index: number }[] = [];
  rewriteCount = 0;

  /** A start or an upload failed, so a displayed prompt may be removed. */
  hasFailedSend = false;
  /** The response to a start was lost, so the page may keep an unsent item that was delivered. */
  hasUnconfirmedStart = false;
  /** A stop or a failure has occurred, so the queue may be paused. */
  mayPause = false;
  /** A read failed in this visit, so the rows may be old or missing. */
  hasFailedRead = false;

  constructor(name: string) {
    this.name = name;
  }

  createMarker(markerKind: MarkerKind): string {
    return formatMarker(this.name, markerKind, this.#markerCount++);
  }

  get running(): RunRecord | undefined {
    return this.runs.find((run) => !run.ended);
  }

  /** The prompt and file markers that reached the agent. */
  get delivered(): string[] {
    return extractMarkers(this.runs.map((run) => run.prompt));
  }

  get undelivered(): string[] {
    return subtractMarkers(this.entered, this.delivered);
  }

  /** Every prompt and answer in the order in which they happened, removed ones too. */
  get history(): string[] {
    return [...this.seeded, ...this.runs.flatMap((run) => this.#getTurnMarkers(run))];
  }

  /** The markers that an up-to-date page shows. */
  get transcript(): string[] {
    return [...this.stored, ...(this.running ? this.#getTurnMarkers(this.running) : [])];
  }

  /** Hermes WebUI may store nothing of a turn that is stopped. Then only the page has it. */
  get unstored(): string[] {
    return subtractMarkers(this.history, [...this.transcript, ...this.removed]);
  }

  #getTurnMarkers({ id, prompt }: RunRecord): string[] {
    return [...extractMarkers(prompt, 'prompt'), ...(this.answers.get(id) ?? [])];
  }
}
