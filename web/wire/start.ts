// The request and the reply of Hermes WebUI's `chat/start`.
import type { Started, StartMessage } from 'turnkeep';
import type { Upload } from './prompt.ts';

export interface StartReply {
  stream_id: string;
  pending_started_at?: number;
  turn_id?: string;
}

/** A message's `options` are further fields of the body. */
export const buildStartBody = (id: string, { text, uploads, options }: StartMessage<Upload>): object => ({
  ...(options as object),
  session_id: id,
  message: text,
  attachments: uploads.length ? uploads : undefined,
});

export const startedOf = (reply: StartReply): Started => ({
  streamId: reply.stream_id,
  startedAt: reply.pending_started_at,
  turnId: reply.turn_id,
});
