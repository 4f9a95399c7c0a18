import { acceptFields, getOpenName, hasLine, type Improvement } from './improvement.ts';

export const statusImprovements: Improvement[] = [
  {
    // Stock updates them only when something else redraws them.
    name: 'titles, row counts, the run status, the YOLO pill and the Stop button are current',
    removeDifference(comparison) {
      const { stock, turnkeep, turnkeepScreen } = comparison;
      const count = String(turnkeepScreen.loadedRowCount);
      if (turnkeep.title?.[1] === count && stock.title?.[1]) stock.title[1] = count;
      const storedTitle = `title: ${JSON.stringify(turnkeep.title?.[0])}`;
      if (stock.title?.[0] === 'Untitled' && stock[`stored ${getOpenName(stock)}`]?.includes(storedTitle))
        stock.title[0] = turnkeep.title?.[0] as string;
      const pill = ' [⚡ YOLO]';
      const hasStockLostPill =
        !hasLine(stock.footer, pill) &&
        comparison.history.some(
          (step) => hasLine(step.stock.footer, pill) && getOpenName(step.stock) === getOpenName(stock),
        ) &&
        !comparison.history.concat(comparison).some((step) => hasLine(step.stock.notices, 'YOLO mode OFF'));
      if (hasStockLostPill) turnkeep.footer = (turnkeep.footer ?? []).map((line) => line.replace(pill, ''));
      if (turnkeepScreen.isBusy && stock.runStatus?.length === 0 && turnkeep.runStatus?.length) {
        turnkeep.rows = (turnkeep.rows ?? []).filter((row) => row !== turnkeep.runStatus?.[0]);
        turnkeep.runStatus = [];
      }
      const storedCount = turnkeep[`stored ${getOpenName(turnkeep)}`]?.filter((line) =>
        line.startsWith('{'),
      ).length;
      if (hasLine(turnkeep.rows, ` Messages ${storedCount} Agent running`)) {
        for (const snapshot of [stock, turnkeep]) {
          snapshot.rows = (snapshot.rows ?? []).map((row) =>
            row.replace(/ Messages \d+ Agent running/, ' Messages Agent running'),
          );
        }
      }
      const withStop = stock.footer?.map((line) =>
        line.replace(/(toward goal… .*)\[disabled disabled\]/, '$1[stop]'),
      );
      if (withStop?.join() === turnkeep.footer?.join()) acceptFields(comparison, /^footer$/);
    },
  },
];
