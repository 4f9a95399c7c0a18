import { areLinesEqual } from '../snapshot.ts';
import {
  acceptFields,
  getOpenName,
  hasLine,
  type Improvement,
  listPrompts,
  turnFields,
} from './improvement.ts';

const listEntries = (lines: string[] = []): string[] =>
  lines.filter((line) => line.includes('[Remove from queue]'));

const listTexts = (lines?: string[]): string[] =>
  listEntries(lines).map((line) => line.slice(0, line.indexOf(']')));

/** A hidden queue shows only its length. */
const hasSameQueue = (lines?: string[], previousLines?: string[]): boolean =>
  areLinesEqual(listTexts(lines), listTexts(previousLines)) ||
  (listEntries(previousLines).length === 0 && hasLine(previousLines, `${listEntries(lines).length} queued`));

export const queueImprovements: Improvement[] = [
  {
    // Stock calls `send` from inside `send` (/queue, /steer or /interrupt at idle, or a fast interruption), which
    // queues the text although no turn will end to release it.
    name: 'a message does not wait while no turn runs',
    endsSeed: true,
    removeDifference(comparison) {
      const { stock, turnkeep, turnkeepScreen } = comparison;
      const isStockStuck = !hasLine(stock.footer, '[stop]') && hasLine(stock.notices, 'toast: Queued: ');
      const stuckEntries = listEntries(stock.queue);
      if (!isStockStuck || listEntries(turnkeep.queue).length >= stuckEntries.length) return;
      const isSent = turnkeepScreen.isBusy && listPrompts(turnkeep).length > listPrompts(stock).length;
      if (isSent || hasLine(stuckEntries, '[/')) acceptFields(comparison, turnFields);
    },
  },
  {
    // Stock stops the turn and then sends the oldest queued message.
    name: 'an interrupting message goes first',
    endsSeed: true,
    removeDifference(comparison) {
      const { stock, turnkeep, history } = comparison;
      const previous = history.at(-1)?.turnkeep;
      const isInterruption = stock.notices?.some((notice) => /^toast: Interrupted/.test(notice));
      const hasKeptQueue = !!previous?.queue?.length && hasSameQueue(turnkeep.queue, previous.queue);
      if (isInterruption && hasKeptQueue) acceptFields(comparison, turnFields);
    },
  },
  {
    // On stock the stopped turn's cleanup overlaps the next send, which is refused or queued again, loses its
    // rows, or keeps the old conversation on screen.
    name: 'a stopped turn ends before the next message is sent',
    endsSeed: true,
    removeDifference(comparison) {
      const { stock, turnkeep, actionName, history } = comparison;
      const refusal = 'toast: Current session is still running';
      if (hasLine(stock.notices, refusal) && !hasLine(turnkeep.notices, refusal))
        acceptFields(comparison, turnFields);
      if (!hasLine(turnkeep.notices, 'toast: Interrupted') && actionName !== '/interrupt') return;
      const lostRows = turnkeep.rows?.slice(stock.rows?.length) ?? [];
      if (stock.rows?.at(-1)?.startsWith('Task cancelled') && lostRows[0]?.startsWith('user: /'))
        acceptFields(comparison, /^rows$/);
      const isRequeueNotice = (notice: string): boolean =>
        /^toast: (Queued|Current session is still running)/.test(notice);
      if (!turnkeep.notices?.some(isRequeueNotice))
        stock.notices = (stock.notices ?? []).filter((notice) => !isRequeueNotice(notice));
      const hasOldAddress = areLinesEqual(stock.address, history.at(-1)?.stock.address);
      if (['/new', '/branch'].includes(actionName) && hasOldAddress)
        acceptFields(comparison, /^(address|files|rows|title)$/);
    },
  },
  {
    name: 'Stop or an error pauses the queue',
    removeDifference(comparison) {
      const { stock, turnkeep, actionName } = comparison;
      const isEnding = /^(stop|\/stop|model fails)/.test(actionName);
      const hasStockSent = listEntries(stock.queue).length < listEntries(turnkeep.queue).length;
      if (isEnding && hasStockSent && hasLine(turnkeep.queue, '[Resume]'))
        acceptFields(comparison, turnFields);
    },
    converge: (_stock, turnkeep) =>
      turnkeep.clickControls('#queueCard button:text-is("Resume")', '#appTitlebarTitle'),
  },
  {
    // Stock releases one message when a turn ends, and a command starts no turn.
    name: 'the queue continues after a queued command',
    endsSeed: true,
    removeDifference(comparison) {
      const { stock, turnkeep, history } = comparison;
      const [firstEntry, ...otherEntries] = listEntries(history.at(-1)?.stock.queue);
      const isStockStalled =
        !hasLine(stock.footer, '[stop]') && listEntries(stock.queue).length === otherEntries.length;
      const hasContinued = listEntries(turnkeep.queue).length < otherEntries.length;
      if (firstEntry?.startsWith('[/') && isStockStalled && hasContinued)
        acceptFields(comparison, turnFields);
    },
  },
  {
    // Stock skips the repaint because the button has the focus.
    name: 'the queue shows the effect of its buttons at once',
    removeDifference(comparison) {
      const { stock, actionName, history } = comparison;
      const isButton = /^(remove a queued message|combine the queue|clear the queue)$/.test(actionName);
      if (isButton && areLinesEqual(stock.queue, history.at(-1)?.stock.queue))
        acceptFields(comparison, /^queue$/);
    },
    converge: (stock) => stock.page.evaluate('updateQueueBadge(S.session.session_id)'),
  },
  {
    // Stock sends a queued message only while its conversation is open.
    name: 'the queue continues off screen',
    endsSeed: true,
    removeDifference(comparison) {
      const { stock, turnkeep, actionName, history } = comparison;
      if (actionName !== 'model finishes off screen') return;
      for (const field of Object.keys(turnkeep).filter((name) => name.startsWith('model '))) {
        const name = field.slice('model '.length);
        const lastVisit = history.findLast((step) => getOpenName(step.stock) === name);
        const hasSentNext = listPrompts(turnkeep, name).length === listPrompts(stock, name).length + 1;
        if (hasSentNext && lastVisit?.stock.queue?.length)
          acceptFields(comparison, new RegExp(`^((stored|model) ${name}|sidebar)$`));
      }
    },
  },
  {
    name: 'the queue survives a reload',
    endsSeed: true,
    removeDifference(comparison) {
      const { stock, turnkeep, actionName, history } = comparison;
      const isKept = hasSameQueue(turnkeep.queue, history.at(-1)?.turnkeep.queue);
      if (actionName === 'reload' && isKept && stock.queue?.length === 0) acceptFields(comparison, /^queue$/);
    },
  },
];
