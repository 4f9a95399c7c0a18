// A core that is connected to the backend under test, with the steps and assertions that the cases share.
import { type Backend, type Chat, type Core, createCore, type Problem, textOf } from 'turnkeep';
import { connect } from 'turnkeep/backend';
import type { ConformanceOptions, Harness, ScriptedTurn } from './harness.ts';

const DEFAULT_TIMEOUT_MS = 10_000;
const POLL_INTERVAL_MS = 2;

export function assertEqual(actual: unknown, expected: unknown, description: string): void {
  const [actualJson, expectedJson] = [JSON.stringify(actual), JSON.stringify(expected)];
  if (actualJson !== expectedJson)
    throw new Error(`${description}: expected ${expectedJson}, got ${actualJson}`);
}

export class Client {
  readonly backend: Backend<unknown, unknown>;

  private constructor(
    readonly core: Core<unknown>,
    readonly problems: Problem[],
    private readonly harness: Harness,
    private readonly options: ConformanceOptions,
  ) {
    this.backend = harness.createBackend(core);
    connect(core, this.backend);
  }

  static async create(harness: Harness, options: ConformanceOptions): Promise<Client> {
    const { format, module } = options;
    const problems: Problem[] = [];
    const core = await createCore({
      format,
      module,
      storage: false,
      onProblem: (problem) => problems.push(problem),
    });
    try {
      return new Client(core, problems, harness, options);
    } catch (error) {
      await core.close();
      throw error;
    }
  }

  /** Without `create`, a backend must accept an id that its server has not seen. */
  openNewChat(): Chat<unknown> {
    return this.core.open(
      this.backend.create ? undefined : `conformance-${crypto.getRandomValues(new Uint32Array(2)).join('')}`,
    );
  }

  /** Returns "role: text" for each prompt and answer that has text. */
  describeMessages(messages: readonly unknown[]): string[] {
    const { format } = this.options;
    return messages.flatMap((message) => {
      const { role, content } = Object(message);
      const fields = format ? format.readMessage(message) : { role, text: textOf(content) };
      return (fields?.role === 'user' || fields?.role === 'assistant') && fields.text
        ? `${fields.role}: ${fields.text}`
        : [];
    });
  }

  describeRows(chat: Chat<unknown>): string[] {
    return this.describeMessages(chat.view.rows.map((row) => row.message));
  }

  /** Throws the last difference, with the problems that the core has reported, if the timeout passes first. */
  async waitUntilEqual(getActual: () => unknown, expected: unknown, description: string): Promise<void> {
    const deadline = performance.now() + (this.options.timeoutMs ?? DEFAULT_TIMEOUT_MS);
    while (JSON.stringify(getActual()) !== JSON.stringify(expected) && performance.now() < deadline) {
      await new Promise((resolve) => setTimeout(resolve, POLL_INTERVAL_MS));
    }
    const problems = this.problems
      .map(({ code, error }) => ` (the core reported ${code}: ${error})`)
      .join('');
    assertEqual(getActual(), expected, description + problems);
  }

  async takeTurn(expectedPrompt: string): Promise<ScriptedTurn> {
    const taken: { turn?: ScriptedTurn; error?: unknown } = {};
    Promise.resolve(this.harness.takeTurn()).then(
      (turn) => Object.assign(taken, { turn }),
      (error) => Object.assign(taken, { error }),
    );
    await this.waitUntilEqual(
      () => Object.keys(taken).length > 0,
      true,
      `The model is called for "${expectedPrompt}"`,
    );
    if (!taken.turn) throw taken.error;
    assertEqual(taken.turn.prompt, expectedPrompt, "The model's prompt");
    return taken.turn;
  }

  submitPrompt(chat: Chat<unknown>, prompt: string): void {
    chat.draft.edit(prompt);
    chat.hold().submit();
  }

  async startTurn(chat: Chat<unknown>, prompt: string): Promise<ScriptedTurn> {
    this.submitPrompt(chat, prompt);
    return this.takeTurn(prompt);
  }

  /** Streams the tokens, and waits until the live answer is `expectedText`. */
  async streamTokens(
    chat: Chat<unknown>,
    turn: ScriptedTurn,
    tokens: string[],
    expectedText = tokens.join(''),
  ): Promise<void> {
    for (const token of tokens) await turn.streamText(token);
    await this.waitUntilEqual(() => chat.view.live?.text, expectedText, 'The live answer');
  }

  /** Waits until no turn runs, and the rows are these and are stored. */
  async waitForStoredRows(chat: Chat<unknown>, expectedRows: string[]): Promise<void> {
    const describeView = (): unknown => ({
      rows: this.describeRows(chat),
      busy: chat.view.busy,
      unstored: chat.view.rows.flatMap(({ status }) =>
        status === 'stored' || status === 'local' ? [] : status,
      ),
    });
    await this.waitUntilEqual(describeView, { rows: expectedRows, busy: false, unstored: [] }, 'The view');
  }

  async completeTurn(chat: Chat<unknown>, prompt: string, answer: string): Promise<void> {
    const earlierRows = this.describeRows(chat);
    const turn = await this.startTurn(chat, prompt);
    await this.streamTokens(chat, turn, [answer]);
    await turn.finish();
    await this.waitForStoredRows(chat, [...earlierRows, `user: ${prompt}`, `assistant: ${answer}`]);
  }
}
