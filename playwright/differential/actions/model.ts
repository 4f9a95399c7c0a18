// What the model does during a held turn.
import { backend } from '../../support/settings.ts';
import type { Client } from '../client.ts';
import { type HeldTurn, streamText } from '../turns.ts';
import type { Action, ActionInput } from './action.ts';

function defineModelStep(
  name: string,
  weight: number,
  play: (turn: HeldTurn, input: ActionInput, client: Client) => Promise<unknown>,
): Action {
  return {
    name,
    weight,
    setup: ['send'],
    isEnabled: ({ turn }) => turn !== undefined && !turn.pendingCall,
    play: (client, input) => play(client.heldTurn as HeldTurn, input, client),
  };
}

function defineOffScreenEnding(
  name: string,
  weight: number,
  departureName: string,
  endTurn: (turn: HeldTurn, input: ActionInput) => Promise<void>,
): Action {
  return {
    name,
    weight,
    setup: ['send', departureName],
    isEnabled: ({ otherTurns }) => otherTurns.some((turn) => !turn.pendingCall),
    async play(client, input) {
      const turn = [...client.turns.heldTurns.values()].find(
        (turn) => turn !== client.heldTurn && !turn.pendingCall,
      );
      if (turn) await endTurn(turn, input);
    },
  };
}

/** The gateway's events reach the page with no acknowledgement, so the step waits for their effect. */
function waitForTranscriptText(client: Client, text: string): Promise<unknown> {
  return client.page.locator('#liveAssistantTurn', { hasText: text }).waitFor({ state: 'attached' });
}

async function requestApproval(turn: HeldTurn, _input: ActionInput, client: Client): Promise<void> {
  turn.pendingCall = { ...(await turn.run.requestApproval()), kind: 'approval' };
  // Until the gateway's request has arrived, it cannot be told from one that is answered.
  if (backend === 'gateway') await client.findControl('#approvalCard.visible, #yoloPill').waitFor();
}

export const modelActions: Action[] = [
  defineModelStep('model finishes', 40, (turn, { text }) => turn.run.finish(`It ends with ${text}.`)),
  defineModelStep('model streams', 4, (turn, { text }) => streamText(turn, `It adds ${text}`)),
  defineModelStep('model fails', 4, (turn) => turn.run.fail('Scripted provider error')),
  defineModelStep('model reasons', 4, async (turn, { text }) => {
    // A model reasons at the start of a round.
    await turn.run.useTool('terminal', { command: 'true' });
    await turn.run.streamReasoning(`It considers ${text}.`);
    await streamText(turn, `It concludes ${text}`);
  }),
  defineModelStep('model writes a file', 6, async (turn, { text }, client) => {
    const path = `${client.workspace}/${text.replaceAll(' ', '-')}.txt`;
    await turn.run.useTool('write_file', { path, content: text });
    await streamText(turn, `It wrote ${text}`);
  }),
  defineModelStep('model updates its task list', 2, async (turn, { text }) => {
    await turn.run.useTool('todo', { todos: [{ id: '1', content: text, status: 'pending' }] });
    await streamText(turn, `It planned ${text}`);
  }),
  defineModelStep('model starts a tool', 4, async (turn, _input, client) => {
    turn.pendingCall = { ...(await turn.run.startBlockingTool()), kind: 'tool' };
    await waitForTranscriptText(client, 'curl');
  }),
  defineModelStep('model requests approval', 4, requestApproval),
  {
    ...defineModelStep('model asks a question', 4, async (turn, { text }) => {
      const call = await turn.run.askQuestion(`Which ${text}?`, ['First choice', 'Second choice']);
      turn.pendingCall = { ...call, kind: 'question' };
    }),
    backend: 'agent',
  },
  {
    name: 'tool completes',
    weight: 40,
    setup: ['model starts a tool'],
    isEnabled: ({ turn }) => turn?.pendingCall?.kind === 'tool',
    async play(client, { text }) {
      const turn = client.heldTurn as HeldTurn;
      if (turn.pendingCall) await turn.run.completeTool(turn.pendingCall);
      turn.pendingCall = undefined;
      await streamText(turn, `It ran ${text}`);
    },
  },
  defineOffScreenEnding('model finishes off screen', 15, 'open Beta', (turn, { text }) =>
    turn.run.finish(`It ends with ${text}.`),
  ),
  defineOffScreenEnding('model fails off screen', 3, 'new chat', (turn) =>
    turn.run.fail('Scripted provider error'),
  ),
];
