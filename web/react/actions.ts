import type { Chat, RewriteResult } from 'turnkeep';
import type { CoreStore } from './core-store.js';

export interface SendContent {
  text?: string | undefined;
  /** An array, or the `FileList` of an input. */
  files?: ArrayLike<File> | null | undefined;
}

/** Each function keeps its identity while the conversation does, and waits for the core if that is still loading. */
export interface ChatActions {
  setInput(text: string): void;
  /** Sends `content`, or else the draft, or queues it while a turn runs. An empty draft is ignored. */
  sendMessage(content?: SendContent, options?: unknown): Promise<void>;
  stop(): Promise<void>;
  /** Has the last prompt answered again. */
  regenerate(options?: unknown): Promise<RewriteResult>;
  /** Answers an item of `interactions`. */
  respond(id: string, answer: unknown): Promise<void>;
}

/** `chat` is undefined while the core is loading. */
export function createActions(store: CoreStore, id: string, chat: Chat<unknown> | undefined): ChatActions {
  const getLoadedChat = (): Chat<unknown> | undefined => chat ?? store.getState().core?.chat(id);
  const waitForChat = async (): Promise<Chat<unknown>> => (await store.waitForCore()).chat(id);
  const getEarlyInput = (): string => store.getState().earlyInputs.get(id) ?? '';

  function submitContent(
    target: Chat<unknown>,
    content: Parameters<Chat['hold']>[0],
    options: unknown,
  ): void {
    const { text, files } = target.view.draft;
    if (!content && !text.trim() && !files.length) return;
    store.setSendError(target, undefined);
    target.hold(content).submit(options);
  }

  async function submitAfterLoad(
    content: { text: string; files: File[] } | undefined,
    options: unknown,
  ): Promise<void> {
    const text = content?.text ?? getEarlyInput();
    if (!content && !text.trim()) return;
    if (!content) store.setEarlyInput(id, '');
    const target = await waitForChat().catch((error) => {
      store.setEarlyInput(id, [text, getEarlyInput()].filter(Boolean).join('\n'));
      throw error;
    });
    submitContent(target, content ?? { text }, options);
  }

  return {
    setInput(text) {
      const target = getLoadedChat();
      if (target) target.draft.edit(text);
      else store.setEarlyInput(id, text);
    },
    async sendMessage(message, options) {
      if (message !== undefined && message?.text === undefined && !message?.files) {
        throw new TypeError('sendMessage: content must be { text, files }, or undefined for the draft');
      }
      // An input's FileList is live, so it is copied before any await.
      const content = message && { text: message.text ?? '', files: Array.from(message.files ?? []) };
      const target = getLoadedChat();
      if (target) submitContent(target, content, options);
      else await submitAfterLoad(content, options);
    },
    stop: async () => (getLoadedChat() ?? (await waitForChat())).stop(),
    async regenerate(options) {
      const target = getLoadedChat() ?? (await waitForChat());
      const lastRow = target.view.rows.filter((row) => row.status !== 'local').at(-1);
      if (!lastRow) throw new Error('regenerate: the conversation has no messages');
      return target.regenerate(lastRow.key, options);
    },
    respond: async (interactionId, answer) =>
      (getLoadedChat() ?? (await waitForChat())).respond(interactionId, answer),
  };
}
