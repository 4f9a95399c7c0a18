/** Named lists of lines: the screen's regions, `notices`, `errors`, and `stored NAME` and `model NAME` per conversation. */
export type Snapshot = Record<string, string[]>;

/** Values that differ between any two runs, on stock too. */
const volatilePatterns: [RegExp, string][] = [
  [/[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}|[0-9a-f]{32}/g, '<id>'],

  [/\/share\/[\w-]+/g, '/share/<token>'],
  [/http:\/\/[\w.-]+:\d+/g, '<origin>'],
  [/differential-[12]/g, '<workspace>'],
  [/\d{4}-\d\d-\d\d[T ]\d\d:\d\d[\d:.]*Z?/g, '<time>'],
  [/\b\d{1,2}:\d\d(:\d\d)?(\s[AP]M)?/g, '<time>'],
  [/\b(\d+m )?\d+(\.\d+)?(ms|s|m)\b/g, '<duration>'],
];

/** Replaces conversation ids by their names and volatile values by placeholders. */
export function normalizeLine(line: string, conversationNames: Map<string, string>): string {
  let result = line;
  for (const [id, name] of conversationNames) result = result.replaceAll(id, `<${name}>`);
  for (const [pattern, placeholder] of volatilePatterns) result = result.replace(pattern, placeholder);
  return result;
}

const storedFields = [
  'title',
  'workspace',
  'model',
  'model_provider',
  'personality',
  'profile',
  'pinned',
  'archived',
  'enabled_toolsets',
  'parent_session_id',
  'pending_user_message',
  'pending_attachments',
];

/** Row fields that hold a clock reading, or a value derived from one. */
const timingFieldPattern = /^(timestamp|_ts|.*_at|.*[dD]uration.*|_turnTps|_firstTokenMs)$/;

interface StoredConversation extends Record<string, unknown> {
  messages: Record<string, unknown>[];
  composer_draft?: { text?: string; files?: { name: string }[] };
}

interface StoredWorklog {
  lifecycle?: object;
  activity_rows?: { role: string; status: string; text: string; tool?: { name: string; args: object } }[];
}

function omitVolatileFields(key: string, value: unknown): unknown {
  if (key !== '_anchor_activity_scene') return timingFieldPattern.test(key) ? undefined : value;
  // The worklog's ids and sequence numbers depend on how tokens fell into frames.
  const { lifecycle, activity_rows: rows = [] } = value as StoredWorklog;
  return {
    lifecycle,
    rows: rows.map(({ role, status, text, tool }) => [role, status, text, tool?.name, tool?.args]),
  };
}

/** Describes the reply to `GET /api/session`. */
export function describeStored(session: StoredConversation): string[] {
  return [
    ...storedFields.map((field) => `${field}: ${JSON.stringify(session[field] ?? null)}`),
    `project: ${Boolean(session.project_id)}`,
    `shared: ${Boolean(session.share_token)}`,
    `draft text: ${JSON.stringify(session.composer_draft?.text ?? '')}`,
    `draft files: ${(session.composer_draft?.files ?? []).map((file) => file.name)}`,
    ...session.messages.map((message) => JSON.stringify(message, omitVolatileFields)),
  ];
}

export function areLinesEqual(first: string[] = [], second: string[] = []): boolean {
  return first.length === second.length && first.every((line, index) => line === second[index]);
}

export function getDifferingFields(stock: Snapshot, turnkeep: Snapshot): string[] {
  return Object.keys({ ...stock, ...turnkeep }).filter(
    (field) => !areLinesEqual(stock[field], turnkeep[field]),
  );
}

function countCommonPrefix(first: ArrayLike<string>, second: ArrayLike<string>): number {
  let count = 0;
  while (count < first.length && first[count] === second[count]) count++;
  return count;
}

/** Formats the lines of `field` that only one side has or, if there are none, those whose position differs. */
export function formatDifference(field: string, stock: string[] = [], turnkeep: string[] = []): string {
  const maxLineLength = 400;
  const start = countCommonPrefix(stock, turnkeep);
  const tails = [stock.slice(start), turnkeep.slice(start)] as const;
  const suffixLength = countCommonPrefix(tails[0].toReversed(), tails[1].toReversed());
  const column = countCommonPrefix(tails[0][0] ?? '', tails[1][0] ?? '');
  const formatSide = (side: string, lines: string[]): string[] => {
    const otherLines = lines === tails[0] ? tails[1] : tails[0];
    const changed = lines.slice(0, lines.length - suffixLength);
    const unmatched = changed.filter((line) => !otherLines.includes(line));
    const differing = unmatched.length > 0 ? unmatched : changed;
    if (differing.length === 0) return [`    ${side} (nothing)`];
    return differing.map((line, index) => {
      const offset = index === 0 && line.length > maxLineLength ? Math.max(0, column - 100) : 0;
      return `    ${side} ${offset ? '…' : ''}${line.slice(offset, offset + maxLineLength)}`;
    });
  };
  return [
    `${field} from line ${start + 1}:`,
    ...formatSide('stock   ', tails[0]),
    ...formatSide('turnkeep', tails[1]),
  ].join('\n');
}
