// What an AG-UI thread holds besides its messages.
import type { AgUiMessage } from 'turnkeep/formats/ag-ui';
import type { Transcript } from '../thread/protocol.ts';

export interface Interrupt {
  id: string;
  reason: string;
  message?: string;
  toolCallId?: string;
  expiresAt?: string;
}

export interface ResumeEntry {
  interruptId: string;
  status: 'resolved' | 'cancelled';
  payload?: unknown;
}

export interface ThreadState {
  /** The state that the agent shares with the page. */
  agentState?: unknown;
  /** The interrupts that ended the last run, and the answers that they have so far. */
  interrupts?: Interrupt[] | undefined;
  resume?: ResumeEntry[] | undefined;
  /** The calls without a result that the client must answer, or that a broken run has left. */
  openCallIds?: string[] | undefined;
}

export type AgUiTranscript = Transcript<AgUiMessage, ThreadState>;
