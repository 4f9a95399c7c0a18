// Slash commands. Each gets a row with an outcome, in the conversation that sent it.
import type { Chat } from 'turnkeep';
import { BackgroundPoller } from '../commands/background.ts';
import { noteCommand, noteFailure, noteResult } from '../commands/notes.ts';
import { noteSideQuestion, SideAnswerReader } from '../commands/side-question.ts';
import { discardSteers, noteSteer } from '../commands/steer.ts';
import { showNotice } from '../ui/notice.ts';
import { describeRewriteOutcome, isPromptRow } from '../ui/rewrite-outcome.ts';
import { translate } from '../ui/translations.ts';
import type { Frame } from '../wire/index.ts';
import { post, rename } from './actions.ts';

interface Command {
  /** Names the required argument, if there is one. */
  takes?: string;
  help: string;
  /** Resolves to the result, or to undefined if that comes later. `commandId` names the command's row. */
  run(chat: Chat, argument: string, commandId: string): Promise<string | undefined>;
}

export const commands = new Map<string, Command>(
  Object.entries({
    '/title': {
      takes: 'name',
      help: 'Rename this conversation',
      run: (chat, title) => rename(chat, title).then(() => `Renamed to “${title}”.`),
    },
    '/undo': { help: 'Remove the last turn', run: undoLastTurn },
    '/background': { takes: 'task', help: 'Run a task on the side', run: startBackgroundTask },
    '/btw': { takes: 'question', help: 'Ask without adding to the history', run: askSideQuestion },
    '/steer': { takes: 'advice', help: 'Advise the running turn', run: steerTurn },
  } satisfies Record<string, Command>),
);

const backgroundPoller = new BackgroundPoller(({ prompt, answer }) => ({
  content: `Result of “${prompt}”: ${answer}`,
}));

const sideAnswerReader = new SideAnswerReader({ describeAnswer: (content) => ({ content }) });

/** Sends the draft: as a command if it names one, and otherwise as a prompt. */
export async function submitDraft(chat: Chat): Promise<void> {
  const { text, files } = chat.view.draft;
  const [name = ''] = text.trim().split(/\s/, 1);
  const command = commands.get(name);
  if (!command) return text.trim() || files.length ? chat.hold().submit() : undefined;

  const argument = text.trim().slice(name.length).trim();
  // Files stay in the composer. The text is in custody until the server has accepted the command.
  chat.draft.edit('');
  const send = chat.hold({ text });
  const commandId = noteCommand(chat, text, { sessionId: chat.id });
  try {
    if (!chat.id) throw new Error('Send a message first.');
    if (command.takes && !argument) throw new Error(`Write it as ${name} <${command.takes}>.`);
    const result = await command.run(chat, argument, commandId);
    send.discard();
    if (result !== undefined) noteResult(chat, commandId, { content: result });
  } catch (error) {
    send.failed();
    noteFailure(chat, commandId, error);
  }
}

async function undoLastTurn(chat: Chat): Promise<string> {
  const prompt = chat.view.rows.findLast(isPromptRow);
  if (chat.view.busy) throw new Error('Stop the running turn first.');
  if (!prompt) throw new Error('Nothing to undo.');
  const result = await chat.undo(prompt.key);
  if (result.outcome === 'done') return 'Removed the last turn.';
  throw new (result.outcome === 'unknown' ? TypeError : Error)(describeRewriteOutcome(result, ''));
}

async function askSideQuestion(chat: Chat, question: string, commandId: string): Promise<undefined> {
  const { stream_id: streamId } = await post<{ stream_id: string }>(chat, 'btw', { question });
  chat.removeNote(commandId);
  noteSideQuestion(chat, question, streamId);
  followUpCommands(chat);
}

async function steerTurn(chat: Chat, text: string, commandId: string): Promise<undefined> {
  const { accepted } = await post<{ accepted: boolean }>(chat, 'chat/steer', { text });
  if (!accepted) throw new Error('No running turn could take this, so you have the text back.');
  chat.removeNote(commandId);
  noteSteer(chat, text);
}

/** Handles the frames that make rows of their own: a goal's verdict, and a steer that the server gives back. */
export function handleCommandFrame(chat: Chat, { name, data }: Frame): void {
  if (name === 'goal' && data.message && data.state !== 'evaluating')
    chat.note({ role: 'result', content: `${data.message}` }, undefined, 'goal');
  if (name !== 'pending_steer_leftover' || !data.text) return;
  discardSteers(chat);
  chat.hold({ text: `${data.text}` }).failed();
  showNotice(translate('steerReturned'));
}

async function startBackgroundTask(chat: Chat, prompt: string): Promise<undefined> {
  await post(chat, 'background', { prompt });
  followUpCommands(chat);
}

function followUpCommands(chat: Chat): void {
  backgroundPoller.pollResults(chat);
  sideAnswerReader.readAnswers(chat);
}

/** Follows up the commands whose results come later, including after a reload. Returns the unsubscribe function. */
export function watchCommands(chat: Chat): () => void {
  let previous = chat.view;
  followUpCommands(chat);
  return chat.subscribe((view) => {
    // Reading `view.rows` for each token would cost time in proportion to the history.
    const isToken =
      view.live && view.live.streamId === previous.live?.streamId && view.history === previous.history;
    previous = view;
    // Following up changes the view, so it must not run inside the notification of its own change.
    if (!isToken) queueMicrotask(() => followUpCommands(chat));
  });
}
