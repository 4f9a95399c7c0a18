import { randomBytes } from 'node:crypto';
import { type APIRequestContext, expect } from '@playwright/test';

export interface Conversation {
  id: string;
  title: string;
  workspace: string;
}

export interface Message extends Record<string, unknown> {
  role: string;
  content: unknown;
}

/** The fields of `GET /api/session` that tests read. */
export interface StoredSession extends Record<string, unknown> {
  session_id: string;
  title: string;
  workspace: string;
  messages: Message[];
  active_stream_id: string | null;
  composer_draft?: { text?: string; files?: { name: string }[] };
}

/** The chat server, reached directly: no hold of a test applies to these calls. */
export class Server {
  /** Conversations to delete when the test ends. */
  readonly owned = new Set<string>();
  readonly #http: APIRequestContext;

  constructor(http: APIRequestContext) {
    this.#http = http;
  }

  async get<T>(path: string, params: Record<string, string | number> = {}): Promise<T> {
    return (await this.#http.get(`api/${path}`, { params, failOnStatusCode: true })).json();
  }

  async post<T>(path: string, data: object): Promise<T> {
    return (await this.#http.post(`api/${path}`, { data, failOnStatusCode: true })).json();
  }

  /** Imports a conversation. Its title is the name plus a suffix, since all tests share one sidebar. */
  async seed(name: string, messages: Message[], fields: object = {}): Promise<Conversation> {
    const title = `${name} ${randomBytes(3).toString('hex')}`;
    const { session } = await this.post<{ session: StoredSession }>('session/import', {
      title,
      messages,
      ...fields,
    });
    return this.adopt(session.session_id);
  }

  /** Registers for deletion a conversation that was created elsewhere, such as by the page. */
  async adopt(id: string): Promise<Conversation> {
    this.owned.add(id);
    const { title, workspace } = await this.session({ id });
    return { id, title, workspace };
  }

  async session({ id }: Pick<Conversation, 'id'>): Promise<StoredSession> {
    return (await this.get<{ session: StoredSession }>('session', { session_id: id })).session;
  }

  /** The text of each stored user and assistant row. */
  async transcript(conversation: Conversation): Promise<string[]> {
    const { messages } = await this.session(conversation);
    return messages
      .filter(({ role, content }) => role !== 'tool' && content)
      .map((row) => String(row.content));
  }

  /** The content of a file in the conversation's workspace, or undefined if it does not exist. */
  async readFile({ id }: Conversation, path: string): Promise<string | undefined> {
    const response = await this.#http.get('api/file', { params: { session_id: id, path } });
    return response.status() === 404 ? undefined : (await response.json()).content;
  }

  async draft(conversation: Conversation): Promise<{ text: string; files: string[] }> {
    const { text = '', files = [] } = (await this.session(conversation)).composer_draft ?? {};
    return { text, files: files.map((file) => file.name) };
  }

  async waitUntilIdle(conversation: Pick<Conversation, 'id'>): Promise<void> {
    const getStreamId = async (): Promise<unknown> => (await this.session(conversation)).active_stream_id;
    await expect.poll(getStreamId, { message: 'the server ends the turn', intervals: [50] }).toBeFalsy();
  }

  /** A second workspace, inside the conversation's own so that the server trusts it. */
  async otherWorkspace({ id, workspace }: Conversation, path = 'other-workspace'): Promise<string> {
    // Errors are ignored: the directory exists from an earlier run, or the server has no file system.
    await this.#http.post('api/file/create-dir', { data: { session_id: id, path } });
    return `${workspace}/${path}`;
  }

  /** Null if the conversation is idle or does not exist. */
  async getActiveStreamId(id: string): Promise<string | null> {
    const response = await this.#http.get('api/session', { params: { session_id: id, messages: 0 } });
    return response.ok() ? (await response.json()).session.active_stream_id : null;
  }

  async cancelTurn(id: string): Promise<void> {
    const streamId = await this.getActiveStreamId(id);
    if (streamId) await this.#http.get('api/chat/cancel', { params: { stream_id: streamId } });
  }

  /** Succeeds also if the conversation does not exist. */
  async delete(id: string): Promise<void> {
    await this.#http.post('api/session/delete', { data: { session_id: id } });
  }
}
