import { areLinesEqual, type Snapshot } from '../snapshot.ts';
import {
  acceptFields,
  acceptStoredValue,
  type Comparison,
  getOpenName,
  hasLine,
  type Improvement,
  listPrompts,
  turnFields,
} from './improvement.ts';

const emptyComposer = '["" ';

/** The actions after which a prompt can be sent that is not the composer's. */
const indirectSendPattern = /^(edit the last prompt|model |stop)/;

/** Whether `line` holds a steer that stock accepted earlier, and that no answered request contained. */
function hasUnreadSteer({ stock, actionName, history }: Comparison, line: string): boolean {
  const steers = history
    .flatMap((step) => step.stock.rows ?? [])
    .flatMap((row) => /^Steer (.+)/.exec(row)?.[1] ?? []);
  const isRead = (text: string): boolean =>
    Object.values(stock)
      .flat()
      .some(
        (line) => line.includes('OUT-OF-BAND') && line.startsWith('{"role":"tool"') && line.includes(text),
      );
  const lineText = line.replace(/\\n|\s/g, '');
  return steers.some(
    (text) =>
      lineText.includes(text.replace(/\s/g, '')) &&
      (/^(model fails|stop|\/stop)/.test(actionName) || !isRead(text)),
  );
}

export const draftImprovements: Improvement[] = [
  {
    // Stock loses the text.
    name: 'a steer that the agent did not read returns to the user',
    removeDifference(comparison) {
      const { stock, turnkeep } = comparison;
      const isReturned = (line: string): boolean => hasUnreadSteer(comparison, line);
      if (!hasLine(turnkeep.rows, 'no sign that the agent read your steer')) return;
      const hasChangedComposer =
        !areLinesEqual(stock.composer, turnkeep.composer) && turnkeep.composer?.some(isReturned);
      if (!hasChangedComposer && !turnkeep.unsent?.some(isReturned)) return;
      turnkeep.unsent = turnkeep.unsent?.filter((line) => !isReturned(line)) ?? [];
      if (hasChangedComposer) acceptFields(comparison, /^(composer|footer)$/);
    },
    async converge(stock, turnkeep) {
      await turnkeep.page.locator('#msg').fill(await stock.page.locator('#msg').inputValue());
      const discardButton = '.turnkeep-unsent button:text-is("Discard")';
      while (await turnkeep.findControl(discardButton).isVisible())
        await turnkeep.clickControls(discardButton);
      await turnkeep.resetEvents();
      await stock.resetEvents();
    },
  },
  {
    name: 'a steer that the agent did not read returns to its draft, off screen',
    endsSeed: true,
    removeDifference(comparison) {
      acceptStoredValue(
        comparison,
        'draft text',
        (_stockText, turnkeepText, name) =>
          name !== getOpenName(comparison.turnkeep) && hasUnreadSteer(comparison, turnkeepText),
      );
    },
  },
  {
    // Stock sends an edited or queued prompt through the composer, which erases what was typed there.
    name: 'an edit or a queued message leaves the draft alone',
    removeDifference(comparison) {
      const { stock, turnkeep, actionName, history } = comparison;
      const previous = history.at(-1);
      if (!previous || !indirectSendPattern.test(actionName)) return;
      const hasSent =
        listPrompts(stock).length > listPrompts(previous.stock).length ||
        (stock.queue?.length ?? 0) < (previous.stock.queue?.length ?? 0);
      const isKept = areLinesEqual(turnkeep.composer, previous.turnkeep.composer);
      const isErased = hasLine(stock.composer, emptyComposer) && !hasLine(turnkeep.composer, emptyComposer);
      if (hasSent && isKept && isErased) acceptFields(comparison, /^(composer|footer)$/);
    },
    converge: (_stock, turnkeep) => turnkeep.page.locator('#msg').fill(''),
  },
  {
    // Stock sends what is staged for the next message along with the edited or queued one.
    name: 'an edit or a queued message leaves staged files and quotes alone',
    endsSeed: true,
    removeDifference(comparison) {
      const { stock, turnkeep, actionName, history } = comparison;
      const previous = history.at(-1);
      if (!previous || !indirectSendPattern.test(actionName)) return;
      const isKept = (field: string): boolean =>
        stock[field]?.length === 0 &&
        turnkeep[field]?.length !== 0 &&
        areLinesEqual(turnkeep[field], previous.turnkeep[field]);
      const hasSameCount = listPrompts(stock).length === listPrompts(turnkeep).length;
      if (hasSameCount && ['tray', 'quotes'].some(isKept))
        acceptFields(comparison, /^(stored .*|model .*|rows|tray|quotes|composer|footer)$/);
    },
  },
  {
    name: 'a prompt that is sent again keeps its files',
    endsSeed: true,
    removeDifference(comparison) {
      const { stock, turnkeep, actionName, history } = comparison;
      const isResend =
        /^(edit the last prompt|\/retry)$/.test(actionName) ||
        hasLine(history.at(-1)?.stock.queue, '[/retry]');
      const hasFiles = (snapshot: Snapshot): boolean =>
        hasLine(snapshot[`stored ${getOpenName(snapshot)}`], 'pending_attachments: [{');
      if (isResend && hasFiles(turnkeep) && !hasFiles(stock)) acceptFields(comparison, turnFields);
    },
  },
  {
    // Stock carries it into a new conversation.
    name: 'typed text stays with its conversation',
    removeDifference(comparison) {
      const { stock, turnkeep, history } = comparison;
      const previous = history.at(-1)?.stock;
      if (!previous || getOpenName(stock) === getOpenName(previous)) return;
      const isCarried =
        areLinesEqual(stock.composer, previous.composer) && !hasLine(stock.composer, emptyComposer);
      if (isCarried && hasLine(turnkeep.composer, emptyComposer))
        acceptFields(comparison, /^(composer|footer)$/);
    },
    converge: (stock) => stock.page.locator('#msg').fill(''),
  },
  {
    // Stock saves only on a keystroke, so a submitted command returns to the composer at the next visit.
    name: 'the stored draft follows the composer',
    removeDifference(comparison) {
      const { turnkeep } = comparison;
      const names = (turnkeep.tray ?? []).map((line) => /[\w-]+\.\w+/.exec(line)?.[0]);
      acceptStoredValue(comparison, 'draft text', (stockText, turnkeepText, name) =>
        name === getOpenName(turnkeep)
          ? hasLine(turnkeep.composer, `[${turnkeepText} `)
          : stockText.startsWith('"/') && turnkeepText === '""',
      );
      acceptStoredValue(
        comparison,
        'draft files',
        (_stockNames, turnkeepNames, name) =>
          turnkeepNames === (name === getOpenName(turnkeep) ? names.join() : ''),
      );
    },
    converge: (stock, turnkeep) => stock.copyStoredDrafts(turnkeep),
    isServerOnly: true,
  },
  {
    // Stock restores it from the stored draft if the conversation is read again meanwhile.
    name: 'a command that has run leaves the composer',
    removeDifference(comparison) {
      const { stock, turnkeep, actionName } = comparison;
      const isRestored = actionName.startsWith('/') && hasLine(stock.composer, `["${actionName}`);
      if (isRestored && hasLine(turnkeep.composer, emptyComposer))
        acceptFields(comparison, /^(composer|footer)$/);
    },
    converge: (stock) => stock.page.locator('#msg').fill(''),
  },
  {
    // Stock carries them into the next conversation, and loses them on a reload.
    name: 'staged files stay with their conversation',
    endsSeed: true,
    removeDifference(comparison) {
      const { stock, turnkeep, actionName, history } = comparison;
      const previous = history.at(-1);
      if (!previous?.stock.tray?.length || areLinesEqual(stock.tray, turnkeep.tray)) return;
      const hasSwitched = getOpenName(stock) !== getOpenName(previous.stock) && turnkeep.tray?.length === 0;
      const isKept = actionName === 'reload' && areLinesEqual(turnkeep.tray, previous.turnkeep.tray);
      if (!hasSwitched && !isKept) return;
      acceptFields(comparison, /^(tray|footer)$/);
      acceptStoredValue(comparison, 'draft files', () => true);
    },
  },
];
