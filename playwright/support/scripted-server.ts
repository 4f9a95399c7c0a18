import { createServer, type IncomingMessage, type Server, type ServerResponse } from 'node:http';
import { text } from 'node:stream/consumers';
import { type AuxiliaryFilter, AuxiliaryHold, answerAuxiliaryRequest } from './auxiliary.ts';
import { type ModelRequest, modelId, sendJson } from './completion.ts';
import { GatewayRun, type RunRequest } from './gateway.ts';
import { ModelRun } from './model-run.ts';
import type { Frame, ScriptedRun } from './run-record.ts';

interface Exchange {
  /** The path segment that `:id` matches. */
  id: string;
  query: URLSearchParams;
  body: unknown;
  response: ServerResponse;
}

/** A handler returns the JSON body, or undefined if it writes to `response` itself. */
type Routes = Record<string, (exchange: Exchange) => unknown>;

const ok = { ok: true };

function getEntry<T>(entries: Map<string, T>, id: string): T {
  const entry = entries.get(id);
  if (!entry) throw new Error(`The scripted server has no entry with id ${id}`);
  return entry;
}

function createGatewayRoutes(runs: Map<string, ScriptedRun>): Routes {
  return {
    'GET /health': () => ({ status: 'ok' }),
    'GET /v1/capabilities': () => ({ features: { approval_events: true, run_approval_response: true } }),
    'POST /v1/runs': ({ body }) => {
      const run = new GatewayRun(body as RunRequest);
      runs.set(run.record.id, run);
      return { run_id: run.record.id };
    },
    'GET /v1/runs/:id/events': ({ id, response }) => (getEntry(runs, id) as GatewayRun).streamTo(response),
    'POST /v1/runs/:id/approval': ({ id, body }) => {
      getEntry(runs, id).record.approvalChoices.push((body as { choice: string }).choice);
      return ok;
    },
    'POST /v1/runs/:id/stop': ({ id }) => {
      getEntry(runs, id).stop();
      return ok;
    },
  };
}

function createModelRoutes(runs: Map<string, ScriptedRun>, holds: Map<string, AuxiliaryHold>): Routes {
  function startRound(request: ModelRequest, response: ServerResponse): void {
    const modelRuns = [...runs.values()].filter((run) => run instanceof ModelRun).reverse();
    const run = modelRuns.find((candidate) => candidate.isContinuedBy(request)) ?? new ModelRun(request);
    // Hermes Agent keeps the request of a stopped turn open, so only the next turn reveals the stop.
    const { conversationId } = run.record;
    const previous = modelRuns.find(({ record }) => record.conversationId === conversationId);
    if (conversationId && previous !== run && previous?.record.ended === false) previous.stop();
    runs.set(run.record.id, run);
    run.startRound(request, response);
  }

  return {
    'GET /v1/models': () => ({
      object: 'list',
      data: [modelId, `${modelId}-2`].map((id) => ({ id, object: 'model' })),
    }),
    'POST /v1/chat/completions': ({ body, response }) => {
      const request = body as ModelRequest;
      if (request.tools?.length) return startRound(request, response);
      return answerAuxiliaryRequest(request, response, [...holds.values()]);
    },
  };
}

function createScriptRoutes(runs: Map<string, ScriptedRun>, holds: Map<string, AuxiliaryHold>): Routes {
  return {
    'GET /script/runs': ({ query }) =>
      [...runs.values()]
        .map(({ record }) => record)
        .filter((record) => record.conversationId === (query.get('conversation') ?? record.conversationId))
        .filter((record) => record.prompt.includes(query.get('prompt') ?? '')),
    'GET /script/runs/:id': ({ id }) => getEntry(runs, id).record,
    'GET /script/runs/:id/requests': ({ id }) => (getEntry(runs, id) as ModelRun).requests ?? [],
    'POST /script/runs/:id/frames': ({ id, body }) => {
      for (const frame of body as Frame[]) getEntry(runs, id).emit(frame);
      return ok;
    },
    'PUT /script/holds/:id': ({ id, body }) => {
      holds.set(id, new AuxiliaryHold(body as AuxiliaryFilter));
      return ok;
    },
    'GET /script/holds/:id': ({ id }) => ({ request: getEntry(holds, id).request }),
    'POST /script/holds/:id/reply': ({ id, body }) => {
      getEntry(holds, id).release((body as { text?: string }).text);
      return ok;
    },
    'DELETE /script/holds/:id': ({ id }) => {
      getEntry(holds, id).release();
      holds.delete(id);
      return ok;
    },
  };
}

/** A barrier blocks each GET until it is deleted. A tool call stays in progress by requesting one. */
function createBarrierRoutes(): Routes {
  const blockedResponses = new Map<string, ServerResponse>();
  const releasedIds = new Set<string>();
  return {
    'GET /script/barriers/:id': ({ id, response }) =>
      releasedIds.has(id) ? ok : void blockedResponses.set(id, response),
    'DELETE /script/barriers/:id': ({ id }) => {
      const response = blockedResponses.get(id);
      if (response) sendJson(response, ok);
      blockedResponses.delete(id);
      releasedIds.add(id);
      return ok;
    },
  };
}

/**
 * An agent gateway and an OpenAI-compatible model server, both silent until a test emits frames. The chat
 * server and the agent use `/v1`. Tests run in other processes and use `/script`, through `Agent`.
 */
export function createScriptedServer(): Server {
  const runs = new Map<string, ScriptedRun>();
  const holds = new Map<string, AuxiliaryHold>();
  const routes: Routes = {
    ...createGatewayRoutes(runs),
    ...createModelRoutes(runs, holds),
    ...createScriptRoutes(runs, holds),
    ...createBarrierRoutes(),
  };

  async function handleRequest(request: IncomingMessage, response: ServerResponse): Promise<void> {
    const { pathname, searchParams: query } = new URL(request.url ?? '/', 'http://localhost');
    const idPattern = /(?<=\/(?:runs|holds|barriers)\/)[^/]+/;
    const handler = routes[`${request.method} ${pathname.replace(idPattern, ':id')}`];
    if (!handler) return sendJson(response, { error: `No route for ${request.method} ${pathname}` }, 404);
    const bodyText = await text(request);
    const body: unknown = bodyText ? JSON.parse(bodyText) : undefined;
    const result = await handler({ id: idPattern.exec(pathname)?.[0] ?? '', query, body, response });
    if (result !== undefined) sendJson(response, result);
  }

  return createServer((request, response) => {
    handleRequest(request, response).catch((error: Error) =>
      sendJson(response, { error: error.message }, 400),
    );
  });
}
