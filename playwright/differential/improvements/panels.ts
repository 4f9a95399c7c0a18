import { areLinesEqual } from '../snapshot.ts';
import { acceptFields, getOpenName, hasLine, type Improvement, listPrompts } from './improvement.ts';
import { storedRowPattern } from './rows.ts';

/** The messages of a Markdown export, each as `role: text`, without tool calls and results. */
function listExportedRows(lines: string[] = []): string[] {
  const sections = lines
    .join(' ')
    .replace(/(## tool result\s+)?Tool (call: \S+|result:)\s+(`{3,}) .*? \3/g, '')
    .split(/## (?=user|assistant)/)
    .slice(1);
  return sections.map((section) => section.replace(/\s+/g, ' ').replace(' ', ': ').trim());
}

export const panelImprovements: Improvement[] = [
  {
    // Stock exports the rows that it has loaded, with those of commands, and no tool call.
    name: 'the Markdown export is the whole transcript',
    removeDifference(comparison) {
      const { stock, turnkeep, actionName } = comparison;
      if (actionName !== 'export Markdown') return;
      const stockRows = listExportedRows(stock.downloads).filter((row) => storedRowPattern.test(row));
      const turnkeepRows = listExportedRows(turnkeep.downloads).filter((row) => storedRowPattern.test(row));
      const isStored = (row: string): boolean =>
        hasLine(turnkeep[`stored ${getOpenName(turnkeep)}`], row.split(' ').slice(1, 4).join(' '));
      if (
        comparison.turnkeepScreen.isBusy &&
        !stockRows.at(-1)?.startsWith('assistant') &&
        turnkeepRows.at(-1)?.startsWith('assistant')
      )
        turnkeepRows.pop();
      const sharedRows = turnkeepRows.filter((row) => stockRows.includes(row) || !isStored(row));
      if (sharedRows.slice(-stockRows.length).join() === stockRows.join() || stockRows.length === 0) {
        acceptFields(comparison, /^downloads$/);
      }
    },
  },
  {
    // Stock lists it while a turn that this page sent is running.
    name: 'an archived conversation stays out of the sidebar',
    removeDifference({ stock, turnkeep, turnkeepScreen }) {
      const isArchived = hasLine(turnkeep[`stored ${getOpenName(turnkeep)}`], 'archived: true');
      if (!isArchived || !turnkeepScreen.isBusy || hasLine(turnkeep.sidebar, '(active)')) return;
      stock.sidebar = (stock.sidebar ?? []).filter((row) => !row.startsWith('(active)'));
    },
  },
  {
    // Stock refuses too, except after a reload or a return.
    name: "a running turn's prompt cannot be forked",
    endsSeed: true,
    removeDifference(comparison) {
      const { stock, turnkeep, turnkeepScreen } = comparison;
      const isRefused =
        turnkeepScreen.isBusy && hasLine(turnkeep.notices, 'toast: Cannot fork a message still');
      const forkedRow = stock[`stored ${getOpenName(stock)}`]?.at(-1) ?? '';
      const isPromptForked =
        hasLine(stock.notices, 'toast: Forked') && forkedRow.startsWith('{"role":"user"');
      const prompt = listPrompts(turnkeep).at(-1)?.slice('prompt: '.length) ?? '';
      if (isRefused && isPromptForked && forkedRow.includes(JSON.stringify(prompt)))
        acceptFields(comparison, /./);
    },
  },
  {
    // Stock lists a file only while the call that wrote it is among its loaded rows, and keeps its list after /new.
    name: 'Artifacts lists every file that this conversation wrote',
    disabledActions: ['open an artifact'],
    removeDifference({ stock, turnkeep, actionName, history }) {
      const isNew = !turnkeep[`stored ${getOpenName(turnkeep)}`]?.some((line) => line.startsWith('{'));
      if (
        isNew &&
        hasLine(turnkeep.artifacts, 'No artifacts') &&
        areLinesEqual(stock.artifacts, history.at(-1)?.stock.artifacts)
      )
        stock.artifacts = turnkeep.artifacts ?? [];
      const writtenNames = [...history, { actionName }].flatMap((step, index) =>
        step.actionName === 'model writes a file' ? [`step-${index}.txt`] : [],
      );
      const missingNames = [...writtenNames, 'removed.txt', 'seeded.txt'].filter(
        (name) => hasLine(turnkeep.artifacts, name) && !hasLine(stock.artifacts, name),
      );
      if (missingNames.length === 0) return;
      turnkeep.artifacts = (turnkeep.artifacts ?? []).filter(
        (line) => !missingNames.some((name) => line.includes(name)),
      );
      // What remains on stock then is its text for an empty list.
      if (turnkeep.artifacts.length === 0 && !hasLine(stock.artifacts, '[')) stock.artifacts = [];
    },
  },
];
