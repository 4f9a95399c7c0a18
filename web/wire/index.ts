export { type AgentServer, agentBackend } from './agent-backend.ts';
export { agentEvent } from './agent-events.ts';
export { type Hooks, webuiBackend } from './backend.ts';
export { Connection, type ConnectionMode } from './connection.ts';
export { type Frame, readFrames } from './frames.ts';
export { call, createHttpError, HttpError, query, request, type Server } from './http.ts';
export type { Upload } from './prompt.ts';
export { metadataOf, resultOf, rowsOf, type Session } from './session.ts';
export { webuiEvent } from './webui-events.ts';
