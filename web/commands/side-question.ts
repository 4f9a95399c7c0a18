// Reads the answer to `/btw`, which the server streams from a session of its own and can replay after a reload.
import type { Chat, Message, Row } from 'turnkeep';
import { type Frame, readFrames } from '../wire/frames.ts';
import { query, request } from '../wire/http.ts';
import { noteFailure, noteResult } from './notes.ts';

export interface SideQuestionHooks {
  /** Called with the answer so far. */
  onText?(commandId: string, text: string): void;
  /** Returns the fields of the answer's note. */
  describeAnswer(answer: string): Message;
}

export const noteSideQuestion = (chat: Chat, question: string, streamId: string): string =>
  chat.note({ role: 'command', content: `/btw ${question}`, streamId }, `/btw ${question}`, 'side-question');

/** A row from stored format 1 has no `kind`. */
export const isSideQuestion = ({ status, message }: Row): boolean =>
  status === 'local' && message.role === 'command' && typeof message.streamId === 'string';

/** Rejects with a `TypeError` if the connection ends first, and with the server's reason if the agent fails. */
async function readSideAnswer(streamId: string, onText: (text: string) => void): Promise<string> {
  let text = '';
  let ending: Frame | undefined;
  await readFrames(await request(`api/chat/stream${query({ stream_id: streamId, replay: 1 })}`), (frame) => {
    if (frame.name === 'token') {
      text += frame.data.text ?? '';
      onText(text);
    } else if (/^(done|apperror|cancel)$/.test(frame.name)) ending = frame;
    // The server leaves the connection open after `done`.
    return !!ending;
  });
  if (!ending) throw new TypeError('The connection ended before the answer did');
  if (ending.name !== 'done') throw new Error(ending.data.message ?? '');
  return text || `${ending.data.answer ?? ''}`;
}

export class SideAnswerReader {
  readonly #hooks: SideQuestionHooks;
  readonly #startedIds = new Set<string>();

  constructor(hooks: SideQuestionHooks) {
    this.#hooks = hooks;
  }

  /** Reads the answer to each side question of `chat` that has none yet. Each is read once in a page. */
  readAnswers(chat: Chat): void {
    for (const row of chat.view.rows) {
      const isOpen = row.outcome === 'accepted' || row.outcome === 'unknown';
      if (isOpen && isSideQuestion(row) && !this.#startedIds.has(row.id as string))
        this.#readAnswer(chat, row.id as string, row.message.streamId as string);
    }
  }

  async #readAnswer(chat: Chat, commandId: string, streamId: string): Promise<void> {
    this.#startedIds.add(commandId);
    const isAnswered = (): boolean => chat.view.rows.some(({ message }) => message.commandId === commandId);
    try {
      const answer = await readSideAnswer(streamId, (text) => this.#hooks.onText?.(commandId, text));
      // Another tab may have read the same answer.
      if (!isAnswered()) noteResult(chat, commandId, this.#hooks.describeAnswer(answer), 'side-question');
    } catch (error) {
      // The server forgets a stream when it restarts, and may have answered before that.
      if (Object(error).status === 404) chat.answered(commandId, 'unknown');
      else noteFailure(chat, commandId, error);
    }
  }
}
