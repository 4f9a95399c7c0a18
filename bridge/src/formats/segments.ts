// Reads the segments of a local answer, for the formats that make a message of them.
import type { Segment } from '../api/view.js';

export const listToolSegments = (segments: readonly Segment[]): Segment[] =>
  segments.filter(({ kind }) => kind === 'tool');

const argumentsBySegment = new WeakMap<Segment, Record<string, unknown>>();

function parseObject(json: string): Record<string, unknown> {
  try {
    const value = JSON.parse(json);
    return value && typeof value === 'object' ? value : {};
  } catch {
    return {};
  }
}

/** Parses each segment once, and not for every token. Arguments that are no JSON object give an empty one. */
export function parseArguments(segment: Segment): Record<string, unknown> {
  const args = argumentsBySegment.get(segment) ?? parseObject(segment.args);
  argumentsBySegment.set(segment, args);
  return args;
}
