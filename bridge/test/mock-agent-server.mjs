// Behaves as the API server of Hermes Agent 0.19.0 does, with one tool. agent.test.mjs passes against both.
import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { createServer } from 'node:http';
import { json } from 'node:stream/consumers';
import { readFrames } from 'turnkeep/wire';

const COMPRESSION_THRESHOLD_TOKENS = 100_000;
const RETAINED_HEAD_ROW_COUNT = 3;
const RETAINED_TAIL_ROW_COUNT = 7;

let lastRowId = 0;
const getTimestamp = () => (performance.timeOrigin + performance.now()) / 1000;
const createRow = (message) => ({ tool_calls: null, ...message, id: ++lastRowId, timestamp: getTimestamp() });

async function requestCompletion(modelUrl, messages, run) {
  const reply = { content: '' };
  const body = JSON.stringify({ messages, tools: [{}], stream: true });
  try {
    const response = await fetch(`${modelUrl}/chat/completions`, {
      method: 'POST',
      body,
      signal: run.stop.signal,
    });
    if (!response.ok) return { error: `HTTP ${response.status}: ${(await response.json()).error.message}` };
    await readFrames(response, ({ data }) => {
      const { content, reasoning_content: reasoning, tool_calls: calls } = data.choices?.[0].delta ?? {};
      if (content) run.onDelta(content);
      reply.content += content ?? '';
      reply.reasoning ??= reasoning;
      reply.calls ??= calls;
      reply.promptTokenCount ??= data.usage?.prompt_tokens;
    });
  } catch (error) {
    if (!run.stop.signal.aborted) return { error: error.message };
  }
  return reply;
}

/** Stores each row when it is complete, the prompt first. A provider error stores nothing more. */
async function runAgent(modelUrl, rows, history, prompt, run) {
  let messages = [...history];
  const appendMessage = (message) => {
    messages.push(message);
    rows.push(createRow(message));
  };
  appendMessage({ role: 'user', content: prompt });
  for (;;) {
    const { error, content, reasoning, calls, promptTokenCount } = await requestCompletion(
      modelUrl,
      messages,
      run,
    );
    if (error) return { error, messages };
    if (content || calls) {
      appendMessage({ role: 'assistant', content: content.trim(), reasoning, tool_calls: calls ?? null });
    }
    if (content) run.onPreview(content.trim());
    if (!calls || run.stop.signal.aborted) return { output: content.trim(), messages };
    const [{ id, function: call }] = calls;
    const args = JSON.parse(call.arguments);
    run.onToolStarted(call.name, args);
    const path = `/workspace/${args.path}`;
    const result = args.command
      ? { exit_code: -1, error: await run.requestApproval() }
      : { bytes_written: args.content.length, resolved_path: path, files_modified: [path] };
    appendMessage({ role: 'tool', tool_call_id: id, content: JSON.stringify(result) });
    run.onToolCompleted(call.name, !!result.error);
    if (promptTokenCount > COMPRESSION_THRESHOLD_TOKENS) {
      const summary = { role: 'assistant', content: '[CONTEXT COMPACTION] Summary' };
      messages = [
        ...messages.slice(0, RETAINED_HEAD_ROW_COUNT),
        summary,
        ...messages.slice(-RETAINED_TAIL_ROW_COUNT),
      ];
      rows.splice(0, rows.length, ...messages.map(createRow));
    }
  }
}

export async function startMockAgentServer(modelUrl, apiKey) {
  const sessions = new Map();
  const runs = new Map();

  function startRun({ session_id: sessionId, input, conversation_history: history = [] }) {
    const run = { status: 'running', created_at: getTimestamp(), stop: new AbortController(), frames: [] };
    const emitEvent = (event, fields) => {
      run.frames.push(`data: ${JSON.stringify({ event, ...fields })}\n\n`);
      run.flushFrames?.();
    };
    Object.assign(run, {
      onDelta: (delta) => emitEvent('message.delta', { delta }),
      onPreview: (text) => emitEvent('reasoning.available', { text }),
      onToolStarted: (tool, args) => emitEvent('tool.started', { tool, preview: args.path ?? args.command }),
      onToolCompleted: (tool, error) => emitEvent('tool.completed', { tool, error }),
      requestApproval: () =>
        new Promise((resolve) => {
          Object.assign(run, { status: 'waiting_for_approval', resolveApproval: resolve });
          emitEvent('approval.request');
        }),
    });
    const textHistory = history.map(({ role, content }) => ({ role, content: `${content}` }));
    runAgent(modelUrl, sessions.get(sessionId), textHistory, input, run).then(({ error, output }) => {
      const status = run.stop.signal.aborted ? 'cancelled' : error ? 'failed' : 'completed';
      Object.assign(run, { status, error, output, hasEnded: true });
      emitEvent(`run.${status}`, { error, output });
    });
    const runId = `run_${randomUUID()}`;
    runs.set(runId, run);
    return { run_id: runId, status: 'started' };
  }

  /** This run is not registered, it continues if its client disconnects, and it reports a provider error as a reply. */
  async function streamSessionTurn(sessionId, prompt, response) {
    const envelope = { session_id: sessionId, run_id: `run_${randomUUID()}`, seq: 0 };
    const emitEvent = (name, fields) => {
      envelope.seq++;
      response.write(
        `event: ${name}\ndata: ${JSON.stringify({ ...envelope, ts: getTimestamp(), ...fields })}\n\n`,
      );
    };
    emitEvent('run.started');
    const rows = sessions.get(sessionId);
    const history = [...rows];
    const { error, output, messages } = await runAgent(modelUrl, rows, history, prompt, {
      stop: new AbortController(),
      onDelta: (delta) => emitEvent('assistant.delta', { delta }),
      onPreview: (delta) => emitEvent('tool.progress', { tool_name: '_thinking', delta }),
      onToolStarted: (name, args) => emitEvent('tool.started', { tool_name: name, preview: args.path, args }),
      onToolCompleted: (name) => emitEvent('tool.completed', { tool_name: name, preview: null, args: null }),
      requestApproval: () => 'pending_approval',
    });
    emitEvent('assistant.completed', { content: error ?? output });
    // After an unanswered prompt, the server does not find where the turn starts, and sends all turns.
    const hasUnansweredPrompt = history.some(
      (row, index) => row.role === 'user' && history[index + 1]?.role === 'user',
    );
    const turnMessages = messages.slice(hasUnansweredPrompt ? 0 : history.length);
    emitEvent('run.completed', {
      completed: true,
      messages: turnMessages.filter(({ role }) => role !== 'user'),
    });
    emitEvent('done');
    response.end();
  }

  function handleRunRequest(run, action, body, sendJson, response) {
    if (!action)
      return sendJson({
        status: run.status,
        created_at: run.created_at,
        error: run.error,
        output: run.output,
      });
    if (action === 'events') {
      run.flushFrames = () => {
        response.write(run.frames.splice(0).join(''));
        if (run.hasEnded) response.end();
      };
      response.flushHeaders();
      return run.flushFrames();
    }
    if (run.hasEnded) return sendJson({ error: { message: 'Run not found' } }, 404);
    run.status = action === 'stop' ? 'stopping' : 'running';
    if (action === 'stop') run.stop.abort();
    else run.resolveApproval(body.choice === 'deny' ? 'BLOCKED: Command denied by user.' : '');
    return sendJson({ status: run.status });
  }

  const server = createServer(async (request, response) => {
    const sendJson = (body, status = 200) => response.writeHead(status).end(JSON.stringify(body));
    if (request.headers.authorization !== `Bearer ${apiKey}`) {
      return sendJson({ error: { message: 'Invalid API key' } }, 401);
    }
    const [, , collection, id, action] = new URL(request.url, 'http://127.0.0.1').pathname.split('/');
    const body = request.method === 'POST' ? await json(request) : {};
    if (collection === 'runs' && !id) return sendJson(startRun(body), 202);
    if (collection === 'runs' && runs.has(id))
      return handleRunRequest(runs.get(id), action, body, sendJson, response);
    if (collection === 'sessions' && !id) {
      const sessionId = `api_${randomUUID()}`;
      sessions.set(sessionId, []);
      return sendJson({ session: { id: sessionId } }, 201);
    }
    if (!sessions.has(id)) return sendJson({ error: { message: `Not found: ${id}` } }, 404);
    if (action === 'messages') return sendJson({ session_id: id, data: sessions.get(id) });
    return streamSessionTurn(id, body.message, response);
  }).listen(0, '127.0.0.1');
  await once(server, 'listening');
  return {
    url: `http://127.0.0.1:${server.address().port}`,
    close: () => server.close().closeAllConnections(),
  };
}
