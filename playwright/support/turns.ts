import { expect } from '@playwright/test';
import type { ChatPage, Text } from '../pages/chat.ts';
import type { Agent, Run } from './agent.ts';
import type { Conversation } from './server.ts';

/** A prompt as the agent gets it when files go with it. */
export function withFiles(text: string, ...names: string[]): RegExp {
  // The server may number a name that it has seen before.
  const paths = names.map((name) => `[^,]*${name.replace('.', '[^/,]*\\.')}`);
  return new RegExp(`${text}\\s+\\[Attached files: ${paths.join(',')}\\]$`);
}

/** Steps that involve both the user and the agent. */
export class Turns {
  readonly #chat: ChatPage;
  readonly #agent: Agent;

  constructor(chat: ChatPage, agent: Agent) {
    this.#chat = chat;
    this.#agent = agent;
  }

  /** The same steps in another tab. */
  in(tab: ChatPage): Turns {
    return new Turns(tab, this.#agent);
  }

  /** Sends a prompt in the open conversation. With `firstWords`, the answer has begun to show. */
  async start(conversation: Conversation, prompt: string, firstWords?: string): Promise<Run> {
    await this.#chat.send(prompt);
    const run = await this.#agent.nextRun(conversation);
    await expect(this.#chat.stopButton).toBeVisible();
    if (firstWords) await this.stream(run, firstWords);
    return run;
  }

  /** As `start`. The demo backend then imitates the in-process agent, whose model server ignores the frame. */
  async startInProcess(conversation: Conversation, prompt: string): Promise<Run> {
    const run = await this.start(conversation, prompt);
    await run.emit({ event: 'run.in_process' });
    return run;
  }

  /**
   * Streams words, then a space, and waits for them to show. Hermes WebUI withholds the last character of
   * live text, so a zero-width one, which text assertions ignore, is appended.
   */
  async stream(run: Run, words: string): Promise<void> {
    await run.say(`${words}\u200b `);
    await expect(this.#chat.rows.last()).toContainText(words);
  }

  /** Ends the turn once the page is following it, and waits for the page to be idle. */
  async finish(run: Run, lastWords: string): Promise<void> {
    await run.say(lastWords);
    await expect(this.#chat.rows.last()).toContainText(lastWords.slice(0, -1));
    await run.finish();
    await expect(this.#chat.rows.last()).toContainText(lastWords);
    await expect(this.#chat.stopButton).toBeHidden();
  }

  async complete(conversation: Conversation, prompt: string, answer: string): Promise<void> {
    await this.finish(await this.start(conversation, prompt), answer);
  }

  /**
   * Checks that the agent received these prompts and that no other is pending. It sends one more from the open
   * conversation: a repeat that was still waiting would reach the agent first.
   */
  async expectOnly(conversation: Conversation, prompts: Text[]): Promise<void> {
    const expected = prompts.map((text) => (typeof text === 'string' ? text : expect.stringMatching(text)));
    await expect(this.#chat.queue).toHaveText([]);
    await this.#chat.send('Anything else?');
    await expect.poll(() => this.#agent.prompts(conversation)).toEqual([...expected, 'Anything else?']);
  }
}
