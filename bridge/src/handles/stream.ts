import type { Stream, StreamEvent, Verdict } from '../api/result.js';
import type { Engine } from '../engine/engine.js';
import { convertToText } from '../marshal/content.js';
import { marshalRow, readMessage } from '../marshal/row.js';
import { validateInput } from '../marshal/validate.js';
import type { Mirror } from '../view/mirror.js';
import { takeTicket } from './ticket.js';

export function createStream(engine: Engine, getMirror: () => Mirror, streamId: string): Stream {
  /** The ending has been applied already, so an error in its rows becomes `history.error` and is not thrown. */
  function commitFinalRows(event: StreamEvent): void {
    const ticket = takeTicket(engine, getMirror().id, 'final', streamId);
    try {
      ticket.commit(event);
    } catch (error) {
      ticket.fail(error);
    }
  }

  function pushDetailedEvent(event: StreamEvent): Verdict {
    const { type: kind, seq, rows, renamed, messages } = event;
    validateInput(Array.isArray(rows ?? []), 'rows must be an array');
    validateInput(Array.isArray(messages ?? []), 'messages must be an array');
    const detail = {
      ...event,
      args: convertToText(event.args),
      meta: convertToText(event.meta),
      approvals: null,
      questions: null,
      rows: messages?.map((message, index) =>
        marshalRow(readMessage(engine.format, message, 'messages', index)),
      ),
      final: !!rows,
      count: rows?.length,
    };
    const verdict = (engine.driver ?? engine).step(
      {
        type: 'stream',
        conversation: getMirror().id,
        stream: streamId,
        seq,
        kind,
        text: event.text,
        numbered: seq === 0,
        segment: event.id,
        detail,
      },
      { result: event },
    )?.verdict as Verdict;
    if (verdict === 'applied') {
      if (renamed) engine.step({ type: 'rename', conversation: getMirror().id, to: renamed });
      if (rows) commitFinalRows(event);
    }
    return verdict;
  }

  return {
    push(event) {
      const kind = event?.type;
      if (kind !== 'token' && kind !== 'reasoning' && kind !== 'toolInput') {
        validateInput(typeof kind === 'string', 'A stream event needs a type');
        return engine.runBatch(() => pushDetailedEvent(event));
      }
      const mirror = getMirror();
      const { seq } = event;
      const tokenEvent = {
        type: 'stream',
        conversation: mirror.id,
        stream: streamId,
        seq,
        kind,
        text: event.text,
        numbered: seq === 0,
        segment: event.id,
      } as const;
      return engine.step(tokenEvent, event, mirror)?.verdict ?? 'applied';
    },
  };
}
