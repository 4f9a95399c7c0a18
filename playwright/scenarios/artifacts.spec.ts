import { calls, expect, test } from '../support/fixtures.ts';
import type { Message, Server } from '../support/server.ts';
import { plainTurns, toolRows, turnWith, written } from '../support/transcripts.ts';

function seedLong(server: Server) {
  return server.seed('Long', [
    ...turnWith('Long', 1, written('old.txt')),
    ...plainTurns('Long', 2, 39),
    ...turnWith('Long', 40, written('new.txt')),
  ]);
}

const seedWork = (server: Server, ...work: Message[][]) => server.seed('Work', turnWith('Work', 1, ...work));

test('artifacts-from-old-turn', async ({ chat, server }) => {
  await chat.visit(await seedLong(server));
  await chat.openArtifacts();
  await chat.expectArtifacts('old.txt', 'new.txt');
  await expect(chat.artifactList).not.toContainText(/partial/i);
});

test('a list from part of the history says so, and its read erases no turn', async ({
  chat,
  turns,
  network,
  server,
}) => {
  const long = await seedLong(server);
  const history = network.holdResponse(calls.fullRead(long));
  await chat.visit(long);
  await chat.openArtifacts();
  await chat.expectArtifacts('new.txt');
  await expect(chat.artifactList).toContainText(/partial/i);
  await history.reached();
  await turns.complete(long, 'One more', 'Here it is');
  await history.release();
  await chat.expectArtifacts('old.txt', 'new.txt');
  await chat.expectLastRows(['Long answer 40', 'One more', 'Here it is']);
});

test('one read of the history serves Artifacts and Download', async ({ chat, network, server }) => {
  const long = await seedLong(server);
  await chat.visit(long);
  await network.settle();
  expect(network.requests(calls.fullRead(long))).toHaveLength(0);
  await chat.openArtifacts();
  await chat.expectArtifacts('old.txt', 'new.txt');
  await expect(chat.rows.filter({ hasText: 'Long question 20' })).toHaveCount(0);
  expect(await chat.download()).toContain('Long question 1\n');
  expect(network.requests(calls.fullRead(long))).toHaveLength(1);
});

test('a live artifact in a long chat is absent from another', async ({ chat, turns, long, beta }) => {
  await chat.visit(long);
  const run = await turns.start(long, 'Write it');
  const args = { path: 'live.txt', content: 'text' };
  await run.useTool('write_file', args, { args });
  await turns.stream(run, 'Written');
  await chat.openArtifacts();
  await chat.expectArtifacts('live.txt');
  await chat.open(beta);
  await chat.openArtifacts();
  await chat.expectArtifacts();
});

test('a live write stays listed when its result has no arguments', async ({ chat, turns, alpha }) => {
  await chat.visit(alpha);
  await chat.openArtifacts();
  const run = await turns.start(alpha, 'Write it');
  await run.useTool('write_file', { path: 'live.txt', content: 'text' });
  await turns.finish(run, 'Written');
  await chat.expectArtifacts('live.txt');
});

test('undo takes its files off the list', async ({ chat, server }) => {
  const rows = [...turnWith('Work', 1, written('kept.txt')), ...turnWith('Work', 2, written('undone.txt'))];
  await chat.visit(await server.seed('Work', rows));
  await chat.openArtifacts();
  await chat.expectArtifacts('kept.txt', 'undone.txt');
  await chat.undo();
  await chat.expectArtifacts('kept.txt');
});

test('a diff lists each of its files, and never /dev/null', async ({ chat, server }) => {
  const diff = [
    ...['--- /dev/null', '+++ b/added.txt', '@@ -0,0 +1 @@', '+new'],
    ...['--- a/edited.txt', '+++ b/edited.txt', '@@ -1 +1 @@', '-old', '+new'],
  ];
  await chat.visit(
    await seedWork(server, [{ role: 'assistant', content: ['```diff', ...diff, '```'].join('\n') }]),
  );
  await chat.openArtifacts();
  await chat.expectArtifacts('added.txt', 'edited.txt');
});

test('one file is one entry however it is spelled', async ({ chat, server, alpha }) => {
  const spellings = [
    'src/a.css',
    './src/a.css',
    'src/../src/a.css',
    `${alpha.workspace}/src/a.css`,
    'src\\a.css',
  ];
  await chat.visit(await seedWork(server, ...[...spellings, 'Makefile', 'メモ'].map(written)));
  await chat.openArtifacts();
  await chat.expectArtifacts('a.css', 'Makefile', 'メモ');
});

test('a refused write shows as failed', async ({ chat, server }) => {
  const refused = toolRows('write_file', { path: 'n.txt', content: 'text' }, { error: 'Write denied' });
  await chat.visit(await seedWork(server, refused, written('m.txt')));
  await chat.openArtifacts();
  await expect(chat.artifacts.filter({ hasText: 'n.txt' })).toContainText(/failed/i);
  await expect(chat.artifacts.filter({ hasText: 'm.txt' })).not.toContainText(/failed/i);
});

test('a deleted file shows as deleted', async ({ chat, server }) => {
  const patch = '*** Begin Patch\n*** Delete File: old.md\n*** End Patch';
  const deleted = toolRows('patch', { mode: 'patch', patch }, { success: true, files_deleted: ['old.md'] });
  await chat.visit(await seedWork(server, written('old.md'), deleted));
  await chat.openArtifacts();
  await expect(chat.artifacts).toHaveText([/deleted/i]);
});

test('a file outside the workspace is marked and never read', async ({ chat, network, server, alpha }) => {
  await chat.visit(await seedWork(server, written(`${alpha.workspace}/a.md`), written('../elsewhere/b.md')));
  await chat.openArtifacts();
  const outside = chat.artifacts.filter({ hasText: 'b.md' });
  await expect(outside).toContainText(/outside/i);
  await expect(chat.artifacts.filter({ hasText: 'a.md' })).not.toContainText(/outside/i);
  // Forced, because the entry may be disabled.
  await outside.click({ force: true });
  await network.settle();
  expect(network.requests(calls.fileRead('elsewhere'))).toHaveLength(0);
});

test('an open preview follows a write by absolute path', { tag: '@hermes-only' }, async ({
  hermes,
  turns,
  server,
  backend,
}) => {
  const path = `preview-${crypto.randomUUID()}.txt`;
  const work = await seedWork(server, written(path));
  const file = { session_id: work.id, path };
  await server.post('file/create', { ...file, content: 'before' });
  try {
    await hermes.visit(work);
    await hermes.openArtifacts();
    await hermes.artifacts.click();
    await expect(hermes.preview).toHaveText('before');
    const run = await turns.start(work, 'Change it');
    // The scripted gateway executes no tools.
    if (backend === 'gateway') await server.post('file/save', { ...file, content: 'after' });
    const args = { path: `${work.workspace}/${path}`, content: 'after' };
    await run.completeTool(await run.startTool('write_file', args), { args });
    await turns.finish(run, 'Changed');
    await expect(hermes.preview).toHaveText('after');
  } finally {
    await server.post('file/delete', file);
  }
});

test('markup in a title, a path or a tool result stays text', async ({ chat, page, server }) => {
  const markup = `"'><b data-injected>bold`;
  const write = toolRows('write_file', { path: `${markup}.txt` }, { bytes_written: 4, note: markup });
  const work = await server.seed(markup, turnWith('Work', 1, write));
  await chat.visit(work);
  await chat.openArtifacts();
  await expect(chat.artifacts).toContainText(['<b data-injected>bold.txt']);
  await expect(chat.title).toHaveText(work.title);
  await expect(chat.sidebarRow(work)).toHaveText(work.title);
  await expect(page.locator('[data-injected]')).toHaveCount(0);
});
