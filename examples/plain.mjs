// A chat in the terminal, on a server that is not Hermes: node examples/plain.mjs "your message"
import { once } from 'node:events';
import { createServer } from 'node:http';
import { createInterface } from 'node:readline';
import { Readable } from 'node:stream';
import { text } from 'node:stream/consumers';
import { createCore } from 'turnkeep';

// The server has two calls. GET gives the stored rows, and POST streams an answer, one word to a line.
const stored = [];
const server = createServer(async (request, response) => {
  if (request.method === 'GET') return response.end(JSON.stringify(stored));
  const prompt = await text(request);
  const answer = `You said: ${prompt}`;
  for (const word of answer.split(/(?= )/)) response.write(`${JSON.stringify(word)}\n`);
  stored.push({ role: 'user', content: prompt }, { role: 'assistant', content: answer });
  response.end();
}).listen(0, '127.0.0.1');
await once(server, 'listening');
const url = `http://127.0.0.1:${server.address().port}`;

async function sendRequest(options) {
  const response = await fetch(url, options);
  if (!response.ok) throw Object.assign(new Error(response.statusText), { status: response.status });
  return response;
}

// The page makes its own requests, and reports each result to the core.
const core = await createCore();
const chat = core.open('demo');
async function loadHistory() {
  const ticket = chat.ticket(); // before the await
  ticket.commit({ rows: await (await sendRequest()).json() });
}

async function sendDraft() {
  const send = chat.send();
  let response;
  try {
    response = await sendRequest({ method: 'POST', body: send.text });
  } catch (error) {
    return send.failed(error);
  }
  const streamId = crypto.randomUUID();
  send.accepted({ streamId });
  const stream = chat.stream(streamId);
  for await (const line of createInterface(Readable.fromWeb(response.body))) {
    stream.push({ type: 'token', text: JSON.parse(line) });
  }
  stream.push({ type: 'done' });
  await loadHistory();
}

chat.subscribe(({ rows }) =>
  console.log(rows.map((row) => `${row.message.content} (${row.status})`).join(' | ')),
);
await loadHistory();
chat.draft.edit(process.argv[2] ?? 'hello');
await sendDraft();
server.close().closeAllConnections();
