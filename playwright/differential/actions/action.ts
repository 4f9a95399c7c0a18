import type { Client } from '../client.ts';
import type { HeldTurn } from '../turns.ts';

/** What decides whether an action is enabled. It describes the stock page. */
export interface PageState {
  /** The running turn of the conversation on screen. */
  turn?: HeldTurn;
  /** The running turns of the other conversations. */
  otherTurns: HeldTurn[];
  /** The name of the conversation on screen, or undefined on the start page. */
  conversationName?: string;

  /** The seeded conversations that the sidebar lists. */
  listedNames: string[];
}

export interface ActionInput {
  /** Text that no other step of the seed uses. */
  text: string;
  /** Returns the same item for both pages. */
  pickItem<Item>(items: readonly Item[]): Item;
}

export interface Action {
  name: string;
  /** The action is enabled only while this selector matches a visible control on both pages. */
  trigger?: string;
  /** The further controls that the action operates. */
  controls?: string[];
  /** The slash commands that the action submits. */
  commands?: string[];
  /** The names of the actions that enable this one in a seeded conversation. */
  setup?: string[];
  /** The relative probability of a random choice, 1 by default. */
  weight?: number;
  /** Replaces `weight` while a turn runs in the conversation on screen. */
  weightDuringTurn?: number;
  /** The only backend on which the action is played. */
  backend?: 'gateway' | 'agent';
  /** Whether the effect outlives the seed's conversations, so that the next seed needs a reload. */
  needsReload?: boolean;
  isEnabled?(state: PageState): boolean;
  play(client: Client, input: ActionInput): Promise<unknown>;
}

/** Defines an action that clicks `selectors` in order. The first is its trigger. */
export function defineClicks(name: string, selectors: string[], fields: Partial<Action> = {}): Action {
  const [trigger, ...controls] = selectors;
  return { name, trigger, controls, play: (client) => client.clickControls(...selectors), ...fields };
}

export const hasTurn = ({ turn }: PageState): boolean => turn !== undefined;

export const hasConversation = ({ conversationName }: PageState): boolean => conversationName !== undefined;
