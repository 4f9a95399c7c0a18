import { draftImprovements } from './drafts.ts';
import type { Improvement } from './improvement.ts';
import { panelImprovements } from './panels.ts';
import { queueImprovements } from './queue.ts';
import { rewriteImprovements } from './rewrites.ts';
import { statusImprovements } from './status.ts';
import { transcriptImprovements } from './transcript.ts';
import { worklogImprovements } from './worklogs.ts';

/** The intended differences from stock, in the order in which they are removed. Every other difference fails. */
export const improvements: Improvement[] = [
  ...queueImprovements,
  ...draftImprovements,
  ...transcriptImprovements,
  ...worklogImprovements,
  ...rewriteImprovements,
  ...statusImprovements,
  ...panelImprovements,
];
