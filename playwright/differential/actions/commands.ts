import { sharedWorkspaceName, skillName } from '../environment.ts';
import type { Action } from './action.ts';

/** Defines an action that submits `/command` with one of `argumentLists`. `TEXT` stands for the step's text. */
function defineCommand(command: string, argumentLists = [''], fields: Partial<Action> = {}): Action {
  return {
    name: `/${command}`,
    trigger: '#msg',
    commands: [command],
    play: (client, { text, pickItem }) =>
      client.submitText(`/${command} ${pickItem(argumentLists).replace('TEXT', text)}`.trim()),
    ...fields,
  };
}

/** Hermes Agent's commands that the page has no code for. It sends them as prompts. */
const forwardedCommands = [
  'agents',
  'blueprint',
  'bundles',
  'curator',
  'debug',
  'fast',
  'footer',
  'insights',
  'kanban',
  'learn',
  'memory',
  'profile',
  'rollback',
  'subgoal',
  'suggestions',
  'topup',
  'version',
  'whoami',
  skillName,
];

const needsReload = true;
const duringTurn = { weightDuringTurn: 5, setup: ['send'] };

export const commandActions: Action[] = [
  defineCommand('help'),
  defineCommand('clear'),
  defineCommand('compress', ['', 'TEXT'], { setup: ['open Long'], needsReload }),
  defineCommand('compact', [''], { needsReload }),
  defineCommand('model', ['', 'scripted', 'absent'], { needsReload }),
  defineCommand('workspace', ['', sharedWorkspaceName, 'absent']),
  defineCommand('terminal', [''], { needsReload }),
  defineCommand('new', [''], { weight: 2 }),
  defineCommand('usage', [''], { needsReload }),
  defineCommand('theme', ['', 'light'], { needsReload }),
  defineCommand('personality', ['', 'none', 'concise']),
  defineCommand('skills', ['', 'absent']),
  defineCommand('use', ['', skillName, skillName, 'absent'], { weight: 2 }),
  defineCommand('stop'),
  defineCommand('goal', ['Reach TEXT', 'Reach TEXT', 'status', 'pause', 'resume', 'clear'], { weight: 3 }),
  defineCommand('queue', ['Queued TEXT'], { weightDuringTurn: 12 }),
  defineCommand('interrupt', ['Interrupting TEXT'], duringTurn),
  defineCommand('steer', ['Steering TEXT'], duringTurn),
  defineCommand('title', ['', 'Title TEXT'], { weight: 2 }),
  defineCommand('retry', [''], { weight: 3 }),
  defineCommand('undo', [''], { weight: 3 }),
  defineCommand('btw', ['Aside TEXT'], { weight: 2 }),
  defineCommand('background', ['Task TEXT'], { weight: 2 }),
  defineCommand('status'),
  defineCommand('reasoning', ['', 'hide', 'high'], { needsReload }),
  defineCommand('yolo'),
  defineCommand('branch', ['', 'Branch TEXT'], { weight: 2 }),
  defineCommand('pet'),
  defineCommand('sessions'),
  defineCommand('resume'),
  defineCommand('reload-skills'),
  defineCommand('reload-mcp'),
  defineCommand('codex-runtime'),
  defineCommand('moa'),
  {
    name: 'command without its argument',
    trigger: '#msg',
    play: (client, { pickItem }) =>
      client.submitText(pickItem(['/queue', '/interrupt', '/steer', '/btw', '/background'])),
  },
  { name: 'command of the CLI only', trigger: '#msg', play: (client) => client.submitText('/history') },
  {
    name: 'forwarded command',
    trigger: '#msg',
    commands: forwardedCommands,
    play: (client, { pickItem }) => client.submitText(`/${pickItem(forwardedCommands)}`),
  },
];
