// Every text in a run consists of unique markers. `B12q05` is marker 5 of
// conversation B under seed 12, and a prompt. This exposes any misplaced, duplicated or lost text.

const letters = { prompt: 'q', answer: 'a', file: 'f', tool: 't', title: 'n' };

export type MarkerKind = keyof typeof letters;

/** The number has a fixed width, so that a partly streamed marker does not match. */
export const formatMarker = (owner: string, markerKind: MarkerKind, number: number): string =>
  `${owner}${letters[markerKind]}${String(number).padStart(2, '0')}`;

export const getMarkerOwner = (marker: string): string => marker.slice(0, -3);

export const hasKind = (marker: string, markerKind: MarkerKind): boolean =>
  marker.at(-3) === letters[markerKind];

/** Returns the markers of these kinds, or all markers if `markerKinds` is empty. */
export function extractMarkers(texts: string | string[], ...markerKinds: MarkerKind[]): string[] {
  const markers = `${texts}`.match(/[A-C]\d+[a-z]\d\d/g) ?? [];
  return markerKinds.length
    ? markers.filter((marker) => markerKinds.some((markerKind) => hasKind(marker, markerKind)))
    : markers;
}

/** Returns the multiset difference of `markers` and `removed`. */
export function subtractMarkers(markers: string[], removed: string[]): string[] {
  const rest = [...markers];
  for (const marker of removed) if (rest.includes(marker)) rest.splice(rest.lastIndexOf(marker), 1);
  return rest;
}
