import type { Artifact } from '../api/view.js';
import type { Effect } from '../engine/dispatcher.js';

/** Returns `previous` with the effect's changes, in order. It keeps `indexByPath` that of the result. */
export function updateArtifacts(
  previous: readonly Artifact[],
  indexByPath: Map<string, number>,
  { changed, removed }: Effect<'artifacts'>,
): Artifact[] {
  let items = previous.slice();
  let isInOrder = !removed.length;
  for (const item of changed) {
    const index = indexByPath.get(item.path) ?? items.length;
    isInOrder &&=
      (items[index - 1] ?? item).order <= item.order && item.order <= (items[index + 1] ?? item).order;
    indexByPath.set(item.path, index);
    items[index] = item;
  }
  if (isInOrder) return items;
  for (const path of removed) indexByPath.delete(path);
  items = items.filter(({ path }) => indexByPath.has(path)).sort((a, b) => a.order - b.order);
  for (const [index, { path }] of items.entries()) indexByPath.set(path, index);
  return items;
}
