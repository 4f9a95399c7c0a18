import type { Snapshot } from '../snapshot.ts';
import {
  acceptFields,
  hasLine,
  type Improvement,
  listPrompts,
  removeContextIndicator,
  turnFields,
} from './improvement.ts';
import { getRowText, isPrompt } from './rows.ts';

export const rewriteImprovements: Improvement[] = [
  {
    // Stock can keep the old answer on screen. After a compression it keeps the edited turn, and does not regenerate.
    name: 'a rewrite removes the turn that was clicked',
    endsSeed: true,
    removeDifference(comparison) {
      const { stock, turnkeep, actionName, history } = comparison;
      const previousRows = (history.at(-1)?.turnkeep.rows ?? []).map(getRowText);
      const isKeptOnlyByStock = (text = ''): boolean =>
        [stock, turnkeep].map(({ rows = [] }) => rows.map(getRowText).includes(text)).join() === 'true,false';
      const oldAnswer = previousRows.findLast((row) => /answer \d|^Answer \d+ begins|^It ends/.test(row));
      if (!isKeptOnlyByStock(oldAnswer)) return;
      const isCompressed = hasLine(stock.rows, 'Compression complete');
      if (isCompressed && /^(regenerate|edit the last prompt)$/.test(actionName))
        acceptFields(comparison, turnFields);
      else if (actionName === 'regenerate')
        stock.rows = (stock.rows ?? []).filter((row) => getRowText(row) !== oldAnswer);
    },
  },
  {
    // `session/retry` keeps the server's cached agent, which reports the removed turn's usage.
    name: "the context indicator omits a removed turn's usage",
    removeDifference({ stock, turnkeep, actionName, history }) {
      const isRetried = [...history.map((step) => step.actionName), actionName].includes('/retry');
      // Every request had the same prompt, so that no remaining turn has reported its usage.
      const isOnlyTurn = new Set(listPrompts(turnkeep)).size === 1;
      const isRunning = hasLine(turnkeep.footer, '[stop]');
      if (isRetried && isOnlyTurn && isRunning && !hasLine(turnkeep.footer, 'Context window'))
        removeContextIndicator(stock);
    },
  },
  {
    // Stock performs it, and the compression fails.
    name: 'a rewrite is refused while a compression runs',
    endsSeed: true,
    removeDifference(comparison) {
      const { stock, turnkeep } = comparison;
      const isRefused = hasLine(turnkeep.notices, 'another change of this conversation is pending');
      if (isRefused && hasLine(turnkeep.rows, 'Compressing') && hasLine(stock.rows, 'Compression failed'))
        acceptFields(comparison, turnFields);
    },
  },
  {
    name: 'a failed Regenerate gives its reason',
    removeDifference({ stock, turnkeep }) {
      const failure = 'toast: Regenerate failed:';
      if (stock.notices?.includes(failure))
        turnkeep.notices = (turnkeep.notices ?? []).map((notice) =>
          notice.startsWith(failure) ? failure : notice,
        );
    },
  },
  {
    // Stock anchors it to a position, so that a prompt which is sent again shows above it.
    name: "a compression's card stays above later prompts",
    removeDifference({ stock, turnkeep }) {
      const findCard = ({ rows = [] }: Snapshot): number =>
        rows.findIndex((row) => row.includes('Compression complete'));
      const [stockIndex, turnkeepIndex] = [findCard(stock), findCard(turnkeep)];
      if (turnkeepIndex >= 0 && stockIndex > turnkeepIndex && isPrompt(stock.rows?.[turnkeepIndex] ?? ''))
        stock.rows?.splice(turnkeepIndex, 0, ...stock.rows.splice(stockIndex, 1));
    },
  },
];
