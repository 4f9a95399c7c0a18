import { backend } from '../../support/settings.ts';
import type { Action } from './action.ts';
import { cardActions } from './cards.ts';
import { commandActions } from './commands.ts';
import { composerActions } from './composer.ts';
import { modelActions } from './model.ts';
import { panelActions } from './panels.ts';
import { pickerActions } from './pickers.ts';
import { sidebarActions } from './sidebar.ts';
import { transcriptActions } from './transcript.ts';

export const allActions: Action[] = [
  ...composerActions,
  ...modelActions,
  ...commandActions,
  ...transcriptActions,
  ...cardActions,
  ...sidebarActions,
  ...pickerActions,
  ...panelActions,
];

/** The actions of the backend under test. */
export const actions = allActions.filter((action) => (action.backend ?? backend) === backend);

export function getAction(name: string): Action {
  const action = actions.find((action) => action.name === name);
  if (!action) throw new Error(`No action is named "${name}" on the ${backend} backend`);
  return action;
}
