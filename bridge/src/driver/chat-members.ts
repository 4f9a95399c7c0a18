// The members of a chat that need a backend: rewrites, answers to interactions, and their text boxes.
import type { InputTarget, Interaction, RewriteKind } from '../api/actions.js';
import type { Backend, ResponseResult } from '../api/backend.js';
import type { Chat } from '../api/chat.js';
import type { BackendMember } from '../engine/engine.js';
import type { CoreInternals } from '../handles/internals.js';
import { marshalFailure } from '../marshal/failure.js';
import type { RewriteDriver } from './rewrites.js';

type Context = CoreInternals & { backend: Backend; rewrites: RewriteDriver };
type Members = Pick<Chat, BackendMember>;

const MEMBER_NAMES: BackendMember[] = [
  'undo',
  'retry',
  'editPrompt',
  'regenerate',
  'fork',
  'clear',
  'respond',
  'inputs',
];

async function sendResponse(context: Context, chat: Chat, id: string, answer: unknown): Promise<void> {
  const { engine, backend, validateInput } = context;
  validateInput(!!backend.respond, 'respond: the backend has no respond function');
  const { interactions, inputs } = chat.view;
  const text = inputs.find(({ target }) => target === id)?.text;
  engine.step({ type: 'respond', conversation: chat.id, id });
  const reportReply = engine.bindToMachine((fields: object) => ({
    type: 'responseSent',
    conversation: chat.id,
    id,
    ...fields,
  }));
  let result: ResponseResult;
  try {
    result = Object(
      await backend.respond?.(chat.id, interactions.find((item) => item.id === id) as Interaction, answer),
    );
  } catch (error) {
    reportReply({ failure: marshalFailure(error), text });
    throw error;
  }
  const { streamId, startedAt, deferred } = result;
  reportReply(deferred ? { answer: JSON.stringify(answer ?? null) } : { stream: streamId, startedAt });
}

function createMembers(context: Context, chat: Chat): Members {
  const { engine, rewrites, validateDraftSize } = context;
  const createRewriteMethod = (kind: RewriteKind) => async (key: number, options?: unknown) =>
    rewrites.beginRewrite(context.backend, chat, { kind, key, options });
  function stepInput(type: 'editInput' | 'closeInput', target: InputTarget, text?: string): void {
    validateDraftSize(text);
    engine.step({ type, conversation: chat.id, [typeof target === 'number' ? 'key' : 'id']: target, text });
  }
  return {
    undo: createRewriteMethod('undo'),
    retry: createRewriteMethod('retry'),
    editPrompt: async (key, text, options) =>
      rewrites.beginRewrite(context.backend, chat, { kind: 'editPrompt', key, options, text }),
    regenerate: createRewriteMethod('regenerate'),
    fork: createRewriteMethod('fork'),
    clear: createRewriteMethod('clear'),
    respond: (id, answer) => sendResponse(context, chat, id, answer),
    inputs: {
      edit: (target, text) => stepInput('editInput', target, text),
      close: (target) => stepInput('closeInput', target),
    },
  };
}

/** Gives every chat of the core, past or future, members that are bound to it and keep their identity. */
export function defineChatMembers(context: Context): void {
  const membersByChat = new WeakMap<Chat, Members>();
  for (const name of MEMBER_NAMES) {
    Object.defineProperty(context.engine.chatPrototype, name, {
      configurable: true,
      get(this: Chat) {
        const members = membersByChat.get(this) ?? createMembers(context, this);
        membersByChat.set(this, members);
        return members[name];
      },
    });
  }
}
