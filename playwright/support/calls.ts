import type { Request } from '@playwright/test';
import type { Conversation } from './server.ts';

/** Matches requests by purpose, since pages differ in how many they make and in what order. */
export interface Call {
  name: string;
  matches(request: Request): boolean;
}

function createCall(method: string, path: string, accepts: (request: Request) => boolean = () => true): Call {
  return {
    name: `${method} /api/${path}`,
    matches: (request) =>
      request.method() === method &&
      new URL(request.url()).pathname.endsWith(`/api/${path}`) &&
      accepts(request),
  };
}

function createGetCall(
  path: string,
  { id }: Conversation,
  accepts = (_query: URLSearchParams): boolean => true,
): Call {
  return createCall('GET', path, (request) => {
    const query = new URL(request.url()).searchParams;
    return query.get('session_id') === id && accepts(query);
  });
}

function createPostCall(path: string, { id }: Conversation): Call {
  return createCall('POST', path, (request) => request.postDataJSON().session_id === id);
}

const hasRows = (query: URLSearchParams): boolean => query.get('messages') !== '0';

export const calls = {
  settings: createCall('GET', 'settings'),
  profile: createCall('GET', 'profile/active'),
  sidebar: createCall('GET', 'sessions'),
  create: createCall('POST', 'session/new'),
  fork: createCall('POST', 'session/branch'),
  anyAside: createCall('POST', 'btw'),
  upload: createCall('POST', 'upload'),
  signOut: createCall('POST', 'auth/logout'),
  turnStream: createCall('GET', 'chat/stream'),

  /** Any read of the conversation, with rows or without. */
  read: (conversation: Conversation): Call => createGetCall('session', conversation),
  transcriptRead: (conversation: Conversation): Call => createGetCall('session', conversation, hasRows),
  fullRead: (conversation: Conversation): Call =>
    createGetCall('session', conversation, (query) => hasRows(query) && !query.has('msg_limit')),
  conversationStream: (conversation: Conversation): Call => createGetCall('session/stream', conversation),
  backgroundResults: (conversation: Conversation): Call => createGetCall('background/status', conversation),
  pendingApprovals: (conversation: Conversation): Call => createGetCall('approval/pending', conversation),
  /** Any request whose `path` parameter contains `name`. */
  fileRead: (name: string): Call => ({
    name: `a read of ${name}`,
    matches: (request) => new URL(request.url()).searchParams.get('path')?.includes(name) ?? false,
  }),

  start: (conversation: Conversation): Call => createPostCall('chat/start', conversation),
  approvalResponse: (conversation: Conversation): Call => createPostCall('approval/respond', conversation),
  questionResponse: (conversation: Conversation): Call => createPostCall('clarify/respond', conversation),
  steer: (conversation: Conversation): Call => createPostCall('chat/steer', conversation),
  saveDraft: (conversation: Conversation): Call => createPostCall('session/draft', conversation),
  rename: (conversation: Conversation): Call => createPostCall('session/rename', conversation),
  truncate: (conversation: Conversation): Call => createPostCall('session/truncate', conversation),
  clear: (conversation: Conversation): Call => createPostCall('session/clear', conversation),
  background: (conversation: Conversation): Call => createPostCall('background', conversation),
  aside: (conversation: Conversation): Call => createPostCall('btw', conversation),
};
