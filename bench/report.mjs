// Formats figures as the Markdown of docs/speed.md.

const formatNumber = (value) =>
  Number(value.toPrecision(value < 10 ? 2 : 3)).toLocaleString('en', { maximumFractionDigits: 3 });

export const formatDuration = (ms) =>
  ms === undefined ? '' : ms < 1 ? `${formatNumber(ms * 1000)} µs` : `${formatNumber(ms)} ms`;

export const formatBytes = (count) =>
  count < 1e3
    ? `${count} B`
    : count < 1e6
      ? `${formatNumber(count / 1e3)} KB`
      : `${formatNumber(count / 1e6)} MB`;

export const formatRatio = (ratio) => `${formatNumber(ratio)}×`;

export function formatTable(title, header, rows) {
  if (!rows.length) return '';
  const lines = [header, header.map(() => '---'), ...rows].map((cells) => `| ${cells.join(' | ')} |`);
  return `### ${title}\n\n${lines.join('\n')}\n\n`;
}

const formatTarget = (target, isMet) => (isMet ? target : `${target}: **missed**`);

export const formatRatioTable = (figures) =>
  formatTable(
    'Against the peers',
    ['Work', 'Peer', "Peer's cost", 'Turnkeep', 'Ratio', 'Target'],
    figures.map(({ work, peerName, peer, turnkeep, ratio, unit = formatDuration }) => [
      work,
      peerName,
      unit(peer),
      unit(turnkeep),
      formatRatio(peer / turnkeep),
      ratio ? formatTarget(formatRatio(ratio), peer / turnkeep >= ratio) : '',
    ]),
  );

export const formatLimitTable = (figures) =>
  formatTable(
    'Limits',
    ['Figure', 'Measured', 'Limit'],
    figures.map(({ work, turnkeep, limit, unit = formatDuration }) => [
      work,
      unit(turnkeep),
      limit ? formatTarget(unit(limit), turnkeep <= limit) : '',
    ]),
  );

const formatSides = ([turnkeep, stock]) => [
  formatDuration(stock),
  formatDuration(turnkeep),
  formatRatio(stock / turnkeep),
];

export const formatPageTable = (title, figures) =>
  formatTable(
    title,
    ['Work', 'Stock', 'Turnkeep', 'Ratio', 'Target', 'No throttle: stock', 'Turnkeep', 'Ratio'],
    figures.map(({ work, times, localTimes, ratio }) => [
      work,
      ...formatSides(times),
      formatTarget(formatRatio(ratio), times[1] / times[0] >= ratio),
      ...formatSides(localTimes),
    ]),
  );

/** Returns `oldTables` with the rows of `newTables`. A row replaces the one with its table's title and first cell. */
export function mergeTables(oldTables, newTables) {
  const tables = new Map();
  for (const [, title, lines] of (oldTables + newTables).matchAll(/^### (.+)\n\n((?:\|.*\n)+)/gm)) {
    const rows = lines.split('\n').map((line) => [line.split('|')[1], line]);
    tables.set(title, new Map([...(tables.get(title) ?? []), ...rows.slice(0, -1)]));
  }
  return [...tables].map(([title, rows]) => `### ${title}\n\n${[...rows.values()].join('\n')}\n\n`).join('');
}
