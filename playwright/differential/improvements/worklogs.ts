import { backend } from '../../support/settings.ts';
import { getOpenName, hasLine, type Improvement, removeContextIndicator } from './improvement.ts';
import { eventPattern, isPrompt, worklogActions, worklogPattern } from './rows.ts';

export const worklogImprovements: Improvement[] = [
  {
    // A gateway's answer is stored as one row that joins all its text. Stock shows that text in the worklog too.
    name: "a gateway's answer shows once",
    removeDifference({ stock, turnkeep }) {
      const isRepeated = (row: string): boolean =>
        /^(Answer \d+ begins|It \w+ (with )?step \d)[^[]*$/.test(row) &&
        !turnkeep.rows?.includes(row) &&
        hasLine(turnkeep.rows, row);
      const removeText = (row: string): string => {
        const reducedRow = row.replace(/ (Answer \d+ begins\.?|It \w+ (with )?step \d\.?)/g, '');
        return worklogPattern.test(row) &&
          !turnkeep.rows?.includes(row) &&
          turnkeep.rows?.includes(reducedRow)
          ? reducedRow
          : row;
      };
      if (backend === 'gateway')
        stock.rows = (stock.rows ?? []).filter((row) => !isRepeated(row)).map(removeText);
    },
  },
  {
    // It holds the partial answer. Its entries are still compared, in the stored row.
    name: 'the worklog of a stopped or failed turn is open',
    disabledActions: worklogActions,
    removeDifference({ stock, turnkeep }) {
      const isEnding = (row = ''): boolean => /^(Task cancelled|Error|[\w ]+ error): /.test(row);
      const collapsedRow = stock.rows?.find(
        (row, index, rows) => /^\[Processed[^\]]*\]$/.test(row) && isEnding(rows[index + 1]),
      );
      if (!collapsedRow) return;
      for (const snapshot of [stock, turnkeep]) {
        snapshot.rows = (snapshot.rows ?? []).map((row, index, rows) =>
          worklogPattern.test(row) && isEnding(rows[index + 1]) ? collapsedRow : row,
        );
      }
    },
  },
  {
    // Stock closes the stream when the server accepts the request, and so can miss the ending.
    name: 'Stop in the sidebar keeps the worklog and the usage',
    endsSeed: true,
    removeDifference({ stock, turnkeep, actionName }) {
      const field = `stored ${getOpenName(stock)}`;
      const stockRow = stock[field]?.at(-1) ?? '';
      const rowWithLog = `${stockRow.slice(0, -1)},"_anchor_activity_scene":`;
      if (actionName !== 'stop from the sidebar' || !turnkeep[field]?.at(-1)?.startsWith(rowWithLog)) return;
      turnkeep[field].splice(-1, 1, stockRow);
      if (!hasLine(stock.footer, 'Context window')) removeContextIndicator(turnkeep);
    },
  },
  {
    // Stock leaves them out whenever it redraws the transcript during a turn.
    name: "earlier turns' worklogs stay during a running turn",
    disabledActions: worklogActions,
    removeDifference({ stock, turnkeep, turnkeepScreen, actionName }) {
      const listEarlierWorklogs = (rows: string[] = []): number[] =>
        rows.flatMap((row, index) =>
          (worklogPattern.test(row) || eventPattern.test(row)) && index < rows.findLastIndex(isPrompt)
            ? [index]
            : [],
        );
      const indexes = listEarlierWorklogs(turnkeep.rows);
      const isInTurn = turnkeepScreen.isBusy || actionName === 'model fails';
      if (!isInTurn || listEarlierWorklogs(stock.rows).length >= indexes.length) return;
      const stockIndexes = listEarlierWorklogs(stock.rows);
      turnkeep.rows = (turnkeep.rows ?? []).filter((_row, index) => !indexes.includes(index));
      stock.rows = (stock.rows ?? []).filter((_row, index) => !stockIndexes.includes(index));
    },
  },
];
