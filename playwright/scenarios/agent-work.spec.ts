// The task list, the file list and the download show all that the agent did.
import type { Run } from '../support/agent.ts';
import { alphaRows, calls, expect, IN_PROCESS, test } from '../support/fixtures.ts';
import type { Conversation, Server } from '../support/server.ts';
import { backend } from '../support/settings.ts';
import { plainTurns, toolRows, turnWith } from '../support/transcripts.ts';

/** Only the real agent has a shell. Elsewhere the server writes the file while the command is reported as running. */
async function writeThroughShell(run: Run, server: Server, conversation: Conversation, name: string) {
  const call = await run.startTool('terminal', { command: `cd ${conversation.workspace} && touch ${name}` });
  if (backend !== 'agent') await server.post('file/create', { session_id: conversation.id, path: name });
  await run.completeTool(call);
}

/** A conversation in the parent directory that was active within the last second would count as another writer. */
async function createUnsharedWorkspace(server: Server) {
  const parent = await server.seed('Parent', plainTurns('Parent', 1));
  const workspace = await server.otherWorkspace(parent, parent.id);
  await server.delete(parent.id);
  return workspace;
}

async function seedInWorkspace(server: Server, name: string, workspace: string) {
  return server.seed(name, plainTurns(name, 1), { workspace });
}

test(
  'the task list survives a switch and a reload in mid-turn',
  IN_PROCESS,
  async ({ chat, turns, alpha, beta }) => {
    const todos = [{ id: '1', content: 'Write the tests', status: 'in_progress' }];
    await chat.visit(alpha);
    await chat.showTodos();
    const run = await turns.startInProcess(alpha, 'Plan it');
    await run.useTool('todo', { todos }, { preview: JSON.stringify({ todos }) });
    await expect(chat.todos).toContainText('Write the tests');
    await chat.open(beta);
    await expect(chat.todos.getByText('Write the tests')).toHaveCount(0);
    await chat.open(alpha);
    await expect(chat.todos).toContainText('Write the tests');
    await chat.reload();
    await chat.showTodos();
    await expect(chat.todos).toContainText('Write the tests');
    await turns.finish(run, 'Planned');
    await expect(chat.todos).toContainText('Write the tests');
    await chat.undo();
    await expect(chat.todos.getByText('Write the tests')).toHaveCount(0);
  },
);

test('a file that a shell command wrote is listed, and leaves with its turn', async ({
  chat,
  turns,
  server,
}) => {
  const shell = await seedInWorkspace(server, 'Shell', await createUnsharedWorkspace(server));
  await server.post('file/create', { session_id: shell.id, path: 'older.txt' });
  await chat.visit(shell);
  await chat.openArtifacts();
  const run = await turns.start(shell, 'Build it');
  await writeThroughShell(run, server, shell, 'built.txt');
  await turns.finish(run, 'Built');
  await expect(chat.artifacts).toHaveText([/built\.txt.*workspace/s]);
  await chat.reload();
  await chat.openArtifacts();
  await chat.expectArtifacts('built.txt');
  await chat.undo();
  await chat.expectArtifacts();
});

test('no file is credited while another conversation works in the same directory', {
  tag: '@gateway-only',
}, async ({ chat, turns, agent, server, network }) => {
  const workspace = await createUnsharedWorkspace(server);
  const shell = await seedInWorkspace(server, 'Shell', workspace);
  const other = await seedInWorkspace(server, 'Other', workspace);
  await chat.visit(shell);
  await chat.openArtifacts();
  const run = await turns.start(shell, 'Build it');
  await server.post('chat/start', { session_id: other.id, message: 'Build it too' });
  const otherRun = await agent.nextRun(other);
  await writeThroughShell(otherRun, server, other, 'theirs.txt');
  await otherRun.finish('Built');
  await server.waitUntilIdle(other);
  await run.useTool('terminal', { command: 'ls' });
  const listing = network.holdResponse({
    name: 'neighbours',
    matches: (request) => request.url().includes('all_profiles'),
  });
  await turns.finish(run, 'Listed');
  await listing.reached();
  await listing.release();
  await chat.expectArtifacts();
});

test('a rewrite waits for a request that lists the workspace', async ({ chat, turns, network, alpha }) => {
  await chat.visit(alpha);
  const run = await turns.start(alpha, 'Look');
  await run.useTool('terminal', { command: 'true' });
  const listing = network.holdResponse({
    name: 'git status',
    matches: (request) => request.url().includes('git/status'),
  });
  await turns.finish(run, 'Looked');
  await listing.reached();
  await chat.undo();
  await expect(chat.pendingRewrite).toBeVisible();
  await network.settle();
  expect(network.requests(calls.truncate(alpha))).toHaveLength(0);
  await listing.release();
  await expect(chat.rows).toHaveText(alphaRows);
});

test('a download has whole tool results, tool calls and the running turn', async ({
  chat,
  turns,
  server,
}) => {
  const output = `${'x'.repeat(6000)} the end`;
  const work = await server.seed(
    'Work',
    turnWith('Work', 1, toolRows('terminal', { command: 'make all' }, { output })),
  );
  await chat.visit(work);
  await turns.start(work, 'Go on', 'So far');
  const text = await chat.download();
  for (const part of ['make all', output, 'Go on', 'So far']) expect(text.split(part), part).toHaveLength(2);
});
