import { areLinesEqual } from '../snapshot.ts';
import { hasLine, type Improvement, listPrompts } from './improvement.ts';
import {
  choicePattern,
  fileChipsPattern,
  getRowText,
  isPrompt,
  lateResultPattern,
  listCommandRows,
  removeRewriteButtons,
  rewriteButtonPattern,
  worklogPattern,
} from './rows.ts';

export const transcriptImprovements: Improvement[] = [
  {
    name: "Send now, Show in chat, and a command's outcome",
    removeDifference({ turnkeep }) {
      const addition = / ?\{turnkeep-(queue: \[Send now\]|jump: \[Show in chat\]|outcome: [^}]*)\}/g;
      for (const field of ['rows', 'queue', 'artifacts']) {
        turnkeep[field] = (turnkeep[field] ?? []).map((line) => line.replace(addition, '')).filter(Boolean);
      }
    },
  },
  {
    // Stock loads the whole history with each finished turn, and drops the older rows at each return.
    name: 'the loaded window stays as the user left it',

    removeDifference({ stock, turnkeep }) {
      const isLoadButton = (row = ''): boolean => row.startsWith('[Load earlier messages');
      if (areLinesEqual(stock.rows?.slice(0, 2), turnkeep.rows?.slice(0, 2))) return;
      for (const [partial, other] of [
        [stock, turnkeep],
        [turnkeep, stock],
      ] as const) {
        const [button, firstRow = ''] = partial.rows ?? [];
        const index = other.rows?.indexOf(firstRow) ?? -1;
        const skippedCount = other.rows?.slice(0, index).filter((row) => !isLoadButton(row)).length;
        if (isLoadButton(button) && index > 0 && skippedCount) other.rows?.splice(0, index, button as string);
      }
    },
  },
  {
    // Stock has no row for a goal's prompt, and its read after a stop can remove the next prompt's row.
    name: "the running turn's prompt shows",
    disabledActions: [
      'edit the last prompt',
      'regenerate',
      'fork from the last row',
      'fork from the last prompt',
      'copy a row',
      'reply with a selection',
      'refine a selection',
    ],
    removeDifference({ stock, turnkeep, turnkeepScreen }) {
      const rows = turnkeep.rows ?? [];
      const index = rows.findLastIndex(isPrompt);
      const prompt = getRowText(rows[index] ?? '');
      const countPrompts = (rows: string[] = []): number =>
        rows.filter((row) => getRowText(row) === prompt).length;
      const isExpected = rows[index - 1]?.includes('Task cancelled') || prompt.startsWith('user: Reach ');
      if (!turnkeepScreen.isBusy || !isExpected || countPrompts(stock.rows) !== countPrompts(rows) - 1)
        return;
      rows.splice(index, 1);
      removeRewriteButtons(stock, turnkeep);
    },
  },
  {
    // Stock drops them at the next switch, reload or end of a turn, and shows no row for /background itself.
    name: 'command rows stay',
    removeDifference(comparison) {
      const { stock, turnkeep, history } = comparison;
      const commandRows = listCommandRows([...history, comparison], stock);
      const unmatchedStockRows = (stock.rows ?? []).map(getRowText).reverse();
      // With its command's row, a background result always has a prompt to jump to.
      for (const { rows = [] } of hasLine(turnkeep.rows, 'user: /background ') ? [stock, turnkeep] : []) {
        rows.forEach((row, index) => {
          if (row.startsWith('Background result')) rows[index] = row.replace(' [↑ to response]', '');
        });
      }
      // Of equal rows, stock has the newest.
      turnkeep.rows = (turnkeep.rows ?? [])
        .toReversed()
        .filter((row) => {
          const text = getRowText(row);
          const index = unmatchedStockRows.indexOf(text);
          if (index >= 0) return unmatchedStockRows.splice(index, 1);
          if (choicePattern.test(text)) return !comparison.turnkeepScreen.isBusy;
          if (text.startsWith('assistant: Side question'))
            return !history.some((step) => step.stock.rows?.includes(row));
          const queueEntry = `[${text.slice('user: '.length)}]`;
          const wasQueued =
            text.startsWith('user: /') && history.some((step) => hasLine(step.stock.queue, queueEntry));
          if (wasQueued && !hasLine(listPrompts(turnkeep), queueEntry.slice(1, -1))) return false;
          return !commandRows.has(text) && !text.startsWith('user: /background ');
        })
        .reverse();
    },
  },
  {
    // Stock shows only the latest, until its next redraw.
    name: "a steer's row stays with its turn",
    removeDifference({ stock, turnkeep, history }) {
      const isSteer = (row: string): boolean => row.startsWith('Steer ');
      const stockTexts = [...history.map((step) => step.stock), stock].flatMap(({ rows = [] }) =>
        rows.filter(isSteer),
      );
      const isShownOnStock = (row: string): boolean =>
        stockTexts.some((text) => text.startsWith(row.slice(0, 100)));
      if (
        areLinesEqual(stock.rows, turnkeep.rows) ||
        !stock.rows?.filter(isSteer).every((row) => hasLine(turnkeep.rows, row.slice(0, 20)))
      )
        return;
      turnkeep.rows = (turnkeep.rows ?? []).filter((row) => !isSteer(row) || !isShownOnStock(row));
      stock.rows = stock.rows.filter((row) => !isSteer(row));
    },
  },
  {
    // Stock offers them on the rows of a command or a clarify answer, where they act on another turn than the one clicked.
    name: 'Edit and Regenerate stay on the last turn',
    disabledActions: ['edit the last prompt'],
    removeDifference(comparison) {
      const { stock, turnkeep, history } = comparison;
      const commandRows = listCommandRows([...history, comparison], stock);
      const isCommandRow = (row: string): boolean =>
        commandRows.has(getRowText(row)) || choicePattern.test(row) || lateResultPattern.test(row);
      const hasButton = (row: string): boolean => row.search(rewriteButtonPattern) >= 0;
      if (!stock.rows?.some((row) => isCommandRow(row) && hasButton(row))) return;
      if (turnkeep.rows?.some((row) => isCommandRow(row) && hasButton(row))) return;
      removeRewriteButtons(stock, turnkeep);
      // Stock also gives such a row the turn's duration.
      if (!stock.rows.some((row) => lateResultPattern.test(row))) return;
      for (const snapshot of [stock, turnkeep])
        snapshot.rows = (snapshot.rows ?? []).map((row) =>
          row.replace(/ Done in <duration>( scripted-model)?/, ''),
        );
    },
  },
  {
    name: 'an empty conversation shows no loading text after a reload',
    endsSeed: true,
    removeDifference({ stock, turnkeepScreen, actionName }) {
      if (actionName !== 'reload' || turnkeepScreen.loadedRowCount > 0) return;
      stock.rows = (stock.rows ?? []).filter((row) => row !== 'Loading conversation...');
    },
  },
  {
    // Stock erases it when it redraws the transcript for the command's result.
    name: 'the running answer stays after /goal',
    endsSeed: true,
    removeDifference({ stock, turnkeep, turnkeepScreen, actionName, history }) {
      const liveRow = history.at(-1)?.stock.rows?.at(-1) ?? '';
      const isErased = worklogPattern.test(liveRow) && !stock.rows?.includes(liveRow);
      if (actionName !== '/goal' || !turnkeepScreen.isBusy || !isErased) return;
      turnkeep.rows = (turnkeep.rows ?? []).filter((row) => row !== liveRow);
    },
  },
  {
    // After a switch or a reload, stock takes the last finished turn for the running one, and drops its rows.
    name: 'the previous turn stays during a running one',
    removeDifference({ stock, turnkeep, turnkeepScreen, actionName, history }) {
      const hasReturned = [actionName, ...history.map((step) => step.actionName)].some((name) =>
        /^(open |reload)/.test(name),
      );
      if (!hasReturned || !turnkeepScreen.isBusy) return;
      const rows = turnkeep.rows ?? [];
      const promptIndex = rows.findLastIndex(isPrompt);
      const previousTurnLength = promptIndex - rows.slice(0, promptIndex).findLastIndex(isPrompt);
      const missingCount = rows.length - (stock.rows?.length ?? 0);
      if (missingCount > 0 && missingCount <= previousTurnLength)
        rows.splice(promptIndex - missingCount, missingCount);
    },
  },
  {
    // The server stores a failed turn's prompt without a time, and stock drops a running one's files on a reread.
    name: 'a prompt keeps its time and its files',
    removeDifference({ stock, turnkeep, turnkeepScreen }) {
      turnkeep.rows = (turnkeep.rows ?? []).map((row, index, rows) => {
        if (!isPrompt(row)) return row;
        const stockRow = stock.rows?.filter(isPrompt).at(-rows.slice(index).filter(isPrompt).length);
        const reducedRows = [row.replace(' <time>', '')];
        if (turnkeepScreen.isBusy && index === rows.findLastIndex(isPrompt))
          reducedRows.push(row.replace(fileChipsPattern, ''));
        return reducedRows.find((reducedRow) => reducedRow === stockRow) ?? row;
      });
    },
  },
];
