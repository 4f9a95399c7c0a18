import type { ServerResponse } from 'node:http';
import { CompletionWriter, getMessageText, type ModelRequest } from './completion.ts';

/** The purpose of a model request that has no tools. */
export type AuxiliaryKind = 'verdict' | 'summary' | 'title' | 'other';

export interface AuxiliaryFilter {
  kind: AuxiliaryKind;
  /** Text that one of the request's messages must contain. */
  substring: string;
}

export const defaultReplies: Record<AuxiliaryKind, string> = {
  verdict: JSON.stringify({ verdict: 'done', reason: 'The scripted goal is met.' }),
  summary: 'Scripted summary of the earlier turns.',
  title: 'Scripted Title',
  other: 'OK',
};

function getKind({ messages }: ModelRequest): AuxiliaryKind {
  const instructions = getMessageText(messages[0]).slice(0, 300);
  if (/\bjudge\b/i.test(instructions)) return 'verdict';
  if (/\bsummarization\b/i.test(instructions)) return 'summary';
  return /\btitle\b/i.test(instructions) ? 'title' : 'other';
}

/** Intercepts one auxiliary request. The request and the reply may arrive in either order. */
export class AuxiliaryHold {
  readonly filter: AuxiliaryFilter;
  request?: ModelRequest;
  #resolveReply: (text: string) => void = () => {};
  readonly reply = new Promise<string>((resolve) => {
    this.#resolveReply = resolve;
  });

  constructor(filter: AuxiliaryFilter) {
    this.filter = filter;
  }

  release(text = defaultReplies[this.filter.kind]): void {
    this.#resolveReply(text);
  }
}

/** Replies with the text of the first unused hold that matches `request`, or else with the default. */
export async function answerAuxiliaryRequest(
  request: ModelRequest,
  response: ServerResponse,
  holds: AuxiliaryHold[],
): Promise<void> {
  const kind = getKind(request);
  const text = request.messages.map(getMessageText).join('\n');
  const hold = holds.find(
    ({ filter, request: matched }) => !matched && filter.kind === kind && text.includes(filter.substring),
  );
  if (hold) hold.request = request;
  const writer = new CompletionWriter(request, response);
  writer.writeDelta({ content: (await hold?.reply) ?? defaultReplies[kind] });
  writer.end();
}
