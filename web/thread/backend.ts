// A backend for a protocol whose server knows only single requests. The browser keeps the rest: the transcript,
// the running turn and what waits for the user.
import type { Backend, Core } from 'turnkeep';
import { reportChange } from 'turnkeep/backend';
import { getInternals } from 'turnkeep/handles/internals';
import { Conversation } from './conversation.ts';
import type { ConversationSummary } from './database.ts';
import { encodeDataUrl } from './http.ts';
import type { Protocol, ThreadMessage, ThreadOptions, UploadedFile } from './protocol.ts';
import { createId, type ThreadRecord } from './record.ts';
import { Scope } from './scope.ts';
import type { ThreadContext } from './thread.ts';

const MAX_CACHED_CONVERSATIONS = 16;

export interface ThreadBackend<M> extends Backend<UploadedFile, M> {
  /** The conversations that this browser keeps for the current profile, the most recently changed first. */
  listConversations(): Promise<ConversationSummary[]>;
}

/** The conversations of one profile, until the core closes, signs out or switches profile. */
interface Session<M extends ThreadMessage, State> {
  context: ThreadContext<M, State>;
  conversations: Map<string, Conversation<M, State>>;
  /** Stands in for the database if the core has no storage. */
  memory: Memory<M, State>;
}

type Memory<M, State> = Map<string, { record: ThreadRecord<M, State>; updatedAt: number }>;

const ignoreError = (): void => {};

export function createThreadBackend<M extends ThreadMessage, State>(
  core: Core<unknown>,
  protocol: Protocol<M, State>,
  options: ThreadOptions<M>,
): ThreadBackend<M> {
  const { engine } = getInternals(core);
  const memoryByProfile = new Map<string, Memory<M, State>>();
  let session: Session<M, State> | undefined;
  let isClosed = false;

  function openSession(): Session<M, State> {
    if (isClosed) throw new Error('The core is closed');
    const [profile, { isDurable }] = [engine.records.getProfile(), engine];
    const conversations = new Map<string, Conversation<M, State>>();
    const memory = memoryByProfile.get(profile) ?? new Map();
    memoryByProfile.set(profile, memory);
    const requestRead = (id: string): void => {
      if (!scope.signal.aborted) reportChange(core, id);
    };
    // Two pages of one origin may use one conversation id with different protocols.
    const scope: Scope = new Scope(`${protocol.format.name}/${profile}`, isDurable, {
      onRemoteChange(id, isLogOnly) {
        const thread = conversations.get(id)?.thread;
        if (isLogOnly) thread?.readLog();
        else Promise.resolve(thread?.record.update()).then(() => requestRead(id), ignoreError);
      },
      onStorageFailure: (error) => engine.reportProblem({ code: 'storage', scope: 'all', error }),
    });
    const context: ThreadContext<M, State> = {
      scope,
      protocol,
      options,
      runBatch: core.batch,
      requestRead,
      commitResult: (id, result) => core.chat(id).ticket('background').commit(result),
      reportSendFailure: (conversationId, error) =>
        engine.reportProblem({ code: 'send', conversationId, error }),
      onRecordChange({ id, record: { value: record } }) {
        if (!record.revision) memory.delete(id);
        else if (!isDurable) memory.set(id, { record, updatedAt: Date.now() });
        conversations.get(id)?.runner.handleRecordChange();
      },
    };
    return { context, conversations, memory };
  }

  function getSession(): Session<M, State> {
    session ??= openSession();
    return session;
  }

  function closeSession(): void {
    session?.context.scope.close();
    session = undefined;
  }

  function getConversation(id: string): Conversation<M, State> {
    const { context, conversations, memory } = getSession();
    const conversation = conversations.get(id) ?? new Conversation(id, context, memory.get(id)?.record);
    // The map is in order of use.
    conversations.delete(id);
    for (const [otherId, other] of conversations) {
      if (conversations.size < MAX_CACHED_CONVERSATIONS) break;
      if (other.isIdle) conversations.delete(otherId);
    }
    conversations.set(id, conversation);
    return conversation;
  }

  async function forkConversation(id: string, keepCount: number): Promise<string> {
    const forkId = createId();
    // Both are taken before the await, so that a profile switch cannot copy one profile's messages to another.
    const [source, fork] = [getConversation(id), getConversation(forkId)];
    await fork.runOperation(async () => {
      const copy = await source.copyRecord(keepCount);
      await fork.thread.record.update(() => copy);
    });
    return forkId;
  }

  /** Keeps the conversation in the cache while `operation` runs. */
  async function runOperation<Value>(
    id: string,
    operation: (conversation: Conversation<M, State>) => Promise<Value>,
  ): Promise<Value> {
    const conversation = getConversation(id);
    return conversation.runOperation(() => operation(conversation));
  }

  return {
    format: protocol.format,

    read: (id, range) => runOperation(id, (conversation) => conversation.readRows(range)),

    async create() {
      const { thread } = getConversation(createId());
      thread.isNew = true;
      return thread.id;
    },

    createMessageId: createId,

    async upload(id, file) {
      const mediaType = file.type || 'application/octet-stream';
      const url = await (options.upload ? options.upload(file, id) : encodeDataUrl(file, mediaType));
      return { url, mediaType, filename: file.name };
    },

    readPrompt(message) {
      const { text, files } = protocol.readPrompt(message);
      return { text, uploads: files.map((receipt) => ({ name: receipt.filename ?? 'file', receipt })) };
    },

    start: (id, { text, uploads, options: sendOptions, promptId = createId() }) =>
      runOperation(id, (conversation) =>
        conversation.sendPrompt({ id: promptId, text, files: uploads, options: sendOptions }),
      ),

    follow: (id, link) => runOperation(id, ({ thread }) => thread.followRun(link)),

    cancel: (id, runId) =>
      runOperation(id, async ({ runner }) => Promise.all([runner.stopRun(runId), options.onStop?.(id)])),

    respond: (id, interaction, answer) =>
      runOperation(id, (conversation) => conversation.sendAnswer(interaction.id, answer)),

    rewrite: (id, request) =>
      request.kind === 'fork' && !options.loadHistory
        ? forkConversation(id, request.keepCount)
        : runOperation(id, (conversation) => conversation.rewriteRows(request)),

    async listConversations() {
      const { context, memory } = getSession();
      const summaries =
        (await context.scope.database?.listThreads()) ??
        [...memory].map(([id, { updatedAt }]) => ({ id, updatedAt }));
      return summaries.sort((a, b) => b.updatedAt - a.updatedAt);
    },

    onDelete(id) {
      if (id) runOperation(id, ({ thread }) => thread.record.delete()).catch(ignoreError);
    },

    onReset(reason) {
      closeSession();
      if (reason === 'signOut') memoryByProfile.clear();
    },

    onCoreClose() {
      closeSession();
      isClosed = true;
    },
  };
}
