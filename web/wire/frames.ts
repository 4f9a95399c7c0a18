// Reads server-sent events. Unlike EventSource this sees events of every name, so no sequence number is skipped.
import { createParser } from 'eventsource-parser';

export interface Frame {
  name: string;
  id: string;
  // biome-ignore lint/suspicious/noExplicitAny: each event has a payload of its own, and the core checks the types.
  data: Record<string, any>;
}

function parseFrameData(text: string): Frame['data'] {
  try {
    return Object(JSON.parse(text));
  } catch {
    return {};
  }
}

/** Calls `onFrame` for each frame, until the stream ends or `onFrame` returns true. */
export async function readFrames(response: Response, onFrame: (frame: Frame) => unknown): Promise<void> {
  const reader = (response.body as ReadableStream).getReader();
  const decoder = new TextDecoder();
  let isDone = false;
  const parser = createParser({
    onEvent({ event = 'message', id = '', data }) {
      isDone ||= onFrame({ name: event, id, data: parseFrameData(data) }) === true;
    },
  });
  try {
    while (!isDone) {
      const { done, value } = await reader.read();
      if (done) return;
      parser.feed(decoder.decode(value, { stream: true }));
    }
  } finally {
    reader.cancel().catch(() => {});
  }
}

export const getString = (value: unknown): string => (typeof value === 'string' ? value : '');
