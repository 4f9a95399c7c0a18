// The types of turnkeep/global.js.
import type * as Package from 'turnkeep';
import type * as Backend from 'turnkeep/backend';
import type * as Inspect from 'turnkeep/inspect';
import type * as Lineage from 'turnkeep/lineage';

declare global {
  const Turnkeep: typeof Package & typeof Backend & typeof Inspect & typeof Lineage;
}
